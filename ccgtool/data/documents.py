"""The ids and labels that travel from corpus to embedding to kernel."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ccgtool.data.archive import Archive, Arrays, pack_json

Selection = np.ndarray | slice


def pick(values: Sequence[str], rows: Selection) -> list[str]:
    """Strings by index array, mask or slice."""
    if isinstance(rows, slice):
        return list(values[rows])
    return [values[row] for row in np.arange(len(values))[rows].tolist()]


@dataclass(frozen=True)
class Documents:
    ids: list[str]
    labels: list[str]  # The empty string is no label.
    own_ids: bool = True  # False if the ids are only row numbers, counted from 1.

    @classmethod
    def numbered(cls, count: int, labels: list[str] | None = None) -> Documents:
        return cls(list(map(str, range(1, count + 1))), labels or [""] * count, own_ids=False)

    @classmethod
    def stack(cls, parts: Sequence[Documents]) -> Documents:
        ids = list(chain.from_iterable(part.ids for part in parts))
        labels = list(chain.from_iterable(part.labels for part in parts))
        own_ids = any(part.own_ids for part in parts)
        if not own_ids and len(set(ids)) < len(ids):
            return cls.numbered(len(ids), labels)
        return cls(ids, labels, own_ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Documents: ids {reprlib.repr(self.ids)}, labels {reprlib.repr(self.labels)}>"

    def take(self, rows: Selection) -> Documents:
        return Documents(pick(self.ids, rows), pick(self.labels, rows), self.own_ids)

    def pack(self, prefix: str = "") -> Arrays:
        return {
            f"{prefix}ids": pack_json(self.ids),
            f"{prefix}labels": pack_json(self.labels),
            f"{prefix}own_ids": np.array(self.own_ids),
        }

    @classmethod
    def read(cls, archive: Archive, count: int, prefix: str = "") -> Documents:
        return cls(
            archive.strings(f"{prefix}ids", count),
            archive.strings(f"{prefix}labels", count),
            bool(archive.array(f"{prefix}own_ids", "b", ())),
        )
