"""Keeping each row's best few scores from a matrix that is only ever seen in tiles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ccgtool.machine import in_parallel

_FIRST_WAVE, _LARGEST_WAVE = 4, 32


class Best(NamedTuple):
    """Entries of a matrix of scores, by row and then best first; ties go to the earlier column."""

    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(
        cls, scores: np.ndarray, top: int, first_column: int, floors: np.ndarray | float
    ) -> Best:
        """Each row's `top` scores among those above its floor."""
        least = np.nextafter(np.full(len(scores), floors, np.float32), np.float32(np.inf))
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


class Leaders:
    """The best scores so far of some rows, as tiles of ever later columns arrive."""

    def __init__(self, n_rows: int, top: int, floor: float) -> None:
        self.best, self._top, self._tiles_seen = NOTHING, top, 0
        self.floors = np.full(n_rows, floor, np.float32)  # What a score must exceed to matter.

    def add(
        self, tile: Callable[[slice], np.ndarray], runs: Sequence[slice], first_column: int = 0
    ) -> None:
        """Take in the tile of each run of columns, on all threads.

        The floors rise between waves, which start small and do not depend on the thread count.
        """

        def best_in(run: slice) -> Best:
            return Best.of(tile(run), self._top, first_column + run.start, self.floors)

        while runs:
            size = min(max(self._tiles_seen, _FIRST_WAVE), _LARGEST_WAVE)
            wave, runs = runs[:size], runs[size:]
            self.best = Best.merge([self.best, *in_parallel(best_in, wave)], self._top)
            last = self.best.take(self.best.ranks == self._top)
            self.floors[last.rows] = last.scores
            self._tiles_seen += len(wave)
