"""Columns whose cells each list several labels, as in "billing; delivery"."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccgtool.data.columns import usual_spellings
from ccgtool.data.rows import Rows, offsets


class LabelSets(NamedTuple):
    names: list[str]  # Each in its commonest spelling, sorted.
    members: Rows  # (documents, labels): 1 for each label that a document has
    respelled: dict[str, str]  # The other spellings met, and the name that each was read as.


def label_sets(cells: Sequence[str], separator: str | None) -> LabelSets:
    """Without a separator, each cell is one label. A blank cell has none."""
    tally = Counter(cells)
    parts = {cell: cell.split(separator) if separator else [cell] for cell in tally}
    typed = Counter[str]()
    for cell, count in tally.items():
        typed.update(dict.fromkeys(map(str.strip, parts[cell]), count))
    read_as = usual_spellings(typed)
    names = sorted(set(read_as.values()))
    index = {name: code for code, name in enumerate(names)}
    codes = {
        cell: sorted({index[read_as[part]] for part in map(str.strip, found) if part in read_as})
        for cell, found in parts.items()
    }
    columns = np.array([code for cell in cells for code in codes[cell]], np.int32)
    starts = offsets(np.array([len(codes[cell]) for cell in cells], np.int64))
    members = Rows(starts, columns, np.ones(len(columns), np.float32), len(names))
    return LabelSets(names, members, {old: new for old, new in read_as.items() if old != new})
