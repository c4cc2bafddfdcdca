"""The targets most like each query: exact, in tiles, and a shard at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, cast

import numpy as np

from ccgtool.counting.describing import with_vectors_of
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.matching import match_documents
from ccgtool.data.model import Model
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.data.snippets import fetch, snippets
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import (
    CorpusLike,
    Given,
    ModelLike,
    corpus_of,
    is_uncounted,
    model_of,
    opened,
    origin_of,
)
from ccgtool.keywords import public
from ccgtool.machine import in_parallel, one_blas_thread
from ccgtool.reporting import counted, examples, note, progress
from ccgtool.similarity.blending import Blend, blended
from ccgtool.similarity.features import (
    BLOCK,
    Matrix,
    Measure,
    Space,
    Vectorized,
    blocks,
    comparable,
)
from ccgtool.similarity.phrasing import Phrasing, has_texts
from ccgtool.similarity.ranking import Best, Leaders, Screen
from ccgtool.tasks.typed import typed_queries, typed_terms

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

    def __init__(self, side: Shards[Any], measure: Measure, by_terms: bool) -> None:
        self.given = self.shards = side
        self.phrasing: Phrasing | None = None
        if by_terms:
            self.phrasing, self.shards = Phrasing.of(side)
        self.first = self.shards[0]
        documents = []

        def noting_documents() -> Iterator[Vectorized]:
            for _, part in self:
                documents.append(part.identified)
                yield part

        if self.phrasing:
            self.space, self.documents = Space(measure, self.phrasing.weights), side.documents()
        else:
            self.space = Space.around(noting_documents(), measure)
            self.documents = Documents.stack(documents)
        if not len(self.documents):
            raise CcgError(f"{side.name} has no documents. Check the command that wrote it.")

    @classmethod
    def facing(cls, queries: Shards[Any], side: Shards[Any], measure: Measure) -> _Targets:
        by_terms = has_texts(queries) and has_texts(side)
        if not by_terms:
            comparable(queries[0].take(slice(1)), side[0])  # Refuses unrelated sides at once.
        return cls(side, measure, by_terms).blending(queries[0])

    def blending(self, query: Vectorized) -> _Targets:
        sample = query if self.first.vectors is None or isinstance(query, Embedding) else self.first
        self.space = blended(self.space, sample, self.given)
        return self

    def __iter__(self) -> Iterator[tuple[int, Vectorized]]:
        """Each shard, after the number of its first row."""
        start = 0
        for index in range(len(self.shards)):
            part = comparable(self.shards[index], self.first) if index else self.first
            yield start, part
            start += len(part)

    def query_blocks(self, queries: Shards[Any]) -> Iterator[tuple[int, Vectorized, float]]:
        """Blocks in the targets' columns, each between its first row and the share then done."""
        start = 0
        if self.phrasing:
            queries = self.shards if queries is self.given else queries.mapped(self.in_terms)
        for index, shard in enumerate(queries):
            part = comparable(shard, self.first)
            for run in blocks(part, _QUERIES_AT_ONCE):
                share = (index + run.stop / len(part)) / len(queries)
                yield start + run.start, part.take(run), share
            start += len(part)

    def in_terms(self, queries: Corpus) -> Corpus:
        assert self.phrasing
        return self.phrasing.counted(
            with_vectors_of(origin_of(self.given), self.given.name, queries)
        )

    def tile(
        self, compare: Callable[[Matrix], np.ndarray], part: Vectorized, run: slice
    ) -> np.ndarray:
        scores = compare(self.space.features(part, run))
        scores[:, ~part.take(run).placed] = -np.inf
        return scores


class Matches(Tabular, Iterator[Match]):
    """Matches as they are found. They can be gone through once."""

    def __init__(self, found: Iterator[Match], has_snippets: bool) -> None:
        self._found = chain(list(islice(found, 1)), found)  # Any refusal comes now.
        self._columns = Match._fields[: None if has_snippets else -1]

    def __reduce__(self) -> tuple[Any, ...]:
        rest = list(self._found)
        self._found = chain(rest)
        return Matches, (iter(rest), self._columns == Match._fields)

    def __next__(self) -> Match:
        return next(self._found)

    def sheet(self) -> Sheet:
        return Sheet(self._columns, (match[: len(self._columns)] for match in self))


@public()
def retrieve(
    queries: Given,
    targets: Given = None,
    top: int = 10,
    *,
    query: str | Sequence[str] = (),
    paired: bool = False,
    similarity: str = "centred",
    of: str = "cells",
    model: ModelLike | None = None,
    corpus: CorpusLike = None,
) -> Any:
    """`Matches`: each query's `top` targets, best first; with no targets, its nearest others.

    With `query`, those texts are sought in the first file. `corpus` is the targets', for snippets.
    `paired` gives what `rank_pairs` does.
    """
    if paired and (query or targets is None):
        raise UsageError(
            "`--paired` needs a file of queries and a file of targets, and no `--query`."
        )
    if query and targets is not None:
        raise UsageError("With `--query`, name only the file to search.")
    if model is not None and not query:
        raise UsageError("`--model` only serves `--query`. Add a query, or leave the model out.")
    if paired:
        return rank_pairs(queries, targets, similarity=similarity, of=of)
    asking = opened(queries, "embedding", "corpus")
    among = asking if targets is None else opened(targets, "embedding", "corpus")
    model = None if model is None else model_of(model)
    texts = None if corpus is None else corpus_of(corpus, model if is_uncounted(corpus) else None)
    measure = Measure(similarity, of)
    if query:
        texts = among if texts is None and among.kind == "corpus" else texts
        asking, side = _sought(query, among, model, measure)
    else:
        side = _Targets.facing(asking, among, measure)
    return Matches(
        _matches(asking, side, top, texts, targets is None and not query), texts is not None
    )


def _sought(
    query: Sequence[str], among: Shards[Any], model: Model | None, measure: Measure
) -> tuple[Shards[Any], _Targets]:
    if model is None and among.kind != "corpus":
        raise UsageError(f"Searching {among.name} for a text needs its words. Add `--model FILE`.")
    if model is None and has_texts(among):
        side = _Targets(among, measure, by_terms=True).blending(among[0])
        typed = typed_terms(query, cast(Phrasing, side.phrasing), among)
    else:
        typed = typed_queries(query, among if model is None else model)
        side = _Targets.facing(as_shards(typed.queries), among, measure)
    if typed.unknown:
        fate = "Matched by meaning alone" if typed.queries.vectors else "Ignored"
        note(f"{fate}, as not in the vocabulary: {examples(typed.unknown, 10)}.")
    return as_shards(typed.queries), side


def _matches(
    queries: Shards[Any], side: _Targets, top: int, texts: Shards[Corpus] | None, are_targets: bool
) -> Iterator[Match]:
    named, quote = (side.documents, None) if texts is None else _as_in_corpus(side, texts)
    ids, labels = named.ids, named.labels
    n_queries = n_unmatched = 0
    for start, block, share in side.query_blocks(queries):
        with one_blas_thread():
            best = _best(block, side, top, start if are_targets else None)
        ends = np.searchsorted(best.rows, np.arange(len(block) + 1)).tolist()
        quotes = quote(best.columns) if quote else [None] * len(best.columns)
        found = list(zip(best.columns.tolist(), best.scores.tolist(), quotes, strict=True))
        for row, query in enumerate(
            ids[start : start + len(block)] if are_targets else block.documents.ids
        ):
            if ends[row] == ends[row + 1]:
                n_unmatched += 1
                yield Match(query)
            for rank, (at, score, text) in enumerate(found[ends[row] : ends[row + 1]], start=1):
                yield Match(query, rank, ids[at], round(score, 6), labels[at], text)
        progress(share)
        n_queries = start + len(block)
    lost = f"; {n_unmatched:,} unplaced or like no target" if n_unmatched else ""
    note(f"{counted(n_queries, 'query')}{lost}.")


def _as_in_corpus(
    side: _Targets, texts: Shards[Corpus]
) -> tuple[Documents, Callable[[np.ndarray], list[Any]]]:
    """The targets' ids and labels as the corpus has them now, and their snippets by row."""
    current = texts.documents()
    text_rows = match_documents(
        side.documents, current, side.shards.name, texts.name, side.documents.basis != current.basis
    )
    named = current.take(text_rows)
    if side.documents.own_ids and not named.own_ids:
        named = replace(named, ids=side.documents.ids)
    if not any(named.labels):
        named = replace(named, labels=side.documents.labels)
    return named, lambda rows: snippets(fetch(texts, text_rows[rows])) if len(rows) else []


def _best(block: Vectorized, side: _Targets, top: int, own_row: int | None) -> Best:
    """`own_row` is where the block starts among the targets, if it is some of them."""
    queries = side.space.features(block)
    # Without a centre, a score of zero means that two documents have nothing in common.
    leaders = Leaders(len(block), top, floor=0 if side.space.centre is None else -np.inf)
    leaders.floors[~block.placed] = np.inf
    screen = None if isinstance(side.space, Blend) else Screen.of(queries, block, side.space)

    plain = side.space.comparer(queries)

    def compare(targets: Matrix) -> np.ndarray:
        return plain(targets) if screen is None else screen.scores(targets, leaders.floors)

    def tile(start: int, part: Vectorized, run: slice) -> np.ndarray:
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
class PairRanks(Tabular):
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

    @property
    def figures(self) -> dict[str, float]:
        return {
            "auc": self.auc,
            "recall_at_1": self.recall_at(1),
            "recall_at_10": self.recall_at(10),
            "median_rank": self.median_rank,
            "n_pairs": len(self.ranks),
            "n_unplaced": self.n_unplaced,
        }

    def sheet(self) -> Sheet:
        return Sheet(["inspected", "error"], np.column_stack(self.error_curve()).tolist())

    def arrays(self) -> dict[str, Any]:
        return {**self.sheet().arrays(), "ranks": self.ranks, **self.figures}


@public()
def rank_pairs(
    queries: Given, targets: Given, *, similarity: str = "centred", of: str = "cells"
) -> PairRanks:
    """How well each query finds its own target. Pairs are matched by id, or else by row."""
    asking = opened(queries, "embedding", "corpus")
    side = _Targets.facing(asking, opened(targets, "embedding", "corpus"), Measure(similarity, of))
    partners = match_documents(
        asking.documents(), side.documents, asking.name, side.shards.name, as_pairs=True
    )
    if len(partners) < 2:
        raise CcgError(f"{asking.name} has only one pair, which cannot be ranked. Give more.")
    ranks = []
    n_unplaced = 0
    for start, block, share in side.query_blocks(asking):
        found, lost = _ranks(block, side, partners[start : start + len(block)])
        ranks.append(found)
        n_unplaced += lost
        progress(share)
    remark = f", {n_unplaced:,} of them with an unplaced side" if n_unplaced else ""
    note(f"{counted(len(partners), 'pair')}{remark}. An area of 0 is perfect and 50 is chance.")
    return PairRanks(np.concatenate(ranks), n_unplaced)


def _ranks(block: Vectorized, side: _Targets, partners: np.ndarray) -> tuple[np.ndarray, int]:
    queries, own = side.space.features(block), np.empty(len(block), np.float32)
    for start, part in side:
        rows = np.flatnonzero((partners >= start) & (partners < start + len(part)))
        for some in np.array_split(rows, len(rows) // 128 + 1) if len(rows) else ():
            theirs = part.take(partners[some] - start)
            own[some] = side.tile(
                side.space.comparer(queries[some]), theirs, slice(None)
            ).diagonal()
    margin = _TIE * np.abs(np.nan_to_num(own, neginf=0)).clip(min=side.space.centre is not None)

    compare = side.space.comparer(queries)

    def twice_ahead(part: Vectorized, run: slice) -> np.ndarray:
        scores = side.tile(compare, part, run)
        above = np.count_nonzero(scores > (own + margin)[:, None], axis=1)
        return above + np.count_nonzero(scores >= (own - margin)[:, None], axis=1)

    ahead = sum(sum(in_parallel(partial(twice_ahead, part), blocks(part))) for _, part in side)
    ranks = np.maximum((ahead + 1) / 2, 1)
    ranks[~block.placed] = (len(side.documents) + 1) / 2  # To it, all targets tie.
    return ranks, int((~block.placed | np.isinf(own)).sum())
