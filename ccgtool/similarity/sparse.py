"""Every dot product between sparse rows, where nearly all pairs have a term in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.loops.compiled import run_loop
from ccgtool.similarity.algebra import Sparse

_DENSE_SHARE = 0.15  # For a term in more of the rows than this, a dense product is quicker.
_SLAB = 8  # Rows that are transposed at once, within the cache.


class SparseProducts:
    """Prepared from some rows; called with a csr_array, it gives (those rows, its rows)."""

    def __init__(self, left: Any) -> None:
        by_column = Sparse(left if isinstance(left, Rows) else _as_rows(left)).T.rows
        is_common = by_column.lengths > _DENSE_SHARE * left.shape[0]
        self._dense = by_column.take(np.flatnonzero(is_common)).dense()
        self._place = np.where(is_common, np.cumsum(is_common, dtype=np.int32) - 1, -1)
        self._rare = by_column.where(np.repeat(~is_common, by_column.lengths))

    def of_rows(self, rows: Rows) -> np.ndarray:
        """(these rows, the prepared rows)"""
        common = replace(rows, indices=self._place[rows.indices], width=len(self._dense))
        result = common.where(common.indices >= 0).dense() @ self._dense
        run_loop("multiply_rows", rows, len(rows), self._rare, result)
        return result

    def __call__(self, right: Any) -> np.ndarray:
        result = self.of_rows(_as_rows(right))
        transposed = np.empty(result.shape[::-1], np.float32)
        for start in range(0, len(result), _SLAB):
            transposed[:, start : start + _SLAB] = result[start : start + _SLAB].T
        return transposed


def _as_rows(matrix: Any) -> Rows:
    indices, data = np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
    return Rows(matrix.indptr.astype(np.int64), indices, data, matrix.shape[1])
