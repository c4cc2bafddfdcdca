"""Telling a good model from a bad one without labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.grid.batches import chunks, tally
from ccgtool.grid.completion import Completion, held_out
from ccgtool.grid.placing import embedding_of
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public

TOP_WORDS = 10


@dataclass(frozen=True)
class Scores(Tabular):
    held_out: Completion
    npmi: float
    diversity: float
    grid_in_use: float

    def sheet(self) -> Sheet:
        figures = {
            "perplexity": self.held_out.perplexity,
            "unigram_perplexity": self.held_out.unigram_perplexity,
            "npmi": self.npmi,
            "diversity": self.diversity,
            "grid_in_use": self.grid_in_use,
            "held_out": self.held_out.documents,
        }
        return Sheet(list(figures), [list(figures.values())])


def _chunks(shards: Shards[Corpus]) -> Iterator[Corpus]:
    for shard in shards:
        yield from map(shard.take, chunks(shard.counts))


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


def coherence(model: Model, corpus: CorpusLike) -> tuple[float, float]:
    """The NPMI of the windows' top words in these documents, and the share of distinct ones."""
    tops = top_words(model)
    together: Any = 0
    n_documents = 0
    for chunk in _chunks(corpus_of(corpus, model)):
        together += _together(chunk.counts, tops)
        n_documents += len(chunk)
    return _mean_npmi(together, n_documents), len(np.unique(tops)) / tops.size


@public()
def score(model: ModelLike, corpus: CorpusLike, seed: int = 0) -> Scores:
    """Perplexity on the documents that the model was not fitted to; the rest on all documents."""
    model = model_of(model).without_meaning("a score")
    shards = corpus_of(corpus, model)
    first_grid = replace(model, grids=model.grids[:1])
    usage = np.zeros(model.torus.size)
    coverage = Coverage()
    for shard in shards:
        coverage += Coverage.of(shard)
        for chunk in _chunks(as_shards(shard)):
            usage += tally(embedding_of(first_grid, chunk).theta)[1]
    coverage.require_known_words(shards.name, model.name)
    coverage.note()
    # A cell is in use if documents give it at least a tenth of an even share.
    in_use = float((model.torus.spread(usage) >= 0.1 * usage.mean()).mean())
    completion = held_out(model, shards, seed)
    completion.note()
    return Scores(completion, *coherence(model, shards), in_use)
