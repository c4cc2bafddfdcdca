"""The targets most like each query: exact, in tiles, and a shard at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, cast

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.matching import match_documents
from ccgtool.data.model import Model
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.data.snippets import fetch, snippets
from ccgtool.errors import UsageError
from ccgtool.inputs import CorpusLike, Given, ModelLike, corpus_of, is_uncounted, model_of, opened
from ccgtool.keywords import public
from ccgtool.machine import one_blas_thread
from ccgtool.reporting import counted, examples, note, progress
from ccgtool.similarity.features import Measure
from ccgtool.similarity.nearest import nearest, require_approximable
from ccgtool.similarity.phrasing import Phrasing, has_texts
from ccgtool.tasks.retrieve.pairs import rank_pairs
from ccgtool.tasks.retrieve.targets import Targets
from ccgtool.tasks.typed import typed_queries, typed_terms


class Match(NamedTuple):
    """One target for one query. A query that is like nothing gets one with only its own id."""

    query: str
    rank: int | None = None
    target: str | None = None
    score: float | None = None
    label: str | None = None  # The target's.
    snippet: str | None = None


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
    approximate: bool = False,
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
        asking, side = Targets.facing(asking, among, measure)
    if approximate:
        require_approximable(among.kind == "embedding", similarity)
    are_targets = targets is None and not query
    return Matches(_matches(asking, side, top, texts, are_targets, approximate), texts is not None)


def _sought(
    query: Sequence[str], among: Shards[Any], model: Model | None, measure: Measure
) -> tuple[Shards[Any], Targets]:
    if model is None and among.kind != "corpus":
        raise UsageError(f"Searching {among.name} for a text needs its words. Add `--model FILE`.")
    if model is None and has_texts(among):
        side = Targets(among, measure, by_terms=True).blending(among[0])
        typed = typed_terms(query, cast(Phrasing, side.phrasing), among)
        asking = as_shards(typed.queries)
    else:
        typed = typed_queries(query, among if model is None else model)
        asking, side = Targets.facing(as_shards(typed.queries), among, measure)
    if typed.unknown:
        fate = "Matched by meaning alone" if typed.queries.vectors else "Ignored"
        note(f"{fate}, as not in the vocabulary: {examples(typed.unknown, 10)}.")
    return asking, side


def _matches(
    queries: Shards[Any],
    side: Targets,
    top: int,
    texts: Shards[Corpus] | None,
    are_targets: bool,
    approximate: bool,
) -> Iterator[Match]:
    named, quote = (side.documents, None) if texts is None else _as_in_corpus(side, texts)
    ids, labels = named.ids, named.labels
    n_queries = n_unmatched = 0
    runs = nearest(
        side.space,
        side.asked_by(queries),
        side,
        min(top, len(ids)),
        # Without a centre, a score of zero means that two documents have nothing in common.
        floor=0 if side.space.centre is None else -np.inf,
        skips_own=are_targets,
        approximate=approximate,
    )
    for start, block, best in iter(one_blas_thread()(lambda: next(runs, None)), None):
        n_queries = start + len(block)
        ends = np.searchsorted(best.rows, np.arange(len(block) + 1)).tolist()
        quotes = quote(best.columns) if quote else [None] * len(best.columns)
        columns = best.columns.tolist()
        scores = best.scores.astype(float).round(6).tolist()
        for row, query in enumerate(ids[start:n_queries] if are_targets else block.documents.ids):
            if ends[row] == ends[row + 1]:
                n_unmatched += 1
                yield Match(query)
            for rank, entry in enumerate(range(ends[row], ends[row + 1]), start=1):
                at = columns[entry]
                yield Match(query, rank, ids[at], scores[entry], labels[at], quotes[entry])
        progress(n_queries / (len(queries) * len(queries[0])))
    lost = f"; {n_unmatched:,} unplaced or like no target" if n_unmatched else ""
    note(f"{counted(n_queries, 'query')}{lost}.")


def _as_in_corpus(
    side: Targets, texts: Shards[Corpus]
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
