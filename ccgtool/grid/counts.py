"""Making sparse (words, cells) counts: rounding them, adding them, moving them to another grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.data.torus import Torus, enclosing_cells
from ccgtool.grid.batches import tally
from ccgtool.grid.strips import (
    Stencil,
    aligned,
    blank_rows,
    count_strips,
    evenly_spread,
    filled,
    in_pieces,
    padded,
)
from ccgtool.grid.windows import positions_stencil
from ccgtool.loops.compiled import run_loop

PHASES = 251


@dataclass(frozen=True, eq=False)
class Rounding:
    """Keeps π sparse: a count below its word's quantum becomes that or zero, without bias."""

    quanta: np.ndarray  # (words,) float32; zero keeps every count as it is
    bars: np.ndarray  # A count survives if it is above its cell's bar times the quantum.
    phase: int  # Each word reads the bars from another start, which differs from step to step.
    n_phases: int
    n_strips: int

    @classmethod
    def of(cls, quanta: np.ndarray, n_cells: int, phase: int = 0) -> Rounding:
        n_strips = count_strips(n_cells)
        bars = evenly_spread(PHASES + n_strips)
        return cls(quanta.astype(np.float32), bars, phase, PHASES, n_strips)


@dataclass(frozen=True, eq=False)
class Counts:
    rows: Rows  # (words, cells)
    totals: np.ndarray  # (cells,) float64

    @classmethod
    def of(cls, rows: Rows) -> Counts:
        return cls(rows, tally(rows)[1])


def counts_by_loop(
    loop: str,
    rows: Rows,
    arguments: tuple[Any, ...],
    n_cells: int,
    most: np.ndarray,
    effort: np.ndarray,
) -> Counts:
    """Run a loop that turns each word's row into a row of at most `most` rounded counts."""
    room = offsets(np.minimum(most, n_cells))

    def work(start: int, stop: int) -> tuple[Rows, np.ndarray]:
        out = blank_rows(stop - start, room[stop] - room[start], n_cells)
        totals = padded(0, n_cells)
        two_scratch_rows = aligned(2 * count_strips(n_cells))
        two_scratch_rows[:] = 0
        run_loop(loop, rows, start, stop, *arguments, two_scratch_rows, totals, out)
        return filled(out), totals[:n_cells]

    parts, totals = zip(*in_pieces(work, offsets(effort)), strict=True)
    return Counts(Rows.stack(parts), np.array(totals, np.float64).sum(axis=0))


def added(left: Rows, right: Rows, rounding: Rounding) -> Counts:
    most = left.lengths + right.lengths
    return counts_by_loop(
        "add_rows", left, (right, rounding), left.width, most, 3 * most + rounding.n_strips
    )


def moved(rows: Rows, old: Torus, new: Torus, rounding: Rounding) -> Counts:
    """Counts for another torus that is at least as large along every axis.

    A cell's counts are shared among the cells that take its place. If only the window shrinks, to
    a single cell, each cell starts as the window that stood there.
    """
    if new.grid == old.grid and new.area == 1:
        stencil, n_targets = positions_stencil(old), np.full(old.size, old.area)
    else:
        parents = enclosing_cells(new, old)
        n_targets = np.bincount(parents)
        nth = np.minimum(np.arange(n_targets.max()), n_targets[:, None] - 1)
        children = np.argsort(parents, kind="stable")[offsets(n_targets)[:-1, None] + nth]
        stencil = Stencil.of(children, new.size)
    return moved_by(rows, 1 / n_targets, stencil, int(n_targets.max()), new.size, rounding)


def moved_by(
    rows: Rows, scales: np.ndarray, stencil: Stencil, reach: int, n_cells: int, rounding: Rounding
) -> Counts:
    """Each cell's counts, times its scale, go to the at most `reach` cells of its stencil."""
    most = rows.lengths * reach
    arguments = padded(scales, rows.width), stencil, rounding
    effort = 2 * most + rounding.n_strips
    return counts_by_loop("spread_to_rows", rows, arguments, n_cells, most, effort)
