"""A corpus as `fit` sees it: weighted, counted, sampled, and streamed in chunks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.files import Shards
from ccgtool.data.meaning import NEAREST, Meaning
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows, in_range, scrambled
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.grid.batches import chunks, row_hashes, tally, wanted_rows
from ccgtool.loops.compiled import run_loop
from ccgtool.machine import Runner, in_parallel
from ccgtool.tasks.fit.meaning import learnt_meaning, sample_of_vectors
from ccgtool.tasks.fit.settings import FitSettings
from ccgtool.tasks.topics.bundling import sample_of

SAMPLE_ENTRIES = 4_000_000
MOST_REPEATS = 50  # In one document, a word counts at most this often towards its share of π.


class _Survey(NamedTuple):
    """One value for each document."""

    hashes: np.ndarray
    text_hashes: np.ndarray
    entries: np.ndarray
    totals: np.ndarray
    has_vector: np.ndarray


def _fair_weights(hashes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Keeps repeated and enormous documents from taking over the grid.

    n identical documents count as 1 + log n, and none counts as more than ten long ones.
    """
    _, firsts, group, repeats = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    distinct = np.sort(lengths[firsts][lengths[firsts] > 0])
    longest = 10 * distinct[(len(distinct) - 1) * 9 // 10]
    return ((1 + np.log(repeats)) / repeats)[group] * longest / np.maximum(lengths, longest)


@dataclass(frozen=True, eq=False)
class _Shard:
    """A shard or a whole corpus. A file is read anew each time, so it takes no memory between."""

    source: Shards[Corpus]  # Of one part.
    number: int
    weighting: str
    vocabulary: Vocabulary | None  # What to match it to, if that is not its own.
    weights: np.ndarray  # One for each document; 0 leaves it out.
    meaning: Meaning | None
    cached: Rows | None = None

    def raw(self) -> Rows:
        """The counts of the documents that take part."""
        corpus = self.source[0]
        counts = in_range(
            (corpus.matched_to(self.vocabulary) if self.vocabulary else corpus).counts
        )
        if self.meaning:
            counts = self.meaning.beside(counts, corpus.vectors)
        if self.weights.all():
            return counts
        return wanted_rows(counts, np.flatnonzero(self.weights), np.ones(counts.width, bool))

    def weighted(self, raw: Rows) -> Rows:
        return weigh(raw, self.weighting).scaled(self.weights[self.weights > 0])

    def undamped(self, raw: Rows) -> Rows:
        capped = (
            raw.with_data(np.minimum(raw.data, MOST_REPEATS)) if self.weighting == "log" else raw
        )
        return capped.scaled(self.weights[self.weights > 0])


def _on_chunks(function: Callable[[Rows, int], Any], part: _Shard) -> Iterator[Any]:
    rows = part.cached or part.weighted(part.raw())
    for number, span in enumerate(chunks(rows), start=1000 * part.number):
        yield function(rows.take(span), number)


def _on_all_chunks(function: Callable[[Rows, int], Any], part: _Shard) -> list[Any]:
    return list(_on_chunks(function, part))


class TrainingSet:
    """The `Source` that a grid learns from, and the facts about it that a model keeps."""

    def __init__(
        self,
        shards: Shards[Corpus],
        settings: FitSettings,
        earlier: Model | None = None,
        runner: Runner = map,
    ) -> None:
        """An `earlier` model's words keep their columns, and its documents do not count again."""
        self._runner = runner
        self._topic_random = np.random.default_rng(settings.seed) if settings.topics else None
        self.topic_sample: list[Corpus] = []
        self._vector_sample: list[Corpus] = []
        rng = np.random.default_rng(settings.seed)
        surveys, own_sizes = self._survey(
            shards, earlier.vocabulary if earlier else None, settings.seed
        )
        survey = _Survey(*map(np.concatenate, zip(*surveys, strict=True)))
        self.meaning = earlier.meaning if earlier else self._learnt_meaning(survey, settings.seed)
        if self.meaning:
            survey.entries[survey.has_vector] += NEAREST
            survey.totals[survey.has_vector] += self.meaning.weight
        # Identical documents are held out together, or they would not be held out at all.
        draws = scrambled(survey.hashes + rng.integers(1 << 63, dtype=np.uint64)) / 2.0**64
        self.kept = (draws >= settings.holdout) & (survey.entries > 0)  # For each document.
        self.n_held = 0
        if earlier is not None:
            held = self.kept & np.isin(survey.text_hashes, earlier.row_hashes)
            self.n_held = int(held.sum())
            self.kept &= ~held | settings.exact
        self.n_documents = int(self.kept.sum())
        self.n_entries = int(survey.entries[self.kept].sum())
        self.n_with_words = int(np.count_nonzero(survey.entries))  # Held out or not.
        if not self.n_documents and self.n_held:
            return
        if not self.n_documents:
            cause = "is left after `--holdout`" if survey.entries.any() else "has a word in it"
            raise CcgError(
                f"No document of {shards.name} {cause}, so there is nothing to fit. "
                "Check it with `ccg info`."
            )
        self.row_hashes = np.unique(
            np.concatenate([survey.hashes[self.kept], survey.text_hashes[self.kept]]),
            return_counts=True,
        )[0]
        weights = self.kept.astype(np.float32)
        if not settings.exact:
            weights *= _fair_weights(
                survey.hashes, survey.entries if settings.weighting == "log" else survey.totals
            )
            # Fractions, such as TF-IDF values, are scaled up to the counts that the defaults suit.
            weights *= max(survey.entries.sum() / survey.totals.sum(dtype=np.float64), 1)
        by_part = np.split(weights, np.cumsum([len(part.hashes) for part in surveys])[:-1])
        parts = zip(shards.mapped(Corpus.without_columns).singly(), own_sizes, by_part, strict=True)
        self._parts = [
            _Shard(
                source,
                number,
                str(settings.weighting),
                None if size == self.vocabulary.size else self.vocabulary,
                own,
                self.meaning,
            )
            for number, (source, size, own) in enumerate(parts)
            if own.any()
        ]
        self._count_and_sample(rng)

    def _survey(
        self, shards: Shards[Corpus], known: Vocabulary | None, seed: int
    ) -> tuple[list[_Survey], list[int | None]]:
        """Settles the vocabulary. Also gives each part's width, if its columns need no matching."""
        vocabulary, surveys, sizes = known, [], []
        owners = np.zeros(0, np.uint64)  # For each word, the family of one document that has it.
        self.is_shared = np.zeros(0, bool)  # Whether another family has it too.
        for corpus in shards:
            vocabulary = vocabulary.extended(corpus.vocabulary) if vocabulary else corpus.vocabulary
            counts = corpus.matched_to(vocabulary).counts
            hashes = row_hashes(counts, vocabulary)
            has_vector = np.zeros(len(corpus), bool)
            if corpus.vectors:  # Rows with the same words, or none, may still differ in meaning.
                has_vector = corpus.vectors.filled
                hashes = np.where(
                    counts.lengths, hashes, cast(np.ndarray, corpus.fingerprints_on("vectors"))
                )
            self._vector_sample.append(sample_of_vectors(corpus, len(shards), seed))
            of_texts = hashes if corpus.text_hashes is None else corpus.text_hashes
            totals = in_range(counts).row_sums()
            surveys.append(_Survey(hashes, of_texts, counts.lengths, totals, has_vector))
            sizes.append(counts.width if counts is corpus.counts else None)
            self.vocabulary = vocabulary
            owners = self._note_sharing(counts, corpus, of_texts, owners)
            if self._topic_random is not None:
                self.topic_sample.append(sample_of(corpus, len(shards), self._topic_random))
        return surveys, sizes

    def _learnt_meaning(self, survey: _Survey, seed: int) -> Meaning | None:
        sample = Corpus.stack(self._vector_sample).vectors
        self._vector_sample = []
        if sample is None or not len(sample.values):
            return None
        return learnt_meaning(sample, float(survey.entries.mean()), np.random.default_rng(seed))

    def _note_sharing(
        self, counts: Rows, corpus: Corpus, hashes: np.ndarray, owners: np.ndarray
    ) -> np.ndarray:
        if corpus.documents.are_passages:
            wholes = (id.rpartition("#")[0].encode(errors="replace") for id in corpus.documents.ids)
            hashes = np.fromiter(map(xxh3_64_intdigest, wholes), np.uint64)
        owners = np.pad(owners, (0, counts.width - len(owners)))
        self.is_shared = np.pad(self.is_shared, (0, counts.width - len(self.is_shared)))
        run_loop(
            "mark_shared",
            counts,
            len(counts),
            hashes | np.uint64(1),
            owners,
            self.is_shared.view(np.uint8),
        )
        return owners

    def _count_and_sample(self, rng: np.random.Generator) -> None:
        width = len(self.meaning or ()) + self.vocabulary.size
        self.frequencies = np.zeros(width, np.int64)
        self.mass, self.raw_mass = np.zeros((2, width))
        samples, share = [], SAMPLE_ENTRIES / self.n_entries
        for part in self._parts:
            (rows, frequencies, mass), (_, _, raw_mass) = in_parallel(
                partial(_tallied, part.raw()), [part.weighted, part.undamped]
            )
            self.frequencies += frequencies
            self.mass += mass
            self.raw_mass += raw_mass
            if len(self._parts) == 1:
                self._parts = [replace(part, cached=rows)]
            elif share < 1:
                rows = rows.take(rng.permutation(len(rows))[: int(np.ceil(share * len(rows)))])
            samples.append(rows)
        self.sample = Rows.stack(samples)

    def map_chunks(self, function: Callable[[Rows, int], Any]) -> Iterator[Any]:
        if len(self._parts) == 1:
            return _on_chunks(function, self._parts[0])
        return chain.from_iterable(self._runner(partial(_on_all_chunks, function), self._parts))


def _tallied(raw: Rows, weight: Callable[[Rows], Rows]) -> tuple[Rows, np.ndarray, np.ndarray]:
    rows = weight(raw)
    return rows, *tally(rows)
