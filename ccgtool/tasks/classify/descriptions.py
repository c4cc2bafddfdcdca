"""Starting from descriptions of the classes: the documents that fit them best become examples."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ccgtool.counting.describing import with_vectors_of
from ccgtool.data.columns import label_key
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError
from ccgtool.inputs import sources_of
from ccgtool.readers.memory import as_cells
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.roles import Roles
from ccgtool.reporting import examples, note
from ccgtool.similarity.algebra import Sparse
from ccgtool.similarity.features import unit_rows
from ccgtool.similarity.graph import smoothed
from ccgtool.tasks.classify.classes import Classes
from ccgtool.tasks.classify.terms import Counted
from ccgtool.tasks.classify.unlabelled import Collection

MOST_SEEDS = 30  # For a class with no labels. Each true label takes the place of
SEEDS_A_LABEL = 3  # this many.
SEEDED_SHARE = 0.15  # Of the documents, at most.
MEANING_IN_FIT = 0.5


def read_descriptions(given: Source | Mapping[str, str]) -> dict[str, str]:
    """From a table with the columns label and description, or a dict from one to the other."""
    name = "the codebook"
    if isinstance(given, Mapping):
        pairs = list(zip(as_cells(given), as_cells(given.values()), strict=True))
    else:
        reader = Reader(sources_of(given), Reading(Roles(["description"], "label")), None, False)
        name = reader.name
        parts = [batch.corpus for batch in reader]
        pairs = [
            pair
            for part in parts
            for pair in zip(part.documents.labels, part.texts or [], strict=True)
        ]
    descriptions: dict[str, str] = {}
    for label, description in pairs:
        if not label.strip() and description.strip():
            raise CcgError(f"{name} has no label for {description[:60]!r}. Name each class.")
        if label.strip():
            descriptions[label] = (
                f"{descriptions.get(label, label.replace('_', ' '))}. {description}"
            )
    if not descriptions:
        raise CcgError(f"{name} names no class. Give it the columns label and description.")
    return descriptions


def seeds_from(
    descriptions: Mapping[str, str], classes: Classes, corpus: Corpus, collection: Collection
) -> tuple[np.ndarray, np.ndarray]:
    """Unlabelled rows, and their (rows, classes) members."""
    by_key = dict.fromkeys(map(label_key, classes.names), "")
    for label, description in descriptions.items():
        by_key[label_key(label)] = f"{by_key.get(label_key(label), '')} {description}"
    texts = [by_key[label_key(name)] or name.replace("_", " ") for name in classes.names]
    fits = _fits(texts, corpus.take(collection.rows))
    sizes = classes.sizes(classes.labelled)
    if unmatched := [
        name
        for name, fit, size in zip(classes.names, fits.T, sizes, strict=True)
        if not (fit.any() or size)
    ]:
        note(f"No document has a word of the description of {examples(unmatched)}. Add keywords.")
    fits = smoothed(collection.graph, fits, 0.7, 6)
    # Some descriptions resemble everything a little.
    fits = (fits - fits.mean(axis=0)) / fits.std(axis=0).clip(min=1e-9) ** 0.5
    second, best = np.sort(fits, axis=1)[:, -2:].T
    is_open = ~classes.members[collection.rows].any(axis=1) & (best > 0)
    most = np.clip(round(SEEDED_SHARE * len(fits) / len(classes)), 1, MOST_SEEDS)
    guesses = fits.argmax(axis=1)
    order = np.flatnonzero(is_open)[np.argsort((second - best)[is_open], kind="stable")]
    wanted = (most - SEEDS_A_LABEL * sizes).clip(min=0)
    seeds = np.concatenate(
        [order[guesses[order] == code][:count] for code, count in enumerate(wanted)]
    )
    return collection.rows[seeds], guesses[seeds, None] == np.arange(len(classes))


def _fits(texts: list[str], corpus: Corpus) -> np.ndarray:
    """(documents, classes): how alike a document and a description are."""
    described = Corpus.uncounted(
        {"text": texts}, ["text"], Documents.numbered(len(texts)), "the codebook"
    )
    described = replace(
        described, vocabulary=corpus.vocabulary, text_hashes=np.arange(len(texts), dtype=np.uint64)
    )
    counted = Counted.of(corpus, True)
    everything = np.arange(len(corpus))
    known_terms = counted.known_terms(everything, len(texts))
    terms = Counted.of(described, True).features(known_terms, np.arange(len(texts)))[0].dense()
    # A term that many descriptions have tells none of them apart.
    terms /= np.count_nonzero(terms, axis=0).clip(min=1)
    fits = Sparse(counted.features(known_terms, everything)[0]) @ unit_rows(terms).T
    if not (corpus.vectors and corpus.vectors.origin.name):
        return fits
    vectors = with_vectors_of(corpus.vectors.origin, corpus.name, described).vectors
    assert vectors is not None
    nearness = corpus.vectors.around(corpus.vectors.centre) @ vectors.around(vectors.centre).T
    return (1 - MEANING_IN_FIT) * fits / (
        fits.std() or 1
    ) + MEANING_IN_FIT * nearness / nearness.std()
