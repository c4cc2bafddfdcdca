"""Keyword search: the paper's weighting, its islands, and the documents of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import pick
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, with_own_columns
from ccgtool.data.snippets import Example, examples_of, fetch, snippets
from ccgtool.data.torus import Torus, coordinates, sum_over_shared_windows
from ccgtool.data.vocabulary import telling_words
from ccgtool.grid.placing import LEVELS
from ccgtool.inputs import CorpusLike, ModelLike, corpus_of, model_of
from ccgtool.keywords import public, several, string, whole
from ccgtool.reporting import counted, note
from ccgtool.tasks.search.hits import find_hits, keyword_levels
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


class Elsewhere(NamedTuple):
    """The documents that match, and that no island explains."""

    rows: np.ndarray
    ids: list[str]
    examples: list[Example]


@dataclass(frozen=True, eq=False)
class Search(Tabular):
    """Going through it gives each `Island`, and `sheet()` each document's row."""

    model: Model
    corpus: Shards[Corpus]
    query: Query
    islands: list[Island]  # The strongest first.
    elsewhere: Elsewhere
    height: np.ndarray  # (cells,): from 0 to 1, the relief that the islands were cut from
    light: np.ndarray  # (cells,): the sum of π(keyword) over the cells that share a window
    co_occurs: np.ndarray  # (words,) bool: whether some document has it with the keyword

    def __iter__(self) -> Iterator[Island]:
        return iter(self.islands)

    def __repr__(self) -> str:
        return f"<Search for {self.query.text}: {len(self.islands)} islands>"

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

    @property
    def rows(self) -> np.ndarray:
        """Every match: each island's in turn, and then those elsewhere."""
        return np.concatenate([*(island.rows for island in self), self.elsewhere.rows])

    def sheet(self) -> Sheet:
        documents = fetch(self.corpus, self.rows)
        excerpts = iter(snippets(documents, _spellings(self.model, self.query)))
        places: list[tuple[int | None, str, int]] = [
            (number, ", ".join(island.words[:5]), len(island.ids))
            for number, island in enumerate(self, start=1)
        ]
        added = (
            [number, words, rank, next(excerpts)]
            for number, words, size in [*places, (None, "", len(self.elsewhere.ids))]
            for rank in range(1, size + 1)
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
            "rows": self.rows,
            "island_of_row": np.repeat(
                [*range(1, len(self.islands) + 1), 0],
                [*(len(island.ids) for island in self), len(self.elsewhere.ids)],
            ),
            "ids": pack_json([id for island in self for id in island.ids] + self.elsewhere.ids),
        }


@public(words=several(string), top=whole(0))
def search(
    model: ModelLike, corpus: CorpusLike, words: str | Sequence[str], *, top: int = 3
) -> Search:
    """Find where the first grid uses all the words, and the documents that have them all.

    A "quoted phrase" must be there as typed, and a -word must not.
    """
    model = model_of(model)
    corpus = corpus_of(corpus, model)
    text = " ".join(words)
    query = parse_query(model, text, bool(corpus[0].text_columns))
    torus = model.torus
    hits = find_hits(model, corpus, query)
    if query.unknown and not hits.ids:
        raise unknown_word(model, query.unknown[0])
    levels = np.array(
        [keyword_levels(model, corpus, column) for column in query.columns]
        or [levels_of_use(torus, hits.windows)]
    )
    cut = find_islands(torus, levels)
    pulls = [pull(torus, cut, row) for row in levels]
    owners, scores = _assign(torus, cut, pulls, hits.windows)
    rows, ids = hits.rows, hits.ids
    scores *= np.sqrt(np.ceil(hits.mentions).clip(1, LEVELS))
    frequencies = np.array(
        [hits.counts.take(owners == n).column_lengths() for n in range(len(cut))]
    ).reshape(len(cut), hits.counts.width)

    units = word_levels(model, np.array(query.columns))[1] if query.columns else np.ones(1)
    near = np.array([sum_over_shared_windows(torus, row) for row in levels])
    light = np.prod((near + ISLAND_RULES["floor"]) * units[:, None], axis=0)
    sizes = np.bincount(owners[owners >= 0], minlength=len(cut))
    names = _island_words(model, query, cut, light, frequencies, sizes)
    # The grid knows nothing of a word that it lacks, so then the documents give the shares.
    shares = sizes / max(len(rows), 1) if query.in_texts or query.unwanted else cut.shares
    order = [index for index in np.argsort(-shares, kind="stable") if sizes[index]]
    ranked = np.argsort(-scores.astype(np.float32), kind="stable")
    members = [ranked[owners[ranked] == index] for index in order]
    strays = np.flatnonzero(owners < 0)
    spellings = [_spellings(model, query)] * (len(order) + 1)
    *shown, others = examples_of(corpus, [rows[own[:top]] for own in [*members, strays]], spellings)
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
    if len(strays):
        note(f"No island explains {len(strays):,} of them.")
    if query.ignored:
        note(f"Ignored, as {corpus.name} has no texts to look in: {', '.join(query.ignored)}.")
    elsewhere = Elsewhere(rows[strays], pick(ids, strays), others)
    co_occurs = frequencies.sum(axis=0) > 0
    return Search(model, corpus, query, islands, elsewhere, cut.height, light, co_occurs)


def _spellings(model: Model, query: Query) -> list[str]:
    """What to look for in a text: the keywords, and their stems if there are any."""
    forms = model.vocabulary.names, model.vocabulary.keys
    typed = [term.text for term in query.in_texts if not term.is_unwanted]
    return list(dict.fromkeys(typed + [each[at] for each in forms for at in query.needed]))


def _assign(
    torus: Torus, cut: Islands, pulls: list[np.ndarray], windows: Rows
) -> tuple[np.ndarray, np.ndarray]:
    """The island that best explains each document's keywords, or -1, and how well it does."""
    if not len(cut):
        return np.full(len(windows), -1), np.zeros(len(windows))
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
    owners[inside < ISLAND_RULES["least_inside"]] = -1
    return owners, inside / np.maximum(belief.sum(axis=0), 1)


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
