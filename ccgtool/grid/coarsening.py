"""Every second window along each axis, as a smaller torus with the very same windows.

Neighbouring windows share most of their cells, so a large grid loses little by placing documents
on these alone. In two dimensions that is a quarter of the work, the memory and the file.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards
from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus, enclosing_cells
from ccgtool.grid.counts import Rounding, moved_by
from ccgtool.grid.strips import Stencil

MOST_IN_FULL = 2500  # Positions. A grid with more is worth halving.


def halved(torus: Torus) -> Torus:
    """The torus itself, if it is small or its windows do not overlap enough."""
    sides = list(zip(torus.grid, torus.window, strict=True))
    steps = [2 if side >= 4 and side % 2 == extent % 2 == 0 else 1 for extent, side in sides]
    if torus.size <= MOST_IN_FULL or max(steps) == 1:
        return torus
    grid, window = (np.array(each) // steps for each in (torus.grid, torus.window))
    return Torus(tuple(grid.tolist()), tuple(window.tolist()))


def _corners(torus: Torus, small: Torus) -> np.ndarray:
    """For each position of the small torus, that of the same window on the large one."""
    return np.unique(enclosing_cells(torus, small), return_index=True)[1].astype(np.int32)


def pooled(grid: Grid, torus: Torus, small: Torus, wanted: np.ndarray) -> Grid:
    """For the words in a mask: a small grid, in which each cell's π is the mean of a block's."""
    if small == torus:
        return grid
    blocks = enclosing_cells(torus, small)
    per_block = np.bincount(blocks, 1 / grid.totals)
    exactly = Rounding.of(np.zeros(len(grid.counts)), small.size, 0)
    stencil = Stencil.of(blocks[:, None], small.size)
    rows = (
        grid.counts
        if wanted.mean() > 0.5
        else grid.counts.where(np.repeat(wanted, grid.counts.lengths))
    )
    counts = moved_by(rows, 1 / grid.totals / per_block[blocks], stencil, 1, small.size, exactly)
    totals = torus.size / small.size / per_block
    alpha = np.bincount(blocks, grid.alpha)
    return Grid(counts.rows, grid.background, totals.astype(np.float32), alpha.astype(np.float32))


def on_large(theta: Rows, torus: Torus, small: Torus) -> Rows:
    if small == torus:
        return theta
    return replace(theta, indices=_corners(torus, small)[theta.indices], width=torus.size)


def smallest_form(embedding: Embedding) -> Embedding:
    """On the halved torus, if it has no other windows. Every similarity stays as it is."""
    torus = embedding.torus
    if (small := halved(torus)) == torus:
        return embedding
    columns = (_corners(torus, small) + torus.size * np.arange(embedding.n_grids)[:, None]).ravel()
    targets = np.full(embedding.theta.width, -1, np.int32)
    targets[columns] = np.arange(len(columns))
    if (indices := targets[embedding.theta.indices]).min(initial=0) < 0:
        return embedding
    if pairing := embedding.pairing:
        means = pairing.means[..., columns] * (torus.size / small.size) ** 0.5
        pairing = replace(pairing, means=means)
    theta = replace(embedding.theta, indices=indices, width=len(columns))
    return replace(embedding, theta=theta, torus=small, pairing=pairing)


def smallest_forms(*sides: Shards[Any]) -> Sequence[Shards[Any]]:
    """Each in its `smallest_form`, if that halves all of them. A side given twice stays one."""
    distinct = {id(side): side for side in sides}
    parts = (part for side in distinct.values() for part in side)
    if not all(isinstance(part, Embedding) and smallest_form(part) is not part for part in parts):
        return sides
    mapped = {key: side.mapped(smallest_form) for key, side in distinct.items()}
    return [mapped[id(side)] for side in sides]
