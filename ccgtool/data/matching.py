"""Matching the rows of two files that are about the same items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ccgtool.data.columns import label_key
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram
from ccgtool.errors import CcgError, UsageError
from ccgtool.reporting import examples

Comparable = Corpus | Embedding | Gram


def match_pairs(left: Documents, right: Documents, left_name: str, right_name: str) -> np.ndarray:
    """For each left row, its right row: by id if both have ids of their own, else by row."""
    if not (left.own_ids and right.own_ids) or left.ids == right.ids:
        if len(left) != len(right):
            raise CcgError(
                f"{left_name} has {len(left):,} documents and {right_name} has {len(right):,}, so "
                "they cannot be matched by row. Give both the same documents in the same order."
            )
        return np.arange(len(left))
    strays = []
    for own, other, name in ((left, right, left_name), (right, left, right_name)):
        known = set(other.ids)
        if missing := [key for key in own.ids if key not in known]:
            strays.append(f"only {name} has {examples(missing)}")
    if strays:
        raise CcgError(
            f"{left_name} and {right_name} are about different documents: {'; '.join(strays)}. "
            "Vectorize the same rows for both, with the same `--id`."
        )
    for documents, name in ((left, left_name), (right, right_name)):
        if repeated := [key for key, count in Counter(documents.ids).items() if count > 1]:
            raise CcgError(
                f"{name} repeats the ids {examples(repeated)}, so its rows cannot be matched. "
                "Vectorize it with an `--id` column that is unique."
            )
    row_of = {key: row for row, key in enumerate(right.ids)}
    return np.array([row_of[key] for key in left.ids], np.intp)


def in_same_order(inputs: Sequence[Comparable]) -> tuple[list[Comparable], Documents]:
    """Files about the same documents in the order of the first, with the labels of them all."""
    if not inputs:
        raise UsageError("There is no input. Give one or more embeddings, corpora or kernels.")
    first = inputs[0]
    if not len(first):
        raise CcgError(f"{first.name} has no documents. Check the command that wrote it.")
    ordered, documents = [first], first.documents
    for other in inputs[1:]:
        rows = match_pairs(documents, other.documents, first.name, other.name)
        ordered.append(other if (np.diff(rows) > 0).all() else other.take(rows))
        theirs = ordered[-1].documents
        named = documents if documents.own_ids or not theirs.own_ids else theirs
        labels = list(documents.labels)
        for row, (ours, label) in enumerate(zip(documents.labels, theirs.labels, strict=True)):
            if not ours.strip():
                labels[row] = label
            elif ours != label and label_key(label) not in ("", label_key(ours)):
                raise CcgError(
                    f"{other.name} and {first.name} are about different documents, or one is out "
                    f"of date: {named.ids[row]!r} is labelled {label!r} and {ours!r}. "
                    "Make both from the same corpus."
                )
        documents = Documents(named.ids, labels, named.own_ids)
    return ordered, documents


def corpus_in(inputs: Sequence[Comparable | None]) -> Corpus | None:
    return next((source for source in inputs if isinstance(source, Corpus)), None)


def in_order_of(corpus: Corpus, documents: Documents, name: str) -> Corpus:
    """A corpus of the same documents, with its rows in their order."""
    return corpus.take(match_pairs(documents, corpus.documents, name, corpus.name))
