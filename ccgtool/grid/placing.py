"""Placing documents on a fitted model: softly to compare them, or as a few windows to show them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.embedding import Embedding
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.batches import tally
from ccgtool.grid.coarsening import halved, on_large, pooled
from ccgtool.grid.inference import Plan, place
from ccgtool.grid.windows import Windows, table_bytes
from ccgtool.machine import in_stream
from ccgtool.reporting import progress

MOST_WINDOWS = 40
LEVELS = 255
MOST_EXPLAINED = 7
_SHARP = 5, 3  # Steps, and how many of them are hasty: as far as eight plain ones.


# Stopping early keeps θ soft, and soft θ compares documents better than converged θ does.
DEFAULT_STEPS = 2
_PLAN = Plan(DEFAULT_STEPS, keep=96, allowance=24_000, quantum=1 / 800, most_words=8)
_PLAN_IF_HALVED = replace(_PLAN, keep=44, allowance=7000, quantum=1 / 400)
_AT_A_TIME = 4000
_MOST_TABLE_BYTES, _FEWEST_IN_SPAN = 500_000_000, 1000
SAME_THEME = 0.3  # Two windows that share more than this part of their cells.


def embedding_of(model: Model, corpus: Corpus, steps: int | None = None) -> Embedding:
    """θ for each document, after `steps` steps from flat. Words are matched to the model's."""
    counts = model.observed(corpus)
    blocks = [Rows.grown(_theta(model, grid, counts, steps)) for grid in model.whole_grids]
    theta = Rows.side_by_side(blocks)
    embedding = Embedding(theta, model.torus, model.identity, corpus.identified, model.kind)
    embedding = replace(embedding, pairing=model.pairing)
    if not (model.meaning and (vectors := corpus.vectors)):
        return embedding
    if not vectors.origin.name:
        # The user's vectors for two sides of a pair may be as wide, and yet unrelated.
        vectors = replace(vectors, origin=replace(vectors.origin, weights=model.meaning.identity))
    return replace(embedding, vectors=vectors, lead=float(model.meaning.lead))


def _theta(
    model: Model, grid: Grid, counts: Rows, steps: int | None, hasty_steps: int = 0
) -> Iterator[Rows]:
    """θ on one grid, in runs of documents."""
    torus = halved(model.torus) if model.kind == "ccg" else model.torus
    plan = _PLAN if torus == model.torus else _PLAN_IF_HALVED
    plan = replace(plan, steps=steps or DEFAULT_STEPS)
    if plan.steps > 4:  # A sharp θ has no long tail to keep.
        plan = replace(plan, keep=plan.keep // 2, allowance=plan.allowance // 6)
    plan = replace(plan, hasty_steps=hasty_steps)
    grid = pooled(grid, model.torus, torus, tally(counts)[0] > 0)
    done = 0
    for span, wanted in _spans(grid, torus, counts):
        windows = Windows.of(grid, torus, wanted)
        for start in range(0, len(span) or 1, _AT_A_TIME):
            run = weigh(span.take(slice(start, start + _AT_A_TIME)), model.weighting)
            yield on_large(place(run, windows, model.kind, plan).theta, model.torus, torus)
            done += len(run)
            progress(done / (len(counts) or 1))
        del windows  # Before the next are made.


def _spans(grid: Grid, torus: Torus, counts: Rows) -> Iterator[tuple[Rows, np.ndarray]]:
    """Runs of documents, each with a mask of its words, whose windows fit in memory together."""
    wanted = tally(counts)[0] > 0
    if len(counts) <= _FEWEST_IN_SPAN or table_bytes(grid, torus, wanted) <= _MOST_TABLE_BYTES:
        yield counts, wanted
        return
    for half in (slice(len(counts) // 2), slice(len(counts) // 2, None)):
        yield from _spans(grid, torus, counts.take(half))


def main_windows(model: Model, corpus: Corpus) -> Rows:
    """(documents, positions): a sharp θ's largest entries, as √θ rounded to one of 255 levels.

    The map holds these same whole numbers, so it reaches the same answers as the commands.
    """
    runs = _theta(model, model.whole_grids[0], model.observed(corpus), *_SHARP)
    return Rows.grown(in_stream(_largest, runs))


def _largest(theta: Rows) -> Rows:
    levels = theta.with_data(np.ceil(LEVELS * np.sqrt(theta.data.clip(0, 1))))
    # Entries far below a row's best explain no word. Dropping them first makes the sort short.
    levels = levels.where(levels.data * 16 > np.repeat(levels.row_maxima(), levels.lengths))
    rows = levels.entry_rows().astype(np.int64)
    order = np.argsort(rows * (LEVELS + 1) - levels.data.astype(np.int64), kind="stable")
    kept = np.zeros(len(order), bool)
    kept[order] = np.arange(len(order)) - levels.indptr[rows] < MOST_WINDOWS
    return levels.where(kept)


def theta_of(windows: Rows) -> Rows:
    """θ from `main_windows`: each row sums to 1, or is empty."""
    squares = windows.data**2
    return windows.with_data(squares / np.repeat(windows.sum_entries(squares), windows.lengths))


@dataclass(frozen=True, eq=False)
class Theme:
    position: int
    share: float  # Of the document's θ.
    words: np.ndarray  # Those of the document that it explains, the weightiest first.


def explain(model: Model, windows: Rows, words: np.ndarray) -> list[Theme]:
    """One document as a few windows and their words (Fig. 1b), the largest first.

    θ spreads a theme over neighbouring positions, so a window takes in those that overlap it.
    """
    torus, (positions, theta) = model.torus, theta_of(windows).row(0)
    cells, leaders = torus.cells_of[positions], np.full(len(positions), -1)
    for entry in np.argsort(-theta, kind="stable"):
        if leaders[entry] < 0:
            leaders[(leaders < 0) & (np.isin(cells, cells[entry]).mean(axis=1) > SAME_THEME)] = (
                entry
            )
    if not len(positions):
        return []
    members = leaders[:, None] == np.arange(len(positions))
    shares = theta @ members
    h = model.grids[0].pi_of(words)[:, cells].mean(axis=2)
    joint = (h * theta) @ members  # Eq. 10, for each word and leader.
    order = np.argsort(-joint.max(axis=1) * model.idf[words], kind="stable")
    owners = joint.argmax(axis=1)[order]
    return [
        Theme(int(positions[leader]), float(shares[leader]), words[order][owners == leader])
        for leader in np.argsort(-shares, kind="stable")[:MOST_EXPLAINED]
        if (owners == leader).any()
    ]
