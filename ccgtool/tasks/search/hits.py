"""The documents that fit a query, and where its words lie."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.grid.placing import main_windows
from ccgtool.tasks.search.islands import levels_of_use, word_levels
from ccgtool.tasks.search.query import Query


class Hits(NamedTuple):
    """The documents that fit a query."""

    rows: np.ndarray
    ids: list[str]
    mentions: np.ndarray
    counts: Rows
    windows: Rows


def find_hits(model: Model, corpus: Shards[Corpus], query: Query) -> Hits:
    found, ids, start = [], [], 0
    coverage = Coverage()
    for shard in corpus:
        coverage += Coverage.of(shard)
        rows = _matching(shard, query)
        hits = shard.take(rows)
        mentions = (
            _least_counts(hits.counts, query.columns) if query.columns else np.ones(len(rows))
        )
        found.append((rows + start, mentions, hits.counts, main_windows(model, hits)))
        ids += hits.documents.ids
        start += len(shard)
    replace(coverage, unplaced=0).note()
    places, times, counts, windows = zip(*found, strict=True)
    return Hits(
        np.concatenate(places), ids, np.concatenate(times), Rows.stack(counts), Rows.stack(windows)
    )


def keyword_levels(model: Model, corpus: Shards[Corpus], column: int) -> np.ndarray:
    """(cells,): where the grid emits a word or, if nowhere, where its documents lie."""
    levels = word_levels(model, np.array([column]))[0].dense()[0]
    if levels.any():
        return levels
    users = (shard.take(np.flatnonzero(_least_counts(shard.counts, [column]))) for shard in corpus)
    return levels_of_use(model.torus, Rows.stack([main_windows(model, part) for part in users]))


def _matching(shard: Corpus, query: Query) -> np.ndarray:
    is_kept = _least_counts(shard.counts, query.needed) > 0
    for term in query.unwanted:
        is_kept &= _least_counts(shard.counts, term.columns) == 0
    rows = np.flatnonzero(is_kept)
    if not query.in_texts:
        return rows
    return rows[np.array(list(map(query.fits, shard.take(rows).texts or [])), bool)]


def _least_counts(counts: Rows, columns: list[int]) -> np.ndarray:
    """For each row, the least count that it has of the columns."""
    least = np.full(len(counts), np.inf)
    for column in columns:
        entries, mentions = np.flatnonzero(counts.indices == column), np.zeros(len(counts))
        mentions[np.searchsorted(counts.indptr, entries, side="right") - 1] = counts.data[entries]
        least = np.minimum(least, mentions)
    return least
