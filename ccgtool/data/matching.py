"""Matching the rows of two files, which join only where they are provably the same documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ccgtool.data.columns import label_key, plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents, pick
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram
from ccgtool.errors import CcgError, UsageError
from ccgtool.reporting import examples

Comparable = Corpus | Embedding | Gram


def same_rows(left: Comparable, right: Comparable, as_pairs: bool = False) -> np.ndarray:
    """For each left row, its right row. See `match_documents`."""
    ours, theirs = left.identified, right.identified
    # A corpus may hold the very column or counts that the other file was made from.
    if ours.basis != theirs.basis and isinstance(left, Corpus):
        ours = _on_basis(left, theirs)
    if ours.basis != theirs.basis and isinstance(right, Corpus):
        theirs = _on_basis(right, ours)
    as_pairs &= ours.basis == left.identified.basis and theirs.basis == right.identified.basis
    return match_documents(ours, theirs, left.name, right.name, as_pairs)


def _on_basis(corpus: Corpus, other: Documents) -> Documents:
    own = corpus.identified
    fingerprints = corpus.fingerprints_on(other.basis)
    if fingerprints is None or other.fingerprints is None:
        return own
    # Ids may still prove the match, as when the other side stripped that column of its markup.
    if (
        own.own_ids
        and other.own_ids
        and not np.array_equal(np.sort(fingerprints), np.sort(other.fingerprints))
    ):
        return own
    return replace(own, fingerprints=fingerprints, basis=other.basis)


def match_documents(
    left: Documents, right: Documents, left_name: str, right_name: str, as_pairs: bool = False
) -> np.ndarray:
    """For each left row, its right row: by fingerprint, so the order of a sheet does not matter.

    Fingerprints of different things, such as titles and pictures, prove nothing, and then ids
    must. Only `as_pairs`, where the user says that they are pairs, or in files without
    fingerprints, does the row's place stand in for an id.
    """
    both = f"{left_name} and {right_name}"
    if left.fingerprints is not None and right.fingerprints is not None:
        if np.array_equal(left.fingerprints, right.fingerprints) and left.ids == right.ids:
            return np.arange(len(left))
        if np.array_equal(np.sort(left.fingerprints), np.sort(right.fingerprints)):
            rows = np.empty(len(left), np.intp)
            rows[_ordered(left, right)] = _ordered(right, left)
            return rows
        if left.basis == right.basis and not as_pairs:
            strays = [
                f"only {name} has the content of {examples(pick(own.ids, missing))}"
                for own, other, name in [(left, right, left_name), (right, left, right_name)]
                if (
                    missing := ~np.isin(
                        np.asarray(own.fingerprints), np.asarray(other.fingerprints)
                    )
                ).any()
            ]
            raise CcgError(
                f"{both} are about different documents: "
                f"{'; '.join(strays) or 'their copies differ in number'}. "
                "Make both from the same rows."
            )
        if not (as_pairs or (left.own_ids and right.own_ids)):
            raise CcgError(
                f"{both} were made from different contents, and have no ids to match them by. "
                "Vectorize both with `--id`."
            )
    if left.own_ids and right.own_ids:
        return _by_id(left, right, left_name, right_name)
    if len(left) != len(right):
        raise CcgError(
            f"{left_name} has {len(left):,} documents and {right_name} has {len(right):,}, so "
            "they cannot be matched by row. Give both the same documents in the same order."
        )
    if not as_pairs:
        if not (left.own_ids or right.own_ids) and left.ids != right.ids:
            raise CcgError(f"{both} are about different rows. Make both from the same rows.")
        _check_labels_agree(left, right, both)
    return np.arange(len(left))


def _ordered(documents: Documents, other: Documents) -> np.ndarray:
    """Rows by fingerprint, and copies by id if both sides have ids, or else in their order."""
    rows = (
        np.argsort(documents.ids, kind="stable")
        if documents.own_ids and other.own_ids
        else np.arange(len(documents))
    )
    return rows[np.argsort(np.asarray(documents.fingerprints)[rows], kind="stable")]


def _by_id(left: Documents, right: Documents, left_name: str, right_name: str) -> np.ndarray:
    if left.ids == right.ids:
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


def _check_labels_agree(left: Documents, right: Documents, both: str) -> None:
    for id, ours, theirs in zip(left.ids, left.labels, right.labels, strict=True):
        if ours != theirs and ours.strip() and label_key(theirs) not in ("", label_key(ours)):
            raise CcgError(
                f"{both} are about different documents, or one is out of date: {id!r} is labelled "
                f"{ours!r} and {theirs!r}. Make both from the same corpus."
            )


def in_same_order(
    inputs: Sequence[Comparable], leader: Comparable | None = None
) -> tuple[list[Comparable], Documents]:
    """Files about the same documents, in the order of `leader` or the first, and their labels.

    The labels are those of the first corpus that has a column of them, the leader included,
    since other files only remember what their corpus once said.
    """
    if not inputs:
        raise UsageError("There is no input. Give one or more embeddings, corpora or kernels.")
    first = inputs[0] if leader is None else leader
    if not len(first):
        raise CcgError(f"{first.name} has no documents. Check the command that wrote it.")
    ordered = [each if each is first else in_order_of(each, first) for each in inputs]
    everything = [first, *ordered]
    named = next((each for each in everything if each.documents.own_ids), first).documents
    tables: list[Comparable] = [
        each for each in everything if isinstance(each, Corpus) and _has_labels(each)
    ]
    labelled = tables or [each for each in everything if any(each.documents.labels)] or [first]
    for other in labelled[1:] if leader is None or not tables else ():
        _check_labels_agree(
            labelled[0].documents, other.documents, f"{labelled[0].name} and {other.name}"
        )
    documents = replace(
        first.identified, ids=named.ids, own_ids=named.own_ids, labels=labelled[0].documents.labels
    )
    return ordered, documents


def _has_labels(corpus: Corpus) -> bool:
    """Or had: a sheet whose labels were all deleted still has their column."""
    heading = plain_name(corpus.vocabulary.reading.get("label") or "label")
    return any(corpus.documents.labels) or heading in map(plain_name, corpus.columns)


def in_order_of(file: Any, leader: Comparable) -> Any:
    """A file about the same documents as `leader`, with its rows in that order."""
    rows = same_rows(leader, file)
    return file if (np.diff(rows) > 0).all() else file.take(rows)


def corpus_in(inputs: Sequence[Comparable | None]) -> Corpus | None:
    return next((source for source in inputs if isinstance(source, Corpus)), None)
