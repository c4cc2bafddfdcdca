"""Every dot product between sparse rows, where nearly all pairs have a term in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.loops.compiled import run_loop

_DENSE_SHARE = 0.15  # For a term in more of the rows than this, a dense product is quicker.
_SLAB = 8  # Rows that are transposed at once, within the cache.


class SparseProducts:
    """Prepared from one csr_array; called with another, it gives (left rows, right rows)."""

    def __init__(self, left: Any) -> None:
        by_column = _as_rows(left.T.tocsr())
        is_common = by_column.lengths > _DENSE_SHARE * left.shape[0]
        self._dense = by_column.take(np.flatnonzero(is_common)).dense()
        self._place = np.where(is_common, np.cumsum(is_common, dtype=np.int32) - 1, -1)
        self._rare = by_column.where(np.repeat(~is_common, by_column.lengths))

    def __call__(self, right: Any) -> np.ndarray:
        rows = _as_rows(right)
        common = replace(rows, indices=self._place[rows.indices], width=len(self._dense))
        result = common.where(common.indices >= 0).dense() @ self._dense
        run_loop("multiply_rows", rows, len(rows), self._rare, result)
        transposed = np.empty(result.shape[::-1], np.float32)
        for start in range(0, len(result), _SLAB):
            transposed[:, start : start + _SLAB] = result[start : start + _SLAB].T
        return transposed


def _as_rows(matrix: Any) -> Rows:
    indices, data = np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
    return Rows(matrix.indptr.astype(np.int64), indices, data, matrix.shape[1])
