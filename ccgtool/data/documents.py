"""The ids and labels that travel from corpus to embedding to kernel."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from ccgtool.data.archive import Archive, Arrays, pack_json

Selection = np.ndarray | slice


def pick(values: Sequence[str], rows: Selection) -> list[str]:
    """Strings by index array, mask or slice."""
    if isinstance(rows, slice):
        return list(values[rows])
    indices = np.flatnonzero(rows) if np.asarray(rows).dtype == bool else np.asarray(rows, np.intp)
    return [values[row] for row in indices.tolist()]


@dataclass(frozen=True)
class Documents:
    ids: list[str]
    labels: list[str]  # The empty string is no label.
    own_ids: bool = True  # False if the ids are only row numbers, counted from 1.
    are_passages: bool = False  # If so, each id is its document's, then "#" and a number.
    # uint64: of each text or, without texts, of each row of counts. Files of version 1 lack them.
    fingerprints: np.ndarray | None = field(default=None, compare=False)
    basis: str = field(default="", compare=False)  # What they are of; see Corpus.identified.

    @classmethod
    def numbered(cls, count: int, labels: list[str] | None = None) -> Documents:
        return cls(list(map(str, range(1, count + 1))), labels or [""] * count, own_ids=False)

    @classmethod
    def stack(cls, parts: Sequence[Documents]) -> Documents:
        ids = list(chain.from_iterable(part.ids for part in parts))
        own_ids = any(part.own_ids for part in parts)
        are_passages = all(part.are_passages for part in parts)
        if not (own_ids or are_passages) and len(set(ids)) < len(ids):
            ids = cls.numbered(len(ids)).ids
        labels = list(chain.from_iterable(part.labels for part in parts))
        known = [part.fingerprints for part in parts if part.fingerprints is not None]
        fingerprints = np.concatenate(known) if len(known) == len(parts) else None
        return cls(ids, labels, own_ids, are_passages, fingerprints, parts[0].basis)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Documents: ids {reprlib.repr(self.ids)}, labels {reprlib.repr(self.labels)}>"

    def take(self, rows: Selection) -> Documents:
        fingerprints = None if self.fingerprints is None else self.fingerprints[rows]
        return replace(
            self,
            ids=pick(self.ids, rows),
            labels=pick(self.labels, rows),
            fingerprints=fingerprints,
        )

    def families(self) -> np.ndarray:
        """A number for each row, from 0. Copies of a text, and passages of a document, share one.

        Rows of one family are not independent evidence.
        """
        copies = np.arange(len(self)) if self.fingerprints is None else self.fingerprints
        if not self.are_passages:
            return np.unique(copies, return_inverse=True)[1]
        whole = np.unique([id.rpartition("#")[0] for id in self.ids], return_inverse=True)[1]
        if self.fingerprints is None:
            return whole
        # Copies of a whole document have the same passages, and so the same sum of fingerprints.
        sums = np.zeros(len(self), np.uint64)
        np.add.at(sums, whole, self.fingerprints)
        return np.unique(sums[whole], return_inverse=True)[1]

    def pack(self, prefix: str = "") -> Arrays:
        arrays = {
            "ids": pack_json(self.ids),
            "labels": pack_json(self.labels),
            "own_ids": np.array(self.own_ids),
            "are_passages": np.array(self.are_passages),
        }
        if self.fingerprints is not None:
            arrays |= {"fingerprints": self.fingerprints, "basis": pack_json(self.basis)}
        return {prefix + key: array for key, array in arrays.items()}

    @classmethod
    def read(cls, archive: Archive, count: int, prefix: str = "") -> Documents:
        def is_set(key: str) -> bool:
            return prefix + key in archive and bool(archive.array(prefix + key, "b", ()))

        ids = archive.strings(f"{prefix}ids", count)
        labels = archive.strings(f"{prefix}labels", count)
        documents = cls(ids, labels, is_set("own_ids"), is_set("are_passages"))
        if f"{prefix}fingerprints" not in archive:
            return documents
        fingerprints = archive.array(f"{prefix}fingerprints", "u", (count,)).astype(np.uint64)
        return replace(
            documents, fingerprints=fingerprints, basis=archive.json(f"{prefix}basis", str)
        )
