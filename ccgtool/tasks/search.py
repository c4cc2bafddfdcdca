"""Keyword search: the paper's weighting, its islands, and the documents of each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.tasks.geography import place, sum_over_shared_windows
from ccgtool.tasks.islands import Islands, find_islands, levels_of_use, pull, word_levels
from ccgtool.tasks.naming import telling_words
from ccgtool.tasks.query import Query, parse_query, unknown_word
from ccgtool.tasks.straits import parted
from ccgtool.tasks.windows import Matcher, main_windows


@dataclass(frozen=True, eq=False)
class Island:
    place: tuple[int, ...]  # Of its peak.
    cells: np.ndarray
    share: float  # Of the keyword.
    words: list[str]  # Those that set it apart from the other islands.
    rows: np.ndarray  # Its documents in the corpus, the best first.
    ids: list[str]


@dataclass(frozen=True, eq=False)
class Search:
    model: Model
    query: Query
    islands: list[Island]  # The strongest first.
    height: np.ndarray  # (cells,): from 0 to 1, the relief that the islands were cut from
    light: np.ndarray  # (cells,): the sum of π(keyword) over the cells that share a window
    co_occurs: np.ndarray  # (words,) bool: whether some document has it with the keyword
    notes: list[str]  # What a reader should know of the input.

    def __repr__(self) -> str:
        return f"<Search for {' '.join(self.keywords)}: {len(self.islands)} islands>"

    @property
    def keywords(self) -> list[str]:
        return [self.model.vocabulary.names[column] for column in self.query.columns]

    @property
    def spellings(self) -> list[str]:
        """What to look for in a text: the keywords, and their stems if there are any."""
        keys = [self.model.vocabulary.keys[column] for column in self.query.columns]
        return list(dict.fromkeys(self.keywords + keys))

    @property
    def island_of_cell(self) -> np.ndarray:
        """(cells,): an index into `islands`, or -1."""
        owners = np.full(len(self.height), -1, np.int32)
        for index, island in enumerate(self.islands):
            owners[island.cells] = index
        return owners

    def weights(self, words: np.ndarray) -> np.ndarray:
        """(len(words), cells): the paper's weighting, π × IDF × co-occurrence × light."""
        by_word = (self.model.idf * self.co_occurs)[words, None]
        return self.model.grids[0].pi_of(words) * by_word * self.light


def search(model: Model, corpus: Corpus | Shards[Corpus], text: str) -> Search:
    """Find where the first grid uses all the words of `text`, and the documents that have all."""
    query, torus = parse_query(model, text), model.torus
    levels = np.array([_levels(model, corpus, column) for column in query.columns])
    cut = find_islands(torus, levels)
    if not len(cut):
        raise CcgError(
            f"{text!r} is too rare to have a place on {model.name}, and no document in "
            f"{corpus.name} has it. Try another word."
        )
    match = Matcher(model)
    hits = _hits(model, corpus, query, match)
    pulls = [pull(torus, cut, row) for row in levels]
    owners, scores = _assign(torus, cut, pulls, hits.windows)
    while len(pulls) == 1 and (more := parted(torus, cut, pulls[0], hits.windows, owners)):
        cut, pulls[0] = more
        owners, scores = _assign(torus, cut, pulls, hits.windows)
    rows, ids = hits.rows, hits.ids
    scores *= np.sqrt(np.ceil(hits.mentions).clip(max=255))
    frequencies = np.array(
        [hits.counts.take(owners == n).column_lengths() for n in range(len(cut))]
    )

    light = np.ones(torus.size)
    for pi in model.grids[0].pi_of(query.columns):
        light *= sum_over_shared_windows(torus, pi)
    sizes = np.bincount(owners, minlength=len(cut))
    words = _island_words(model, query, cut, light, frequencies, sizes)
    # The grid knows nothing of a word that it lacks, so then the documents give the shares.
    shares = sizes / len(rows) if query.unknown else cut.shares
    islands = []
    for index in np.argsort(-shares, kind="stable").tolist():
        if len(rows) and not sizes[index]:
            continue
        members = np.flatnonzero(owners == index)
        members = members[np.argsort(-scores[members].astype(np.float32), kind="stable")]
        islands.append(
            Island(
                place(torus, cut.peaks[index]),
                np.flatnonzero(cut.of_cell == index),
                float(shares[index]),
                words[index],
                rows[members],
                [ids[member] for member in members.tolist()],
            )
        )
    ignored = [f"Ignored as too common or short: {word}." for word in query.ignored]
    return Search(
        model, query, islands, cut.height, light, frequencies.sum(axis=0) > 0, ignored + match.notes
    )


class _Hits(NamedTuple):
    """The documents that fit a query."""

    rows: np.ndarray
    ids: list[str]
    mentions: np.ndarray
    counts: Rows
    windows: Rows


def _hits(model: Model, corpus: Corpus | Shards[Corpus], query: Query, match: Matcher) -> _Hits:
    narrowed = _narrowed_by_text(model, corpus, query) if query.unknown else None
    found, ids, start = [], [], 0
    for index, shard in enumerate(map(match, as_shards(corpus))):
        rows, mentions = _having_all(shard.counts, query.columns)
        if narrowed:
            rows, mentions = rows[narrowed[index]], mentions[narrowed[index]]
        hits = shard.take(rows)
        found.append((rows + start, mentions, hits.counts, main_windows(model, hits)))
        ids += hits.documents.ids
        start += len(shard)
    places, times, counts, windows = zip(*found, strict=True)
    return _Hits(
        np.concatenate(places), ids, np.concatenate(times), Rows.stack(counts), Rows.stack(windows)
    )


def _levels(model: Model, corpus: Corpus | Shards[Corpus], column: int) -> np.ndarray:
    """(cells,): where the grid emits a word or, if nowhere, where its documents lie."""
    levels = word_levels(model, np.array([column]))[0].dense()[0]
    if levels.any():
        return levels
    matched = (shard.matched_to(model.vocabulary, model.name) for shard in as_shards(corpus))
    users = (shard.take(_having_all(shard.counts, [column])[0]) for shard in matched)
    return levels_of_use(model.torus, Rows.stack([main_windows(model, part) for part in users]))


def _narrowed_by_text(
    model: Model, corpus: Corpus | Shards[Corpus], query: Query
) -> list[np.ndarray]:
    """For each shard, which of its documents with the known words fit the whole query best.

    So "stir fry" works even though "stir", in half of all recipes, is too common for the model.
    """
    fits = []
    for shard in as_shards(corpus):
        rows = _having_all(shard.matched_to(model.vocabulary, model.name).counts, query.columns)[0]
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
    return owners, (inside + 0.01) / np.maximum(belief.sum(axis=0), 1)


def _island_words(
    model: Model,
    query: Query,
    cut: Islands,
    light: np.ndarray,
    frequencies: np.ndarray,
    sizes: np.ndarray,
) -> list[list[str]]:
    """Words weighty in an island by the paper's weighting, and used more by its documents."""
    pi, names = model.grids[0].pi_above_background(), model.vocabulary.names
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
