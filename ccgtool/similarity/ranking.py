"""Keeping each row's best few scores from a matrix that is only ever seen in tiles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.loops import TIE
from ccgtool.loops.compiled import run_loop


class Best(NamedTuple):
    """Entries of a matrix of scores, by row and then best first; ties go to the earlier column."""

    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray

    def as_rows(self, height: int, width: int) -> Rows:
        """The scores must be positive."""
        order = np.lexsort((self.columns, self.rows))
        starts = offsets(np.bincount(self.rows, minlength=height))
        return Rows(starts, self.columns[order].astype(np.int32), self.scores[order], width)


@dataclass(frozen=True, eq=False)
class Exact:
    """The features whose dot products a tile holds upper bounds on."""

    queries: np.ndarray
    targets: np.ndarray
    width: int

    def scores(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Of each query in `rows` with the targets in its line of `columns`; -inf for -1."""
        scores = np.full(columns.shape, -np.inf, np.float32)
        run_loop("score_candidates", rows, len(rows), columns, columns.shape[1], self, scores)
        return scores


_NO_BOUNDS = Exact(np.zeros(1, np.float32), np.zeros(1, np.float32), 0)


@dataclass(frozen=True, eq=False)
class _Tile:
    values: np.ndarray
    height: int
    width: int
    rows: np.ndarray
    columns: np.ndarray
    first_column: int
    floors: np.ndarray


@dataclass(frozen=True, eq=False)
class Leaders:
    """The best scores so far of some rows. Threads may add to different rows at once."""

    scores: np.ndarray
    columns: np.ndarray  # -1 where there is none yet.
    size: int
    own: np.ndarray  # For each row its own column, which it is never matched with, or -1.

    @classmethod
    def above(cls, floors: np.ndarray, top: int, own: np.ndarray | None = None) -> Leaders:
        """A score counts only if it is above its row's floor."""
        scores = np.repeat(floors.astype(np.float32)[:, None], top, axis=1)
        own = np.full(len(floors), -1) if own is None else own
        return cls(scores, np.full(scores.shape, -1, np.int64), top, own.astype(np.int64))

    def add(
        self,
        scores: np.ndarray,
        rows: np.ndarray,
        columns: np.ndarray,
        first_column: int = 0,
        exact: Exact = _NO_BOUNDS,
        floors: np.ndarray | None = None,
    ) -> None:
        """`columns` count from `first_column`, and are rows of `exact.targets`.

        `floors` are what the rows are known to reach in the end, so that lower scores can go.
        """
        if scores.shape != (len(rows), len(columns)):
            raise ValueError(f"a tile of shape {scores.shape} does not fit its rows and columns")
        tile = _Tile(
            np.ascontiguousarray(scores, np.float32),
            len(rows),
            len(columns),
            np.ascontiguousarray(rows, np.int64),
            np.ascontiguousarray(columns, np.int64),
            first_column,
            np.full(len(rows), -np.inf, np.float32) if floors is None else floors,
        )
        run_loop("keep_best", tile, self, exact)

    def merge(self, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> None:
        """Take in a line of columns for each row. In rising order, they make a heap again."""
        scores = np.hstack([scores, self.scores[rows]])
        columns = np.hstack([columns, self.columns[rows]])
        order = np.lexsort((-columns, scores))[:, -self.size :]
        self.scores[rows] = np.take_along_axis(scores, order, 1)
        self.columns[rows] = np.take_along_axis(columns, order, 1)

    def best(self) -> Best:
        order = np.argsort(-self.scores)
        falling = np.take_along_axis(self.scores, order, 1)
        is_tie = np.isclose(falling, np.roll(falling, 1, axis=1), TIE, 0)
        levels = np.empty_like(order)
        np.put_along_axis(levels, order, np.cumsum(~is_tie, axis=1), 1)
        order = np.lexsort((self.columns, levels))
        columns, scores = (
            np.take_along_axis(each, order, 1) for each in (self.columns, self.scores)
        )
        is_filled = columns >= 0
        return Best(np.nonzero(is_filled)[0], columns[is_filled], scores[is_filled])
