"""Keeping each row's best few scores from a matrix that is only ever seen in tiles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.machine import in_parallel
from ccgtool.similarity.features import Matrix, Space, Vectorized, half_window, squared_lengths

_FIRST_WAVE, _LARGEST_WAVE = 4, 32
_FEWEST_QUERIES = 200  # With fewer, making the targets' sketches costs more than it saves.
_MOST_RESCORED = 0.01  # Of a tile. Beyond that, one matrix product is quicker.
_ROUNDING = 2e-5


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
        whole = cls.joined(parts)
        whole = whole.take(np.lexsort((whole.columns, -whole.scores, whole.rows)))
        return whole.take(whole.ranks <= top)

    @property
    def ranks(self) -> np.ndarray:
        """Each entry's place in its row, counted from 1."""
        return np.arange(1, len(self.rows) + 1) - np.searchsorted(self.rows, self.rows)

    def take(self, entries: np.ndarray) -> Best:
        return Best(self.rows[entries], self.columns[entries], self.scores[entries])

    @classmethod
    def joined(cls, parts: Sequence[Best]) -> Best:
        return cls(*map(np.concatenate, zip(NOTHING, *parts, strict=True)))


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


@dataclass(frozen=True, eq=False)
class Screen:
    queries: np.ndarray
    sketches: np.ndarray
    grid: tuple[int, ...]
    block: tuple[int, ...]

    @classmethod
    def of(cls, queries: Matrix, part: Vectorized, space: Space) -> Screen | None:
        """For the features of `part`; None where screening would not pay."""
        if not isinstance(part, Embedding) or space.intersects or space.measure.of != "cells":
            return None
        grid, block = part.torus.grid, half_window(part)
        if len(queries) < _FEWEST_QUERIES or prod(block) < 3:
            return None
        return cls(queries, _sketches(queries, grid, block), grid, block)

    def scores(self, targets: np.ndarray, floors: np.ndarray) -> np.ndarray:
        """(queries, targets): the dot products, or -inf for some below their query's floor."""
        if (floors > 0).mean() > 0.5:
            bounds = self.sketches @ _sketches(targets, self.grid, self.block).T
            pairs = np.flatnonzero(bounds > floors[:, None])
            if len(pairs) <= _MOST_RESCORED * bounds.size:
                scores = np.full_like(bounds, -np.inf)
                for some in np.array_split(pairs, len(pairs) * targets.shape[1] // 200_000 + 1):
                    rows, columns = np.divmod(some, len(targets))
                    scores[rows, columns] = np.vecdot(self.queries[rows], targets[columns])
                return scores
        return self.queries @ targets.T


def _sketches(features: np.ndarray, grid: tuple[int, ...], block: tuple[int, ...]) -> np.ndarray:
    """Short vectors whose dot products are at least those of the features."""
    sums = features.reshape(-1, *grid)
    for axis, side in enumerate(block, start=1):
        along = np.moveaxis(sums, axis, 0)
        pooled = along[::side].copy(order="K")
        for offset in range(1, side):
            pooled[: len(along[offset::side])] += along[offset::side]
        sums = np.moveaxis(pooled, 0, axis)
    kept = sums.reshape(len(features), -1) / np.float32(prod(block) ** 0.5)
    missing = (1 + _ROUNDING) * squared_lengths(features) - squared_lengths(kept)
    return np.column_stack([kept, np.sqrt(missing.clip(0))])
