"""Labels as classes, and fair draws from each class."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ccgtool.data.columns import usual_spellings
from ccgtool.errors import CcgError

NO_CLASS = -1
_ENOUGH_VALIDATED = 600


@dataclass(frozen=True, eq=False)
class Classes:
    names: list[str]  # Each in its most common spelling, sorted.
    codes: np.ndarray  # (documents,): an index into the names, or NO_CLASS
    respelled: dict[str, str]  # The other spellings met, and the name that each was read as.

    @classmethod
    def of(cls, labels: list[str], name: str) -> Classes:
        """Labels that differ only in letter case or spacing are one class; blank ones are none."""
        read_as = usual_spellings(Counter(labels))
        names = sorted(set(read_as.values()))
        if not names:
            raise CcgError(
                f"{name} has no labels. Name their column with `ccg vectorize --label`, or give "
                "their file with `--labels`."
            )
        if len(names) == 1:
            raise CcgError(
                f"{name} has a single class, {names[0]!r}. Label documents of at least two classes."
            )
        index = {name: code for code, name in enumerate(names)}
        codes = np.array([index.get(read_as.get(label, ""), NO_CLASS) for label in labels])
        return cls(names, codes, {old: new for old, new in read_as.items() if old != new})

    def __len__(self) -> int:
        return len(self.names)

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.codes != NO_CLASS)

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        """How many of these labelled rows each class has."""
        return np.bincount(self.codes[rows], minlength=len(self))


def _shuffled_by_class(codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(codes))
    return order[np.argsort(codes[order], kind="stable")]


def deal(codes: np.ndarray, folds: int, random: np.random.Generator) -> np.ndarray:
    """A fold for each row, with every class spread evenly over the folds."""
    fold_of = np.empty(len(codes), np.intp)
    fold_of[_shuffled_by_class(codes, random)] = np.arange(len(codes)) % folds
    return fold_of


def places_in_class(codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row's place, from 0, in a random order of its class."""
    order, places = _shuffled_by_class(codes, random), np.empty(len(codes), np.intp)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def validation_masks(
    codes: np.ndarray, folds: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Masks of the rows to validate on. A class's only member is always left to learn from."""
    fold_of = np.where(np.bincount(codes)[codes] > 1, deal(codes, folds, random), -1)
    return [fold_of == fold for fold in range(folds) if (fold_of == fold).any()]


def enough_held_out(codes: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """As many quarters of the rows as it takes to judge a setting: all four, if they are few."""
    return validation_masks(codes, 4, random)[: -(-4 * _ENOUGH_VALIDATED // len(codes))]
