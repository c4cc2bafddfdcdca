"""The targets most like each query: exact, in tiles, and a shard at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards, as_shards
from ccgtool.errors import CcgError
from ccgtool.machine import in_parallel
from ccgtool.tasks.features import BLOCK, Matrix, Measure, Part, Space, blocks, comparable, placed
from ccgtool.tasks.pairs import match_pairs
from ccgtool.tasks.ranking import Best, Leaders
from ccgtool.tasks.screening import Screen
from ccgtool.tasks.snippets import fetch, snippets

Side = Part | Shards[Any]
Progress = Callable[[float], None]

CENTRED = Measure("centred")
_QUERIES_AT_ONCE = 2 * BLOCK
_TIE = 2e-6  # Scores closer than this differ only by rounding.


class Match(NamedTuple):
    """One target for one query. A query that is like nothing gets one with only its own id."""

    query: str
    rank: int | None = None
    target: str | None = None
    score: float | None = None
    label: str | None = None  # The target's.
    snippet: str | None = None


class _Targets:
    """The target side, read a shard at a time whenever it is gone through."""

    def __init__(self, side: Side, measure: Measure, some_queries: Part) -> None:
        self.shards = _shards(side)
        self.first = self.shards[0]
        comparable(some_queries, self.first)  # Refuses unrelated sides before any long work.
        documents = []

        def noting_documents() -> Iterator[Part]:
            for _, part in self:
                documents.append(part.documents)
                yield part

        self.space = Space.around(noting_documents(), measure)
        self.documents = Documents.stack(documents)
        if not len(self.documents):
            raise CcgError(f"{side.name} has no documents. Check the command that wrote it.")

    def __iter__(self) -> Iterator[tuple[int, Part]]:
        """Each shard, after the number of its first row."""
        start = 0
        for index in range(len(self.shards)):
            part = comparable(self.shards[index], self.first) if index else self.first
            yield start, part
            start += len(part)

    def query_blocks(self, queries: Shards[Any]) -> Iterator[tuple[int, Part, float]]:
        """Blocks in the targets' columns, each between its first row and the share then done."""
        start = 0
        for index, shard in enumerate(queries):
            part = comparable(shard, self.first)
            for run in blocks(part, _QUERIES_AT_ONCE):
                share = (index + run.stop / len(part)) / len(queries)
                yield start + run.start, part.take(run), share
            start += len(part)

    def tile(self, compare: Callable[[Matrix], np.ndarray], part: Part, run: slice) -> np.ndarray:
        scores = compare(self.space.features(part, run))
        scores[:, ~placed(part.take(run))] = -np.inf
        return scores


def _shards(side: Any) -> Shards[Any]:
    """`as_shards` for a corpus or an embedding, where the type checker cannot know which."""
    return as_shards(side)


def retrieve(
    queries: Side,
    targets: Side | None = None,
    top: int = 10,
    measure: Measure = CENTRED,
    texts: Corpus | Shards[Corpus] | None = None,
    progress: Progress = lambda share: None,
) -> Iterator[Match]:
    """Each query's `top` targets, best first; with no targets, its nearest other queries.

    `texts` is the targets' corpus, for snippets. Matches are yielded as they are found.
    """
    shards = _shards(queries)
    side = _Targets(queries if targets is None else targets, measure, shards[0])
    ids, labels = side.documents.ids, side.documents.labels
    quote = None if texts is None else _quoter(side, texts)
    for start, block, share in side.query_blocks(shards):
        best = _best(block, side, top, start if targets is None else None)
        ends = np.searchsorted(best.rows, np.arange(len(block) + 1)).tolist()
        quotes = quote(best.columns) if quote else [None] * len(best.columns)
        found = list(zip(best.columns.tolist(), best.scores.tolist(), quotes, strict=True))
        for row, query in enumerate(block.documents.ids):
            if ends[row] == ends[row + 1]:
                yield Match(query)
            for rank, (at, score, text) in enumerate(found[ends[row] : ends[row + 1]], start=1):
                yield Match(query, rank, ids[at], round(score, 6), labels[at], text)
        progress(share)


def _quoter(side: _Targets, texts: Corpus | Shards[Corpus]) -> Callable[[np.ndarray], list[Any]]:
    """A function from targets' rows to their snippets."""
    documents = Documents.stack([shard.documents for shard in _shards(texts)])
    text_rows = match_pairs(side.documents, documents, side.shards.name, texts.name)
    return lambda rows: snippets(fetch(texts, text_rows[rows])) if len(rows) else []


def _best(block: Part, side: _Targets, top: int, own_row: int | None) -> Best:
    """`own_row` is where the block starts among the targets, if it is some of them."""
    queries = side.space.features(block)
    # Without a centre, a score of zero means that two documents have nothing in common.
    leaders = Leaders(len(block), top, floor=0 if side.space.centre is None else -np.inf)
    leaders.floors[~placed(block)] = np.inf
    screen = Screen.of(queries, block, side.space)

    def compare(targets: Matrix) -> np.ndarray:
        if screen is None:
            return side.space.compare(queries, targets)
        return screen.scores(targets, leaders.floors)

    def tile(start: int, part: Part, run: slice) -> np.ndarray:
        scores = side.tile(compare, part, run)
        if own_row is not None:
            own = own_row + np.arange(len(block)) - start - run.start
            inside = (own >= 0) & (own < scores.shape[1])
            scores[inside, own[inside]] = -np.inf
        return scores

    for start, part in side:
        leaders.add(partial(tile, start, part), blocks(part), start)
    return leaders.best


@dataclass(frozen=True, eq=False)
class PairRanks:
    """Where each query's own target came among all targets. Ties take their mean rank."""

    ranks: np.ndarray  # (queries,), from 1
    n_unplaced: int  # Pairs with no known word on one side or both.

    @property
    def auc(self) -> float:
        """The area under the error curve, in percent: 0 is perfect and 50 is chance."""
        return float(100 * (self.ranks.mean() - 1) / (len(self.ranks) - 1))

    @property
    def median_rank(self) -> float:
        return float(np.median(self.ranks))

    def recall_at(self, count: int) -> float:
        return float((self.ranks <= count).mean())

    def error_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Fig. 3c: shares of the list inspected, and of queries whose target is still unseen."""
        count = len(self.ranks)
        inspected = np.arange(count + 1)
        found = np.searchsorted(np.sort(self.ranks), inspected, side="right")
        return inspected / count, 1 - found / count


def rank_pairs(
    queries: Side,
    targets: Side,
    measure: Measure = CENTRED,
    progress: Progress = lambda share: None,
) -> PairRanks:
    """How well each query finds its own target. Pairs are matched as `match_pairs` does."""
    shards = _shards(queries)
    side = _Targets(targets, measure, shards[0])
    documents = Documents.stack([shard.documents for shard in shards])
    partners = match_pairs(documents, side.documents, queries.name, targets.name)
    if len(partners) < 2:
        raise CcgError(f"{queries.name} has only one pair, which cannot be ranked. Give more.")
    ranks, n_unplaced = [], 0
    for start, block, share in side.query_blocks(shards):
        found, lost = _ranks(block, side, partners[start : start + len(block)])
        ranks.append(found)
        n_unplaced += lost
        progress(share)
    return PairRanks(np.concatenate(ranks), n_unplaced)


def _ranks(block: Part, side: _Targets, partners: np.ndarray) -> tuple[np.ndarray, int]:
    queries, own = side.space.features(block), np.empty(len(block), np.float32)
    for start, part in side:
        rows = np.flatnonzero((partners >= start) & (partners < start + len(part)))
        for some in np.array_split(rows, len(rows) // 128 + 1) if len(rows) else ():
            theirs = part.take(partners[some] - start)
            own[some] = side.tile(
                partial(side.space.compare, queries[some]), theirs, slice(None)
            ).diagonal()
    margin = _TIE * np.abs(np.nan_to_num(own, neginf=0)).clip(min=side.space.centre is not None)

    def twice_ahead(part: Part, run: slice) -> np.ndarray:
        scores = side.tile(partial(side.space.compare, queries), part, run)
        above = np.count_nonzero(scores > (own + margin)[:, None], axis=1)
        return above + np.count_nonzero(scores >= (own - margin)[:, None], axis=1)

    ahead = sum(sum(in_parallel(partial(twice_ahead, part), blocks(part))) for _, part in side)
    ranks = np.maximum((ahead + 1) / 2, 1)
    ranks[~placed(block)] = (len(side.documents) + 1) / 2  # To it, all targets tie.
    return ranks, int((~placed(block) | np.isinf(own)).sum())
