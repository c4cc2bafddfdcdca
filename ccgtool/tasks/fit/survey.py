"""A first look at each shard, on whichever machine reads it, and what all of them add up to."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.rows import Rows, in_range
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.grid.batches import row_hashes
from ccgtool.loops.compiled import run_loop
from ccgtool.machine import Runner
from ccgtool.tasks.fit.meaning import sample_of_vectors
from ccgtool.tasks.fit.settings import FitSettings
from ccgtool.tasks.topics.bundling import sample_of


class PerDocument(NamedTuple):
    hashes: np.ndarray
    text_hashes: np.ndarray
    entries: np.ndarray
    totals: np.ndarray
    has_vector: np.ndarray


class _Look(NamedTuple):
    vocabulary: Vocabulary
    name: str
    documents: PerDocument
    owners: np.ndarray  # For each word, the family of one document that has it, or 0.
    is_shared: np.ndarray  # Whether another family has it too.
    vector_sample: Corpus
    topic_sample: Corpus | None


def _look(n_shards: int, settings: FitSettings, task: tuple[int, Shards[Corpus]]) -> _Look:
    number, (corpus,) = task
    counts = corpus.counts
    hashes = row_hashes(counts, corpus.vocabulary)
    has_vector = np.zeros(len(corpus), bool)
    if corpus.vectors:  # Rows with the same words, or none, may still differ in meaning.
        has_vector = corpus.vectors.filled
        of_vectors = cast(np.ndarray, corpus.fingerprints_on("vectors"))
        hashes = np.where(counts.lengths, hashes, of_vectors)
    families = of_texts = hashes if corpus.text_hashes is None else corpus.text_hashes
    if corpus.documents.are_passages:
        wholes = (id.rpartition("#")[0].encode(errors="replace") for id in corpus.documents.ids)
        families = np.fromiter(map(xxh3_64_intdigest, wholes), np.uint64)
    owners, shared = np.zeros(counts.width, np.uint64), np.zeros(counts.width, np.uint8)
    run_loop("mark_shared", counts, len(counts), families | np.uint64(1), owners, shared)
    random = np.random.default_rng([settings.seed, number])
    return _Look(
        corpus.vocabulary,
        corpus.name,
        PerDocument(hashes, of_texts, counts.lengths, in_range(counts).row_sums(), has_vector),
        owners,
        shared.view(bool),
        sample_of_vectors(corpus, n_shards, settings.seed),
        sample_of(corpus, n_shards, random) if settings.topics else None,
    )


@dataclass(frozen=True, eq=False)
class Survey:
    vocabulary: Vocabulary
    documents: PerDocument
    shard_sizes: list[int]
    is_shared: np.ndarray  # For each word, whether two families of documents have it.
    vector_samples: list[Corpus]
    topic_samples: list[Corpus]

    @classmethod
    def of(
        cls, shards: Shards[Corpus], known: Vocabulary | None, settings: FitSettings, run: Runner
    ) -> Survey:
        """`known` words keep their columns."""
        per_document, vector_samples, topic_samples = [], [], []
        owners, is_shared = np.zeros(0, np.uint64), np.zeros(0, bool)
        for look in run(partial(_look, len(shards), settings), enumerate(shards.singly())):
            known = vocabulary = known.extended(look.vocabulary) if known else look.vocabulary
            owners = np.pad(owners, (0, vocabulary.size - len(owners)))
            is_shared = np.pad(is_shared, (0, vocabulary.size - len(is_shared)))
            used = look.owners > 0
            at, families = _columns(look, vocabulary)[used], look.owners[used]
            owners[at] = np.where(owners[at], owners[at], families)
            is_shared[at[look.is_shared[used] | (owners[at] != families)]] = True
            per_document.append(look.documents)
            vector_samples.append(look.vector_sample)
            topic_samples += [look.topic_sample] * settings.topics
        return cls(
            vocabulary,
            PerDocument(*map(np.concatenate, zip(*per_document, strict=True))),
            [len(each.hashes) for each in per_document],
            is_shared,
            vector_samples,
            topic_samples,
        )


def _columns(look: _Look, vocabulary: Vocabulary) -> np.ndarray:
    """Where a shard's words are in the vocabulary. It raises if they were made in another way."""
    own = look.vocabulary
    nothing = Corpus(Rows.empty(0, own.size), own, Documents.numbered(0), name=look.name)
    is_same = nothing.matched_to(vocabulary).counts is nothing.counts
    return np.arange(own.size) if is_same else own.columns_in(vocabulary)
