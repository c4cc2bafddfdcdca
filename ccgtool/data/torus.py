"""The shape of a grid and its windows, in any number of dimensions, with wrap-around.

Cells and positions are numbered in C order. The window at a position covers the cells from there
to window - 1 further along each axis.
"""

from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from ccgtool.errors import UsageError

MAX_CELLS = 1 << 18
MAX_DIMENSIONS = 8
MAX_CELLS_TIMES_WINDOW = 1 << 26


def format_shape(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


@dataclass(frozen=True)
class Torus:
    grid: tuple[int, ...]
    window: tuple[int, ...]

    def __post_init__(self) -> None:
        grid, window = format_shape(self.grid), format_shape(self.window)
        if not 1 <= len(self.grid) <= MAX_DIMENSIONS or min(self.grid + self.window) < 1:
            raise UsageError(
                f"Grid {grid} with window {window} is not a shape. "
                f"Give 1 to {MAX_DIMENSIONS} sides, each at least 1."
            )
        if len(self.grid) != len(self.window):
            raise UsageError(
                f"Grid {grid} and window {window} differ in their number of dimensions. "
                "Give the window one side for each side of the grid."
            )
        if any(side > extent for side, extent in zip(self.window, self.grid, strict=True)):
            raise UsageError(f"Window {window} is larger than grid {grid}. Use a smaller window.")
        if self.size > MAX_CELLS or self.size * self.area > MAX_CELLS_TIMES_WINDOW:
            raise UsageError(
                f"Grid {grid} with window {window} is too large for memory: the limits are "
                f"{MAX_CELLS:,} cells, and {MAX_CELLS_TIMES_WINDOW:,} for cells times window area. "
                "Use a smaller grid."
            )

    def __str__(self) -> str:
        return f"{format_shape(self.grid)}/{format_shape(self.window)}"

    @property
    def size(self) -> int:
        """The number of cells, which is also the number of positions."""
        return prod(self.grid)

    @property
    def area(self) -> int:
        """The number of cells in a window."""
        return prod(self.window)

    @property
    def capacity(self) -> float:
        return self.size / self.area

    @cached_property
    def cells_of(self) -> np.ndarray:
        """(positions, area): the cells that each window covers."""
        return self._shifted(+1)

    @cached_property
    def positions_of(self) -> np.ndarray:
        """(cells, area): the windows that cover each cell."""
        return self._shifted(-1)

    def _shifted(self, sign: int) -> np.ndarray:
        table = np.zeros((1, 1), np.int32)
        for extent, side in zip(self.grid, self.window, strict=True):
            along = (np.arange(extent)[:, None] + sign * np.arange(side)) % extent
            table = table[:, None, :, None] * extent + along.astype(np.int32)[None, :, None, :]
            table = table.reshape(table.shape[0] * extent, -1)
        return table

    def window_means(self, by_cell: np.ndarray) -> np.ndarray:
        """(..., cells) to (..., positions): the mean over each window. It turns π into h."""
        return self._box_mean(by_cell, -1)

    def spread(self, by_position: np.ndarray) -> np.ndarray:
        """(..., positions) to (..., cells), shared evenly. It turns θ into Λ (Eq. 7)."""
        return self._box_mean(by_position, +1)

    def _box_mean(self, values: np.ndarray, sign: int) -> np.ndarray:
        box = values.reshape(-1, *self.grid)
        for axis, side in enumerate(self.window, start=1):
            box = sum((np.roll(box, sign * shift, axis) for shift in range(1, side)), box)
        return box.reshape(values.shape) / self.area


def neighbours(torus: Torus) -> np.ndarray:
    """(cells, 2 × dimensions): the cell before and the cell after along each axis."""
    cells = np.arange(torus.size).reshape(torus.grid)
    shifted = [np.roll(cells, step, axis) for axis in range(cells.ndim) for step in (1, -1)]
    return np.stack(shifted, axis=-1).reshape(torus.size, -1)


def coordinates(torus: Torus, cell: int) -> tuple[int, ...]:
    """A cell's coordinates, counted from zero."""
    return tuple(map(int, np.unravel_index(cell, torus.grid)))


def squared_distances(torus: Torus, cell: int) -> np.ndarray:
    """(cells,): from one cell to each, the short way round."""
    total = np.zeros(1)
    for extent, origin in zip(torus.grid, coordinates(torus, cell), strict=True):
        gaps = np.abs(np.arange(extent) - origin)
        total = (total[:, None] + np.minimum(gaps, extent - gaps) ** 2).ravel()
    return total


def share_a_window(torus: Torus, a: int, b: int) -> bool:
    along = zip(coordinates(torus, a), coordinates(torus, b), torus.grid, torus.window, strict=True)
    return all(min((i - j) % extent, (j - i) % extent) < side for i, j, extent, side in along)


def sum_over_shared_windows(torus: Torus, values: np.ndarray) -> np.ndarray:
    """(cells,): for each cell, the sum of `values` over the cells that share a window with it."""
    total = values.astype(np.float64).reshape(torus.grid)
    for axis, (extent, side) in enumerate(zip(torus.grid, torus.window, strict=True)):
        shifts = np.unique(np.arange(1 - side, side) % extent)
        total = sum((np.roll(total, shift, axis) for shift in shifts[1:]), total)
    return total.ravel()


def enclosing_cells(torus: Torus, small: Torus) -> np.ndarray:
    """(cells,): the cell of the small torus that each one falls in."""
    along = [np.arange(old) * new // old for old, new in zip(torus.grid, small.grid, strict=True)]
    return np.ravel_multi_index(np.ix_(*along), small.grid).ravel().astype(np.int32)
