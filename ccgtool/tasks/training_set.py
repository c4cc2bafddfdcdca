"""A corpus as `fit` sees it: weighted, counted, sampled, and streamed in chunks."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ccgtool.data.corpus import Corpus, weigh
from ccgtool.data.files import Shards, load_corpus
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.grid.batches import gather, tally
from ccgtool.machine import Runner, in_parallel

SAMPLE_ENTRIES = 4_000_000
CHUNK_ENTRIES = 3_000_000
CHUNK_DOCUMENTS = 50_000
MOST_REPEATS = 50  # A word counts at most this often in one document towards its share of π.


def chunk_slices(rows: Rows, entries: int = CHUNK_ENTRIES) -> list[slice]:
    """Runs of rows of about equal size, which bound the memory of one step."""
    load = rows.indptr / entries + np.arange(len(rows) + 1) / CHUNK_DOCUMENTS / 4
    count = max(int(np.ceil(load[-1])), 1)
    cuts = np.searchsorted(load, np.arange(1, count) * (load[-1] / count)).tolist()
    return [slice(*span) for span in pairwise(sorted({0, *cuts, len(rows)}))]


def _scrambled(bits: np.ndarray) -> np.ndarray:
    bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(32))


def row_hashes(counts: Rows, vocabulary: Vocabulary) -> np.ndarray:
    """64 bits for each row's words and counts, whatever the order of the columns."""
    codes = np.array(
        [zlib.crc32(key.encode(errors="replace")) for key in vocabulary.keys], np.uint64
    )
    codes = _scrambled(_scrambled(codes)) | np.uint64(1)

    def of_chunk(span: slice) -> np.ndarray:
        rows = counts.take(span)
        terms = codes[rows.indices]
        terms *= rows.data.view(np.uint32)
        return rows.sum_entries(terms)

    return np.concatenate([codes[:0], *in_parallel(of_chunk, chunk_slices(counts, 200_000))])


def _document_weights(hashes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Keeps repeated and enormous documents from taking over the grid.

    n identical documents count as 1 + log n, and none counts as more than ten long ones.
    """
    _, group, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    weights = ((1 + np.log(repeats)) / repeats)[group]
    distinct = np.sort(lengths[(repeats[group] == 1) & (lengths > 0)])
    if len(distinct) > 1:
        weights *= np.minimum(
            10 * distinct[(len(distinct) - 1) * 9 // 10] / np.maximum(lengths, 1e-30), 1
        )
    return weights.astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Part:
    """One shard, or a whole corpus. A file is read again each time, so it takes no memory between."""

    source: Corpus | Path
    weighting: str
    vocabulary: Vocabulary | None = None  # Set if the part's own differs.
    weights: np.ndarray | None = None  # One for each document; 0 leaves it out.
    number: int = 0
    cached: Rows | None = None

    def corpus(self) -> Corpus:
        corpus = load_corpus(self.source) if isinstance(self.source, Path) else self.source
        return corpus.matched_to(self.vocabulary) if self.vocabulary else corpus

    def scaled(self, rows: Rows) -> Rows:
        assert self.weights is not None
        if not self.weights.all():
            rows = gather(rows, np.flatnonzero(self.weights), np.ones(rows.width, bool))
        weights = self.weights[self.weights > 0]
        return rows.with_data(rows.data * weights.repeat(rows.lengths))

    def rows(self) -> Rows:
        return self.cached or self.scaled(weigh(self.corpus().counts, self.weighting))


def _on_chunks(function: Callable[[Rows, int], Any], part: _Part) -> list[Any]:
    rows = part.rows()
    spans = enumerate(chunk_slices(rows), start=1000 * part.number)
    return [function(rows.take(span), number) for number, span in spans]


class TrainingSet:
    """The `Source` that grid.train learns from, and the facts about it that a model keeps."""

    def __init__(
        self,
        shards: Shards[Corpus],
        weighting: str,
        rng: np.random.Generator,
        *,
        known: Vocabulary | None = None,
        holdout: float = 0.0,
        evens_out: bool = True,
        runner: Runner = map,
    ) -> None:
        """`known` words keep their columns. A `holdout` share of the documents is left out."""
        self._runner = runner
        self._parts = [
            _Part(source, weighting, number=n)
            for n, source in enumerate(shards.without_columns().parts)
        ]
        hashes, text_hashes, lengths, entries = self._survey(shards, known)
        everyone = np.concatenate(hashes)
        weights = (
            _document_weights(everyone, np.concatenate(lengths))
            if evens_out
            else np.ones(len(everyone), np.float32)
        )
        # Identical documents are held out together, or they would not be held out at all.
        draws = _scrambled(_scrambled(everyone + rng.integers(1 << 63, dtype=np.uint64))) / 2.0**64
        weights[(draws < holdout) | (np.concatenate(entries) == 0)] = 0
        self.kept = weights > 0  # For each document of the corpus, whether it takes part.
        self.n_documents = int(self.kept.sum())
        self.n_entries = int(np.concatenate(entries)[weights > 0].sum())
        if not self.n_documents:
            cause = "is left after --holdout" if any(map(np.any, entries)) else "has a word in it"
            raise CcgError(
                f"No document of {shards.name} {cause}, so there is nothing to fit. Check it with 'ccg info'."
            )
        by_part = np.split(weights, np.cumsum([len(part) for part in hashes])[:-1])
        self._parts = [
            replace(part, weights=own)
            for part, own in zip(self._parts, by_part, strict=True)
            if own.any()
        ]
        seen = [
            codes[own > 0]
            for kind in (hashes, text_hashes)
            for codes, own in zip(kind, by_part, strict=True)
            if codes is not None
        ]
        self.row_hashes = np.sort(np.concatenate(seen))
        self._count_and_sample(rng)

    def _survey(self, shards: Shards[Corpus], known: Vocabulary | None) -> tuple[list[Any], ...]:
        """Settle the vocabulary, and get each part's hashes, text hashes, lengths and entries."""
        self.vocabulary, facts, sizes = known or shards[0].vocabulary, [], []
        for corpus in shards:
            self.vocabulary = self.vocabulary.extended(corpus.vocabulary)
            counts = corpus.matched_to(self.vocabulary).counts
            lengths = counts.lengths if self._parts[0].weighting == "log" else counts.row_sums()
            facts.append(
                (row_hashes(counts, self.vocabulary), corpus.text_hashes, lengths, counts.lengths)
            )
            sizes.append(counts.width if corpus.vocabulary.keys == self.vocabulary.keys else None)
        self._parts = [
            part if size == self.vocabulary.size else replace(part, vocabulary=self.vocabulary)
            for part, size in zip(self._parts, sizes, strict=True)
        ]
        return tuple(map(list, zip(*facts, strict=True)))

    def _count_and_sample(self, rng: np.random.Generator) -> None:
        self.frequencies = np.zeros(self.vocabulary.size, np.int64)
        self.mass, self.raw_mass = np.zeros((2, self.vocabulary.size))
        samples, share = [], SAMPLE_ENTRIES / self.n_entries
        for index, part in enumerate(self._parts):
            raw = part.corpus().counts
            rows = part.scaled(weigh(raw, part.weighting))
            frequencies, mass = tally(rows)
            self.frequencies += frequencies
            self.mass += mass
            if part.weighting == "log":
                mass = tally(part.scaled(raw.with_data(np.minimum(raw.data, MOST_REPEATS))))[1]
            self.raw_mass += mass
            if len(self._parts) == 1:
                self._parts[index] = replace(part, cached=rows)
            elif share < 1:
                rows = rows.take(rng.permutation(len(rows))[: int(np.ceil(share * len(rows)))])
            samples.append(rows)
        self.sample = Rows.stack(samples)

    def map_chunks(self, function: Callable[[Rows, int], Any]) -> Iterator[Any]:
        runner = self._runner if len(self._parts) > 1 else map
        return chain.from_iterable(runner(partial(_on_chunks, function), self._parts))
