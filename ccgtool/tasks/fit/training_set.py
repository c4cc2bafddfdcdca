"""A corpus as `fit` sees it: weighted, counted, sampled, and streamed in chunks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.files import Shards
from ccgtool.data.meaning import NEAREST, Meaning
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows, in_range, scrambled
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.grid.batches import chunks, tally, wanted_rows
from ccgtool.grid.em import Chunks
from ccgtool.machine import Runner, in_parallel, in_stream
from ccgtool.tasks.fit.meaning import learnt_meaning
from ccgtool.tasks.fit.settings import FitSettings
from ccgtool.tasks.fit.survey import Survey

SAMPLE_ENTRIES = 4_000_000
MOST_TASKS = 500  # In a sweep. Each adds up its own shards, and sends back one sum.
MOST_REPEATS = 50  # In one document, a word counts at most this often towards its share of π.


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
    vocabulary: Vocabulary
    weights: np.ndarray  # One for each document; 0 leaves it out.
    meaning: Meaning | None
    cached: Rows | None = None

    def raw(self) -> Rows:
        """The counts of the documents that take part."""
        corpus = self.source[0]
        counts = in_range(corpus.matched_to(self.vocabulary).counts)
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


def _on_shards(function: Callable[[Chunks], Any], parts: Iterable[_Shard]) -> Any:
    def numbered() -> Chunks:
        for part in parts:
            rows = part.cached or part.weighted(part.raw())
            for number, span in enumerate(chunks(rows), start=1000 * part.number):
                yield number, rows.take(span)

    return function(numbered())


def _counted(share: float, seed: int, part: _Shard) -> tuple[Any, ...]:
    """A sample of the weighted rows; and each word's documents, weighted total and raw total."""
    both = in_parallel(partial(_tallied, part.raw()), [part.weighted, part.undamped])
    (rows, frequencies, mass), (_, _, raw_mass) = both
    if share < 1:
        order = np.random.default_rng([seed, part.number]).permutation(len(rows))
        rows = rows.take(order[: ceil(share * len(rows))])
    return rows, frequencies, mass, raw_mass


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
        # On one machine, threads take a shard each. A sweep, or a lone shard, uses them within.
        run = map if len(shards) == 1 else in_stream if runner is map else runner
        whole = Survey.of(shards, earlier.vocabulary if earlier else None, settings, run)
        self.vocabulary = whole.vocabulary
        self.is_shared = whole.is_shared
        self.topic_sample = whole.topic_samples
        survey, rng = whole.documents, np.random.default_rng(settings.seed)
        self.meaning = earlier.meaning if earlier else _learnt_meaning(whole, settings.seed)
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
        by_part = np.split(weights, np.cumsum(whole.shard_sizes)[:-1])
        parts = zip(shards.mapped(Corpus.without_columns).singly(), by_part, strict=True)
        self._parts = [
            _Shard(source, number, str(settings.weighting), self.vocabulary, own, self.meaning)
            for number, (source, own) in enumerate(parts)
            if own.any()
        ]
        self._count_and_sample(run, settings.seed)

    def _count_and_sample(self, run: Runner, seed: int) -> None:
        width = len(self.meaning or ()) + self.vocabulary.size
        self.frequencies = np.zeros(width, np.int64)
        self.mass, self.raw_mass = np.zeros((2, width))
        is_one = len(self._parts) == 1
        counted = partial(_counted, 1 if is_one else SAMPLE_ENTRIES / self.n_entries, seed)
        samples = []
        for rows, frequencies, mass, raw_mass in run(counted, self._parts):
            samples.append(rows)
            self.frequencies += frequencies
            self.mass += mass
            self.raw_mass += raw_mass
        self.sample = Rows.stack(samples)
        if is_one:
            self._parts = [replace(self._parts[0], cached=self.sample)]

    def map_runs(self, function: Callable[[Chunks], Any]) -> Iterable[Any]:
        size = ceil(len(self._parts) / MOST_TASKS)
        runs = [self._parts[start : start + size] for start in range(0, len(self._parts), size)]
        return (self._runner if len(runs) > 1 else map)(partial(_on_shards, function), runs)


def _learnt_meaning(survey: Survey, seed: int) -> Meaning | None:
    sample = Corpus.stack(survey.vector_samples).vectors
    if sample is None or not len(sample.values):
        return None
    usual_length = float(survey.documents.entries.mean())
    return learnt_meaning(sample, usual_length, np.random.default_rng(seed))


def _tallied(raw: Rows, weight: Callable[[Rows], Rows]) -> tuple[Rows, np.ndarray, np.ndarray]:
    rows = weight(raw)
    return rows, *tally(rows)
