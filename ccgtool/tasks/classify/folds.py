"""Fair draws from each class. A family, such as the copies of a text, always stays together."""

import numpy as np

_ENOUGH_VALIDATED = 1000


def _by_class(
    codes: np.ndarray, families: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The place of each row's family in a random order by class; and the class at each place."""
    _, firsts, family_of = np.unique(families, return_index=True, return_inverse=True)
    # Families are numbered by their first rows, so that a draw does not depend on their hashes.
    order = np.argsort(firsts)[random.permutation(len(firsts))]
    order = order[np.argsort(codes[firsts[order]], kind="stable")]
    return np.argsort(order)[family_of], codes[firsts[order]]


def deal(
    codes: np.ndarray, families: np.ndarray, folds: int, random: np.random.Generator
) -> np.ndarray:
    """A fold for each row, with every class spread evenly over the folds."""
    return _by_class(codes, families, random)[0] % folds


def places_in_class(
    codes: np.ndarray, families: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The place, from 0, of each row's family in a random order of its class."""
    places, ordered = _by_class(codes, families, random)
    return places - np.searchsorted(ordered, ordered[places])


def validation_masks(
    codes: np.ndarray, families: np.ndarray, folds: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Masks of the rows to validate on. A class's only family is always left to learn from."""
    places, ordered = _by_class(codes, families, random)
    fold_of = np.where(np.bincount(ordered)[ordered[places]] > 1, places % folds, -1)
    return [fold_of == fold for fold in range(folds) if (fold_of == fold).any()]


def enough_held_out(
    codes: np.ndarray, families: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    """As many fifths of the rows as it takes to judge a learner: all five, if they are few."""
    return validation_masks(codes, families, 5, random)[: -(-5 * _ENOUGH_VALIDATED // len(codes))]
