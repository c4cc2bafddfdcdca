"""Neighbours, distances and neighbourhood sums on the torus, in any number of dimensions."""

import numpy as np

from ccgtool.data.torus import Torus


def neighbours(torus: Torus) -> np.ndarray:
    """(cells, 2 × dimensions): the cell before and the cell after along each axis."""
    cells = np.arange(torus.size).reshape(torus.grid)
    shifted = [np.roll(cells, step, axis) for axis in range(cells.ndim) for step in (1, -1)]
    return np.stack(shifted, axis=-1).reshape(torus.size, -1)


def place(torus: Torus, cell: int) -> tuple[int, ...]:
    """A cell's coordinates, counted from zero."""
    return tuple(map(int, np.unravel_index(cell, torus.grid)))


def squared_distances(torus: Torus, cell: int) -> np.ndarray:
    """(cells,): from one cell to each, the short way round."""
    total = np.zeros(1)
    for extent, origin in zip(torus.grid, place(torus, cell), strict=True):
        gaps = np.abs(np.arange(extent) - origin)
        total = (total[:, None] + np.minimum(gaps, extent - gaps) ** 2).ravel()
    return total


def share_a_window(torus: Torus, a: int, b: int) -> bool:
    along = zip(place(torus, a), place(torus, b), torus.grid, torus.window, strict=True)
    return all(min((i - j) % extent, (j - i) % extent) < side for i, j, extent, side in along)


def sum_over_shared_windows(torus: Torus, values: np.ndarray) -> np.ndarray:
    """(cells,): for each cell, the sum of `values` over the cells that share a window with it."""
    total = values.astype(np.float64).reshape(torus.grid)
    for axis, (extent, side) in enumerate(zip(torus.grid, torus.window, strict=True)):
        shifts = np.unique(np.arange(1 - side, side) % extent)
        total = sum((np.roll(total, shift, axis) for shift in shifts[1:]), total)
    return total.ravel()
