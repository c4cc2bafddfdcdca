"""Every dot product between sparse rows, where nearly all pairs have a term in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.loops.compiled import run_loop
from ccgtool.similarity.algebra import Sparse

_DENSE_SHARE = 0.15  # For a term in more of the rows than this, a dense product is quicker.


class SparseProducts:
    """Prepared from some targets; called with queries, it gives (queries, targets)."""

    def __init__(self, targets: Any) -> None:
        by_column = Sparse(_as_rows(targets)).T.rows
        is_common = by_column.lengths > _DENSE_SHARE * targets.shape[0]
        self._dense = by_column.take(np.flatnonzero(is_common)).dense()
        self._place = np.where(is_common, np.cumsum(is_common, dtype=np.int32) - 1, -1)
        self._rare = by_column.where(np.repeat(~is_common, by_column.lengths))

    def __call__(self, queries: Any) -> np.ndarray:
        rows = _as_rows(queries)
        common = replace(rows, indices=self._place[rows.indices], width=len(self._dense))
        result = common.where(common.indices >= 0).dense() @ self._dense
        run_loop("multiply_rows", rows, len(rows), self._rare, result)
        return result


def _as_rows(matrix: Any) -> Rows:
    if isinstance(matrix, Rows):
        return matrix
    indices, data = np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
    return Rows(matrix.indptr.astype(np.int64), indices, data, matrix.shape[1])
