"""Keeping each row's best few scores from a matrix that is only ever seen in tiles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ccgtool.machine import in_parallel

_TILES_AT_ONCE = 64


class Best(NamedTuple):
    """Entries of a matrix of scores, by row and then best first; ties go to the earlier column."""

    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, top: int, first_column: int, floor: float) -> Best:
        """Each row's `top` scores among those above `floor`."""
        least = np.full(len(scores), np.nextafter(np.float32(floor), np.float32(np.inf)))
        if scores.shape[1] > top:
            least = np.maximum(least, np.partition(scores, -top, axis=1)[:, -top])
        rows, columns = np.divmod(np.flatnonzero(scores >= least[:, None]), scores.shape[1])
        return cls.merge([cls(rows, columns + first_column, scores[rows, columns])], top)

    @classmethod
    def merge(cls, parts: Sequence[Best], top: int) -> Best:
        """The best of several tiles of the same rows."""
        whole = cls(*map(np.concatenate, zip(NOTHING, *parts, strict=True)))
        whole = whole.take(np.lexsort((whole.columns, -whole.scores, whole.rows)))
        return whole.take(whole.ranks <= top)

    @property
    def ranks(self) -> np.ndarray:
        """Each entry's place in its row, counted from 1."""
        return np.arange(1, len(self.rows) + 1) - np.searchsorted(self.rows, self.rows)

    def take(self, entries: np.ndarray) -> Best:
        return Best(self.rows[entries], self.columns[entries], self.scores[entries])


NOTHING = Best(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))


def best_of_tiles(
    tile: Callable[[slice], np.ndarray], runs: Sequence[slice], top: int, floor: float
) -> Best:
    """The best of the scores that `tile` gives for each run of columns, on all threads."""
    best = NOTHING
    for start in range(0, len(runs), _TILES_AT_ONCE):
        found = in_parallel(
            lambda run: Best.of(tile(run), top, run.start, floor),
            runs[start : start + _TILES_AT_ONCE],
        )
        best = Best.merge([best, *found], top)
    return best
