"""Keyword search: the paper's weighting, its islands, and the documents of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.documents import pick
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, with_own_columns
from ccgtool.data.snippets import Example, examples_of, fetch, snippets
from ccgtool.data.torus import Torus, coordinates, sum_over_shared_windows
from ccgtool.data.vocabulary import telling_words
from ccgtool.errors import CcgError
from ccgtool.grid.placing import LEVELS, main_windows
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public, several, string, whole
from ccgtool.reporting import counted, note
from ccgtool.tasks.search.islands import (
    ISLAND_RULES,
    Islands,
    find_islands,
    levels_of_use,
    pull,
    word_levels,
)
from ccgtool.tasks.search.query import Query, parse_query, unknown_word


class Island(NamedTuple):
    place: tuple[int, ...]  # Of its peak.
    cells: np.ndarray
    share: float  # Of the keyword.
    words: list[str]  # Those that set it apart from the other islands.
    rows: np.ndarray  # Its documents in the corpus, the best first.
    ids: list[str]
    examples: list[Example]


@dataclass(frozen=True, eq=False)
class Search(Tabular):
    """Going through it gives each `Island`, and `sheet()` each document's row."""

    model: Model
    corpus: Shards[Corpus]
    query: Query
    islands: list[Island]  # The strongest first.
    height: np.ndarray  # (cells,): from 0 to 1, the relief that the islands were cut from
    light: np.ndarray  # (cells,): the sum of π(keyword) over the cells that share a window
    co_occurs: np.ndarray  # (words,) bool: whether some document has it with the keyword

    def __iter__(self) -> Iterator[Island]:
        return iter(self.islands)

    def __repr__(self) -> str:
        return f"<Search for {' '.join(self.keywords)}: {len(self.islands)} islands>"

    @property
    def keywords(self) -> list[str]:
        return [self.model.vocabulary.names[column] for column in self.query.columns]

    @property
    def island_of_cell(self) -> np.ndarray:
        """(cells,): an index into `islands`, or -1."""
        owners = np.full(len(self.height), -1, np.int32)
        for index, island in enumerate(self.islands):
            owners[island.cells] = index
        return owners

    def sheet(self) -> Sheet:
        documents = fetch(self.corpus, np.concatenate([island.rows for island in self]))
        excerpts = iter(snippets(documents, _spellings(self.model, self.query)))
        added = (
            [number, ", ".join(island.words[:5]), rank, next(excerpts)]
            for number, island in enumerate(self, start=1)
            for rank in range(1, len(island.ids) + 1)
        )
        return with_own_columns(
            [documents], Sheet(["island", "island_words", "rank", "snippet"], added)
        )

    def arrays(self) -> dict[str, Any]:
        grid = self.model.torus.grid
        return {
            "light": self.light.reshape(grid),
            "co_occurs": self.co_occurs,
            "island_of_cell": self.island_of_cell.reshape(grid) + 1,
            "shares": np.array([island.share for island in self]),
            "places": np.array([island.place for island in self]),
            "words": pack_json([island.words for island in self]),
            "rows": np.concatenate([island.rows for island in self]),
            "island_of_row": np.repeat(
                np.arange(len(self.islands)) + 1, [len(island.ids) for island in self]
            ),
            "ids": pack_json([id for island in self for id in island.ids]),
        }


@public(words=several(string), top=whole(0))
def search(
    model: ModelLike, corpus: CorpusLike, words: str | Sequence[str], *, top: int = 3
) -> Search:
    """Find where the first grid uses all the words, and the documents that have them all."""
    model = model_of(model)
    corpus = corpus_of(corpus, model)
    text = " ".join(words)
    query = parse_query(model, text)
    torus = model.torus
    levels = np.array([_levels(model, corpus, column) for column in query.columns])
    cut = find_islands(torus, levels)
    if not len(cut):
        raise CcgError(
            f"{text!r} is too rare to have a place on {model.name}, and no document in "
            f"{corpus.name} has it. Try another word."
        )
    hits = _hits(model, corpus, query)
    pulls = [pull(torus, cut, row) for row in levels]
    owners, scores = _assign(torus, cut, pulls, hits.windows)
    rows, ids = hits.rows, hits.ids
    scores *= np.sqrt(np.ceil(hits.mentions).clip(max=LEVELS))
    frequencies = np.array(
        [hits.counts.take(owners == n).column_lengths() for n in range(len(cut))]
    )

    units = word_levels(model, np.array(query.columns))[1]
    near = np.array([sum_over_shared_windows(torus, row) for row in levels])
    light = np.prod((near + ISLAND_RULES["floor"]) * units[:, None], axis=0)
    sizes = np.bincount(owners, minlength=len(cut))
    names = _island_words(model, query, cut, light, frequencies, sizes)
    # The grid knows nothing of a word that it lacks, so then the documents give the shares.
    shares = sizes / len(rows) if query.unknown else cut.shares
    order = [index for index in np.argsort(-shares, kind="stable") if sizes[index] or not len(rows)]
    ranked = np.argsort(-scores.astype(np.float32), kind="stable")
    members = [ranked[owners[ranked] == index] for index in order]
    spellings = [_spellings(model, query)] * len(order)
    shown = examples_of(corpus, [rows[own[:top]] for own in members], spellings)
    islands = [
        Island(
            coordinates(torus, cut.peaks[index]),
            np.flatnonzero(cut.of_cell == index),
            float(shares[index]),
            names[index],
            rows[own],
            pick(ids, own),
            excerpts,
        )
        for index, own, excerpts in zip(order, members, shown, strict=True)
    ]
    note(f"{query.text}: {counted(len(rows), 'document')} on {counted(len(islands), 'island')}.")
    for word in query.ignored:
        note(f"Ignored as too common or short: {word}.")
    return Search(model, corpus, query, islands, cut.height, light, frequencies.sum(axis=0) > 0)


def _spellings(model: Model, query: Query) -> list[str]:
    """What to look for in a text: the keywords, and their stems if there are any."""
    forms = model.vocabulary.names, model.vocabulary.keys
    return list(dict.fromkeys(each[column] for each in forms for column in query.columns))


class _Hits(NamedTuple):
    """The documents that fit a query."""

    rows: np.ndarray
    ids: list[str]
    mentions: np.ndarray
    counts: Rows
    windows: Rows


def _hits(model: Model, corpus: Shards[Corpus], query: Query) -> _Hits:
    narrowed = _narrowed_by_text(model, corpus, query) if query.unknown else None
    found, ids, start = [], [], 0
    coverage = Coverage()
    for index, shard in enumerate(corpus):
        coverage += Coverage.of(shard)
        rows, mentions = _having_all(shard.counts, query.columns)
        if narrowed:
            rows, mentions = rows[narrowed[index]], mentions[narrowed[index]]
        hits = shard.take(rows)
        found.append((rows + start, mentions, hits.counts, main_windows(model, hits)))
        ids += hits.documents.ids
        start += len(shard)
    replace(coverage, unplaced=0).note()
    places, times, counts, windows = zip(*found, strict=True)
    return _Hits(
        np.concatenate(places), ids, np.concatenate(times), Rows.stack(counts), Rows.stack(windows)
    )


def _levels(model: Model, corpus: Shards[Corpus], column: int) -> np.ndarray:
    """(cells,): where the grid emits a word or, if nowhere, where its documents lie."""
    levels = word_levels(model, np.array([column]))[0].dense()[0]
    if levels.any():
        return levels
    users = (shard.take(_having_all(shard.counts, [column])[0]) for shard in corpus)
    return levels_of_use(model.torus, Rows.stack([main_windows(model, part) for part in users]))


def _narrowed_by_text(model: Model, corpus: Shards[Corpus], query: Query) -> list[np.ndarray]:
    """For each shard, which of its documents with the known words fit the whole query best.

    So "stir fry" works even though "stir", in half of all recipes, is too common for the model.
    """
    fits = []
    for shard in corpus:
        rows = _having_all(shard.counts, query.columns)[0]
        texts = shard.take(rows).texts or [""] * len(rows)
        fits.append(np.array(list(map(query.fit_of, texts)), int))
    if not (best := max(fit.max(initial=0) for fit in fits)):
        raise unknown_word(model, query.unknown[0])
    return [fit == best for fit in fits]


def _having_all(counts: Rows, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have every column, and the least count that each has of them."""
    least = np.full(len(counts), np.inf)
    for column in columns:
        entries, mentions = np.flatnonzero(counts.indices == column), np.zeros(len(counts))
        mentions[np.searchsorted(counts.indptr, entries, side="right") - 1] = counts.data[entries]
        least = np.minimum(least, mentions)
    return np.flatnonzero(least), least[least > 0]


def _assign(
    torus: Torus, cut: Islands, pulls: list[np.ndarray], windows: Rows
) -> tuple[np.ndarray, np.ndarray]:
    """The island that best explains each document's keywords, and how much it belongs there."""
    coverage = torus.window_means((cut.of_cell == np.arange(len(cut))[:, None]).astype(float)).T
    rows, theta = windows.entry_rows(), windows.data.astype(np.float64) ** 2

    def mix(by_position: np.ndarray) -> np.ndarray:
        """(islands, documents). Unlike reduceat, bincount adds in order, as the page does."""
        terms = (theta * column[windows.indices] for column in by_position.T)
        return np.array([np.bincount(rows, term, len(windows)) for term in terms], np.float64)

    belief = np.ones((coverage.shape[1], len(windows)))
    for by_position in pulls:
        belief *= mix(by_position)
        belief /= np.maximum(belief.max(axis=0), 1e-300)
    owners, each = belief.argmax(axis=0), np.arange(len(windows))
    inside = mix(coverage)[owners, each] / np.maximum(np.bincount(rows, theta, len(windows)), 1)
    return owners, (inside + ISLAND_RULES["outside"]) / np.maximum(belief.sum(axis=0), 1)


def _island_words(
    model: Model,
    query: Query,
    cut: Islands,
    light: np.ndarray,
    frequencies: np.ndarray,
    sizes: np.ndarray,
) -> list[list[str]]:
    """Words weighty in an island by the paper's weighting, and used more by its documents."""
    levels, units = word_levels(model, slice(None))  # The numbers that the page has.
    pi = levels.scaled(units)
    names = model.vocabulary.names
    entries = np.flatnonzero((cut.of_cell >= 0)[pi.indices])
    cells, words = pi.indices[entries], pi.entry_rows()[entries]
    bins = cut.of_cell[cells].astype(np.int64) * len(pi) + words
    weights = np.bincount(bins, pi.data[entries] * light[cells], frequencies.size)
    weights = weights.reshape(frequencies.shape) * model.idf
    if frequencies.any():
        weights *= frequencies.any(axis=0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    keywords = [names[column] for column in query.columns]
    named = []
    for index, (weight, size) in enumerate(zip(weights, sizes, strict=True)):
        rival = np.delete(weights, index, axis=0).max(axis=0, initial=0)
        apart = weight * weight / np.maximum(weight + rival, 1e-300)
        if size:
            here = frequencies[index] / size
            elsewhere = (frequencies.sum(axis=0) - frequencies[index]) / max(sizes.sum() - size, 1)
            apart *= here * (here / np.maximum(here + elsewhere, 1e-300)) ** 2
        named.append(telling_words(apart * model.idf, names, keywords))
    return named
