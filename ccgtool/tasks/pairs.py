"""Matching the rows of two files that are about the same items."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ccgtool.data.documents import Documents
from ccgtool.errors import CcgError


def examples(values: Sequence[str], most: int = 3) -> str:
    """The first few values, quoted, for a message."""
    shown = ", ".join(repr(value[:60]) for value in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")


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
            "Vectorize the same rows for both, with the same --id."
        )
    for documents, name in ((left, left_name), (right, right_name)):
        if repeated := [key for key, count in Counter(documents.ids).items() if count > 1]:
            raise CcgError(
                f"{name} repeats the ids {examples(repeated)}, so its rows cannot be matched. "
                "Vectorize it with an --id column that is unique."
            )
    row_of = {key: row for row, key in enumerate(right.ids)}
    return np.array([row_of[key] for key in left.ids], np.intp)
