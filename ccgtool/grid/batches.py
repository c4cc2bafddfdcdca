"""Compiled versions of the sparse-matrix chores that every learning step does to its batch."""

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.grid.compiled import run_loop
from ccgtool.grid.strips import blank_rows, filled


def gather(rows: Rows, chosen: np.ndarray, wanted: np.ndarray) -> Rows:
    """The chosen rows, with only the columns that the mask `wanted` keeps."""
    out = blank_rows(len(chosen), (rows.indptr[chosen + 1] - rows.indptr[chosen]).sum(), rows.width)
    run_loop("gather_rows", rows, chosen, len(chosen), wanted.view(np.uint8), out)
    return filled(out)


def tally(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each column's number of entries, and its sum."""
    lengths, sums = np.zeros(rows.width, np.int64), np.zeros(rows.width)
    run_loop("tally_columns", rows, len(rows), lengths, sums)
    return lengths, sums


def transpose(rows: Rows, column_lengths: np.ndarray) -> Rows:
    out = Rows(
        offsets(column_lengths), np.empty_like(rows.indices), np.empty_like(rows.data), len(rows)
    )
    run_loop("transpose_rows", rows, len(rows), out.indptr.copy(), out)
    return out
