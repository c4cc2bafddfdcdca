"""Telling a good model from a bad one without labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError
from ccgtool.grid.batches import tally
from ccgtool.grid.inference import Plan, infer_proportions, place
from ccgtool.grid.schedule import MOST_WORDS
from ccgtool.grid.windows import Windows
from ccgtool.tasks.embed import embed
from ccgtool.tasks.training_set import chunk_slices, row_hashes

STEPS = 16
TOP_WORDS = 10


@dataclass(frozen=True)
class Completion:
    """Sums over the scored halves of documents, which add up across shards."""

    documents: int = 0
    tokens: float = 0.0
    log_likelihood: float = 0.0
    unigram_log_likelihood: float = 0.0
    training_documents: int = 0  # Left out, because the model was fitted to them.

    def __add__(self, other: Completion) -> Completion:
        return Completion(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    @property
    def perplexity(self) -> float | None:
        return float(np.exp(-self.log_likelihood / self.tokens)) if self.tokens else None

    @property
    def unigram_perplexity(self) -> float | None:
        return float(np.exp(-self.unigram_log_likelihood / self.tokens)) if self.tokens else None


@dataclass(frozen=True)
class Scores:
    held_out: Completion
    npmi: float
    diversity: float
    grid_in_use: float


def seen_in_training(model: Model, corpus: Corpus) -> np.ndarray:
    """For each document, whether the model was fitted to its text or to its counts."""
    matched = corpus.matched_to(model.vocabulary, model.name)
    seen = np.isin(row_hashes(matched.counts, model.vocabulary), model.row_hashes)
    return (
        seen if corpus.text_hashes is None else seen | np.isin(corpus.text_hashes, model.row_hashes)
    )


def log_probabilities(model: Model, given: Rows, asked: Rows, steps: int = STEPS) -> np.ndarray:
    """log p(word) for each entry of `asked`, with θ from the same row of `given`.

    An ensemble averages its grids' probabilities. No row of `given` may be empty.
    """
    wanted, total = (tally(given)[0] + tally(asked)[0]) > 0, np.zeros(len(asked.data))
    for grid in model.grids:
        windows = Windows.of(grid, model.torus, wanted)
        theta = place(given, windows, model.kind, Plan(steps, most_words=MOST_WORDS)).theta
        ratios = infer_proportions(asked, windows, Plan(0, wants_ratios=True), theta).ratios
        total += asked.data / ratios * grid.background[asked.indices]
    return np.log(total / len(model.grids))


def complete_documents(
    model: Model, counts: Rows, rng: np.random.Generator, steps: int = STEPS
) -> Completion:
    """Infer θ from a random half of each document's tokens, and score the other half."""
    whole = np.floor(counts.data)
    given = rng.binomial(whole.astype(np.int64), 0.5) + (counts.data - whole) * (
        rng.random(len(whole)) < 0.5
    )
    halves = [counts.with_data(half) for half in (given, counts.data - given)]
    halves = [half.where(half.data > 0) for half in halves]
    usable = np.flatnonzero((halves[0].lengths > 0) & (halves[1].lengths > 0))
    first = model.grids[0]
    unigram = first.counts.row_sums() + first.background * model.torus.size
    log_unigram, result = np.log(unigram / unigram.sum(dtype=np.float64)), Completion()
    # θ is kept on every position here, so the documents go a few thousand at a time.
    for start in range(0, len(usable), step := max(30_000_000 // model.torus.size, 1)):
        shown, hidden = (half.take(usable[start : start + step]) for half in halves)
        tokens = hidden.data.astype(np.float64)
        logs = log_probabilities(model, shown, hidden, steps), log_unigram[hidden.indices]
        result += Completion(
            len(hidden), float(tokens.sum()), *(float((tokens * log).sum()) for log in logs)
        )
    return result


def held_out(
    model: Model, corpus: Corpus | Shards[Corpus], steps: int = STEPS, seed: int = 0
) -> Completion:
    """Document completion on those documents that the model was not fitted to."""
    rng, total = np.random.default_rng(seed), Completion()
    for shard in as_shards(corpus):
        matched = shard.matched_to(model.vocabulary, model.name)
        seen = seen_in_training(model, matched)
        total += complete_documents(model, matched.counts.take(~seen), rng, steps)
        total += Completion(training_documents=int(seen.sum()))
    return total


def top_words(model: Model, count: int = TOP_WORDS) -> np.ndarray:
    """(windows, count): the likeliest words of each window in a tiling of the first grid."""
    torus, grid = model.torus, model.grids[0]
    corners = [
        np.arange(0, extent - side + 1, side)
        for extent, side in zip(torus.grid, torus.window, strict=True)
    ]
    cells = torus.cells_of[np.ravel_multi_index(np.ix_(*corners), torus.grid).ravel()]
    tile_of = np.full(torus.size, -1)
    tile_of[cells] = np.arange(len(cells))[:, None]
    by_tile = Rows.of(grid.pi_above_background().move_columns(tile_of, len(cells)).csr().T)
    count, tops = min(count, by_tile.width), []
    for tile, level in enumerate((1 / grid.totals)[cells].sum(axis=1)):
        h = grid.background * level
        words, above = by_tile.row(tile)
        h[words] += above
        tops.append(np.argpartition(-h, count - 1)[:count])
    return np.array(tops)


def _together(counts: Rows, tops: np.ndarray) -> np.ndarray:
    """(windows, count, count): how many documents hold both of two top words."""
    words, columns = np.unique(tops, return_inverse=True)
    targets = np.full(counts.width, -1)
    targets[words] = np.arange(len(words))
    present = counts.move_columns(targets, len(words))
    rows, bits = present.entry_rows(), np.zeros((len(words), len(counts) // 64 + 1), np.uint64)
    np.bitwise_or.at(
        bits, (present.indices, rows // 64), np.uint64(1) << (rows % 64).astype(np.uint64)
    )
    return np.array(
        [
            np.bitwise_count(bits[own, None] & bits[own]).sum(axis=2)
            for own in columns.reshape(tops.shape)
        ]
    )


def _mean_npmi(together: np.ndarray, n_documents: int) -> float:
    """A pair that never meets scores -1, and a pair that is in every document 1."""
    pairs = list(combinations(range(together.shape[1]), 2))
    if not pairs:
        return 0.0
    (a, b), share = np.transpose(pairs), together / n_documents
    joint = share[:, a, b]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(joint / (share[:, a, a] * share[:, b, b])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], npmi).mean())


def score(
    model: Model, corpus: Corpus | Shards[Corpus], steps: int = STEPS, seed: int = 0
) -> Scores:
    """Perplexity on the documents that the model was not fitted to; the rest on all documents."""
    tops, shards, first_grid = (
        top_words(model),
        as_shards(corpus),
        replace(model, grids=model.grids[:1]),
    )
    together, usage, n_documents = 0, np.zeros(model.torus.size), 0
    for shard in shards:
        matched = shard.matched_to(model.vocabulary, model.name)
        n_documents += len(shard)
        for span in chunk_slices(matched.counts):
            together += _together(matched.counts.take(span), tops)
            usage += embed(first_grid, matched.take(span)).theta.column_sums()
    if not usage.any():
        raise CcgError(
            f"{shards.name} has no word that {model.name} knows. Vectorize it with --like."
        )
    return Scores(
        held_out=held_out(model, shards, steps, seed),
        npmi=_mean_npmi(np.asarray(together), n_documents),
        diversity=len(np.unique(tops)) / tops.size,
        # A cell is in use if documents give it at least a tenth of an even share.
        grid_in_use=float((model.torus.spread(usage) >= 0.1 * usage.mean()).mean()),
    )
