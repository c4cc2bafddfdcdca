"""Each document's few main windows on the first grid, as topics, search and the map use them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows

MOST_WINDOWS = 40
LEVELS = 255
_MOST_EXPLAINED = 7
_STEPS = 8
_BATCH = 20_000


Progress = Callable[[float], None]


@dataclass
class Matcher:
    """Puts shards into a model's columns, and counts the tokens that this loses."""

    model: Model
    tokens: float = 0
    known: float = 0

    def __call__(self, shard: Corpus) -> Corpus:
        matched = shard.matched_to(self.model.vocabulary, self.model.name)
        self.tokens += shard.counts.data.sum(dtype=float)
        self.known += matched.counts.data.sum(dtype=float)
        return matched

    @property
    def notes(self) -> list[str]:
        share = self.known / self.tokens if self.tokens else 1
        return [f"The model knows {share:.1%} of the tokens."] if share < 0.9995 else []


def main_windows(model: Model, corpus: Corpus, progress: Progress | None = None) -> Rows:
    """(documents, positions): a sharp θ's largest entries, as √θ rounded to one of 255 levels.

    The map holds these same whole numbers, so it reaches the same answers as the commands.
    """
    from ccgtool.tasks.embed import embed

    first = replace(model, grids=model.grids[:1])
    corpus = corpus.matched_to(model.vocabulary, model.name)
    parts = [Rows(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, "f"), model.torus.size)]
    for start in range(0, len(corpus), _BATCH):
        batch = Corpus.of(corpus.counts.take(slice(start, start + _BATCH)), corpus.name)
        theta = embed(first, replace(batch, vocabulary=model.vocabulary), steps=_STEPS).theta
        parts.append(_largest(theta.with_data(np.ceil(LEVELS * np.sqrt(theta.data.clip(0, 1))))))
        if progress:
            progress(min(1, (start + _BATCH) / len(corpus)))
    return Rows.stack(parts)


def _largest(levels: Rows) -> Rows:
    # Entries far below a row's best explain no word. Dropping them first makes the sort short.
    filled, tops = levels.lengths > 0, np.zeros(len(levels), np.float32)
    tops[filled] = np.maximum.reduceat(levels.data, levels.indptr[:-1][filled])
    levels = levels.where(levels.data * 16 > np.repeat(tops, levels.lengths))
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
class Window:
    position: int
    share: float  # Of the document's θ.
    words: np.ndarray  # Those of the document that it explains, the weightiest first.


def explain(model: Model, windows: Rows, words: np.ndarray) -> list[Window]:
    """One document as a few windows and their words (Fig. 1b), the largest first.

    θ spreads a theme over neighbouring positions, so a window takes in those that overlap it.
    """
    torus, (positions, theta) = model.torus, theta_of(windows).row(0)
    cells, leaders = torus.cells_of[positions], np.full(len(positions), -1)
    for entry in np.argsort(-theta, kind="stable"):
        if leaders[entry] < 0:
            leaders[(leaders < 0) & (np.isin(cells, cells[entry]).mean(axis=1) > 0.3)] = entry
    if not len(positions):
        return []
    members = leaders[:, None] == np.arange(len(positions))
    shares = theta @ members
    h = model.grids[0].pi_of(words)[:, cells].mean(axis=2)
    joint = (h * theta) @ members  # Eq. 10, for each word and leader.
    order = np.argsort(-joint.max(axis=1) * model.idf[words], kind="stable")
    owners = joint.argmax(axis=1)[order]
    return [
        Window(int(positions[leader]), float(shares[leader]), words[order][owners == leader])
        for leader in np.argsort(-shares, kind="stable")[:_MOST_EXPLAINED]
        if (owners == leader).any()
    ]
