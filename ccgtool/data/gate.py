"""The one check of counts from outside, from files and from memory alike.

The compiled loops take bare pointers, so nothing may reach them that has not passed here.
"""

from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import require_memory

MAX_DOCUMENTS, MAX_WORDS = 100_000_000, 20_000_000  # In one file.


def checked_rows(matrix: Any, name: str) -> Rows:
    """From any SciPy matrix or 2-D array. Repeated entries add up.

    SciPy trusts a matrix's indices, and ends the process if they are wrong.
    """
    from scipy.sparse import issparse

    with np.errstate(over="ignore", invalid="ignore"):
        try:
            matrix = matrix if issparse(matrix) else np.asarray(matrix, np.float64)
            if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
                raise TypeError
        except (TypeError, ValueError, OverflowError):
            raise UsageError(
                f"{name} is not rows and columns of numbers. For texts, use `ccg vectorize`."
            ) from None
        check_shape(matrix.shape[0], matrix.shape[1], name)
        try:
            matrix = _revalidated(matrix) if issparse(matrix) else matrix
        except (ValueError, TypeError, IndexError) as fault:
            raise CcgError(
                f"{name} is damaged: its indices do not fit it. Make it again."
            ) from fault
        check_amounts(matrix.data if issparse(matrix) else matrix, name)
        rows = Rows.of(matrix)
    check_amounts(rows.data, name)
    return rows


def _revalidated(matrix: Any) -> Any:
    """A new matrix whose indices are known to be sound, or a ValueError."""
    from scipy import sparse

    if matrix.format in ("csr", "csc", "bsr"):
        tall, wide = matrix.blocksize if matrix.format == "bsr" else (1, 1)
        runs, width = matrix.shape[0] // tall, matrix.shape[1] // wide
        if matrix.format == "csc":
            runs, width = width, runs
        used = int(matrix.indptr[-1])
        sound = is_in_bounds(matrix.indptr, matrix.indices[:used], width)
        if not (sound and len(matrix.indptr) == runs + 1 and used <= len(matrix.data)):
            raise ValueError
        parts = matrix.data[:used].astype(np.float32), matrix.indices[:used], matrix.indptr
        return getattr(sparse, f"{matrix.format}_array")(parts, shape=matrix.shape)
    if matrix.format == "lil":
        if list(map(len, matrix.rows)) != list(map(len, matrix.data)):
            raise ValueError
        return _revalidated(matrix.tocsr())
    if matrix.format == "dia":
        matrix = sparse.dia_array((matrix.data, matrix.offsets), shape=matrix.shape)
    entries = matrix.tocoo()
    # This constructor checks the coordinates.
    return sparse.coo_array((entries.data.astype(np.float32), entries.coords), shape=matrix.shape)


def is_in_bounds(indptr: np.ndarray, indices: np.ndarray, width: int) -> bool:
    ascends = indptr[0] == 0 and indptr[-1] == len(indices) and (indptr[1:] >= indptr[:-1]).all()
    return bool(ascends and (not len(indices) or (indices.min() >= 0 and indices.max() < width)))


def check_shape(height: int, width: int, name: str) -> None:
    """A few bytes can claim any shape, and each row and column costs memory even when empty."""
    if not (0 <= height <= MAX_DOCUMENTS and 0 <= width <= MAX_WORDS):
        raise CcgError(
            f"{name} has {height:,} rows and {width:,} columns, and the limits are "
            f"{MAX_DOCUMENTS:,} and {MAX_WORDS:,}. Check the file, or split it."
        )
    require_memory(100 * (height + width), f"Reading {name}", "Check the file, or split it.")


def check_amounts(values: np.ndarray, name: str) -> None:
    """Counts and weights are finite and not negative."""
    if values.size and not (values.min() >= 0 and values.max() < np.inf):
        cause = "negative" if np.isfinite(values).all() else "NaN or infinite"
        raise CcgError(f"{name} holds {cause} values. Counts must be finite and at least zero.")
