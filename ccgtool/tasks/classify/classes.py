"""Labels as classes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccgtool.data.columns import label_key
from ccgtool.data.label_sets import label_sets
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory

NO_CLASS = -1
NO_SEPARATOR = "none"
_SEPARATORS = ";", "|", "\n", ",", "/", "+", "&"
_PLAIN_SEPARATORS = 3  # The later ones are also common within a name.


@dataclass(frozen=True, eq=False)
class Classes:
    names: list[str]  # Each in its most common spelling, sorted.
    members: np.ndarray  # (documents, classes): true for each of a document's labels
    respelled: dict[str, str]  # The other spellings met, and the name that each was read as.
    separator: str | None = None  # Between a document's labels, if it may have several.

    @classmethod
    def of(
        cls, labels: list[str], name: str, multi: str | None = None, more: Sequence[str] = ()
    ) -> Classes:
        """Labels that differ only in letter case or spacing are one class; blank ones are none.

        `more` are classes that no document needs to have.
        """
        separator = None if multi == NO_SEPARATOR else multi
        names, members, respelled = label_sets([*labels, *more], separator)
        if not names:
            raise CcgError(
                f"{name} has no labels. Name their column with `ccg vectorize --label`, give "
                "their file with `--labels`, or describe the classes in a `--codebook`."
            )
        if len(names) == 1:
            raise CcgError(
                f"{name} has a single class, {names[0]!r}. Label documents of at least two classes."
            )
        if multi is None:
            _refuse_lists(names, name)
        job = f"Learning {len(names):,} classes for the {len(labels):,} documents of {name}"
        require_memory(20 * len(names) * len(labels), job, "Check that `--label` names the labels.")
        return cls(names, members.take(slice(len(labels))).dense() > 0, respelled, separator)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def codes(self) -> np.ndarray:
        """(documents,): an index into the names, or NO_CLASS. Of several labels, the rarest."""
        order = np.argsort(self.members.sum(axis=0), kind="stable")
        return np.where(
            self.members.any(axis=1), order[self.members[:, order].argmax(axis=1)], NO_CLASS
        )

    @cached_property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.codes != NO_CLASS)

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """How many of these labelled rows each class has."""
        return self.members[rows].sum(axis=0)


def label_cells(
    names: Sequence[str], members: np.ndarray, separator: str | None
) -> list[str | None]:
    """Each row's labels as one cell, or None."""
    cells: list[str | None] = [None] * len(members)
    for row, code in np.argwhere(members).tolist():
        cells[row] = f"{cells[row]}{separator}{names[code]}" if cells[row] else names[code]
    return cells


def _refuse_lists(names: Collection[str], owner: str) -> None:
    alone = set(map(label_key, names))
    for rank, separator in enumerate(_SEPARATORS):
        parts = {
            name: [key for key in map(label_key, name.split(separator)) if key] for name in names
        }
        lists = {name: keys for name, keys in parts.items() if len(set(keys)) > 1}
        # In paths such as "billing|refund", a later part never comes first.
        firsts = {keys[0] for keys in parts.values() if keys} if rank < _PLAIN_SEPARATORS else set()
        for name, keys in lists.items():
            if alone.issuperset(keys) or firsts.intersection(keys[1:]) - {keys[0]}:
                raise CcgError(
                    f"The label {name[:60]!r} of {owner} is a list of other labels. Give "
                    f"`--multi {separator!r}` to learn several a row, or `--multi none` to keep it "
                    "whole."
                )
