"""From cells to windows and back: the word distributions h, and documents' cell usage Λ."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows, offsets
from ccgtool.data.torus import Torus
from ccgtool.grid.strips import Stencil, Strips, aligned, in_pieces, padded
from ccgtool.loops import LANES, UNROLL
from ccgtool.loops.compiled import run_loop


@lru_cache(8)
def cells_stencil(torus: Torus) -> Stencil:
    return Stencil.of(torus.cells_of, torus.size)


@lru_cache(8)
def positions_stencil(torus: Torus) -> Stencil:
    return Stencil.of(torus.positions_of, torus.size)


@lru_cache(8)
def identity_stencil(size: int) -> Stencil:
    return Stencil.of(np.arange(size)[:, None], size)


@dataclass(frozen=True, eq=False)
class Index:
    """Two dense tables over the words in use and the strips, an eighth as wide as the grid."""

    rows: np.ndarray  # (words,): each word's row in the tables
    slots: np.ndarray  # where in the word's sparse row the strip is
    means: np.ndarray  # the strip's lift, taken as one position
    weights: np.ndarray  # each position's share of its strip's level
    level: np.ndarray  # each strip's total level
    width: int

    @classmethod
    def of(cls, wanted: np.ndarray, level: np.ndarray) -> Index:
        by_strip = level.reshape(-1, LANES).sum(axis=1)
        width = -(-len(by_strip) // (LANES * UNROLL)) * LANES * UNROLL
        size = (int(np.count_nonzero(wanted)) + 1) * width
        slots, means = aligned(size // (2 * LANES)).view(np.uint16), aligned(size // LANES)
        slots[:width], means[:width] = 0, 0  # Row 0 serves every word that has no lift.
        return cls(
            np.cumsum(wanted),
            slots,
            means,
            level / np.maximum(by_strip, 1e-30).repeat(LANES),
            padded(by_strip, len(by_strip)),
            width,
        )


_NO_INDEX = Index.of(np.zeros(0, bool), np.zeros(0, np.float32))


@dataclass(frozen=True, eq=False)
class _Scales:
    rows: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    faint: float


def spread(
    rows: Rows,
    stencil: Stencil,
    row_scales: np.ndarray,
    source_scales: np.ndarray | float = 1.0,
    target_scales: np.ndarray | float = 1.0,
    index: Index = _NO_INDEX,
    faint: float = 0.0,
) -> Strips:
    """diag(row_scales) · rows · diag(source_scales) · stencil · diag(target_scales).

    Strips with no value above `faint` are left out.
    """
    scales = _Scales(
        row_scales.astype(np.float32),
        padded(source_scales, rows.width),
        padded(target_scales, rows.width),
        float(faint),
    )
    wanted = scales.rows > 0
    additions = rows.lengths * stencil.depth
    room = offsets(wanted * (np.minimum(additions, stencil.n_strips) + UNROLL))
    out = Strips(room[:-1], room[1:].copy(), np.empty(room[-1], np.int32), aligned(room[-1]))

    def work(start: int, stop: int) -> None:
        if start < stop:
            scratch = padded(0, rows.width)
            run_loop("spread_to_strips", rows, start, stop, scales, stencil, scratch, out, index)

    in_pieces(work, offsets(wanted * (additions + 3 * stencil.n_strips)))
    return out


@dataclass(frozen=True, eq=False)
class Windows:
    """h_l(w) = background[w] × level[l] × (1 + lift[w, l]), where lift is sparse."""

    lift: Strips
    index: Index
    level: np.ndarray
    alpha: np.ndarray
    size: int
    n_strips: int

    @classmethod
    def of(
        cls, grid: Grid, torus: Torus, wanted: np.ndarray, boost: np.ndarray | float = 1.0,
        faint: float = 0.0,
    ) -> Windows:  # fmt: skip
        """For the words in the mask `wanted`; no other may be looked up.

        Each cell's counts are taken `boost` times, which grid.totals must already allow for.
        """
        size = torus.size
        per_total = 1 / grid.totals
        level = padded(per_total[torus.cells_of].mean(axis=1), size)
        index = Index.of(wanted, level)
        stencil = positions_stencil(torus)
        scales = wanted / grid.background, boost * per_total / torus.area, 1 / level[:size]
        lift = spread(grid.counts, stencil, *scales, index, faint)
        return cls(lift, index, level, padded(grid.alpha, size), size, stencil.n_strips)

    @cached_property
    def logarithms(self) -> Windows:
        """log(level) and log(1 + lift), which the plain counting grid adds up."""
        lift, values = self.lift, aligned(len(self.lift.places))

        def work(start: int, stop: int) -> None:
            # Rows lie back to back, apart from the gaps left between threads' pieces.
            gaps = (
                start
                + 1
                + np.flatnonzero(lift.starts[start + 1 : stop] != lift.stops[start : stop - 1])
            )
            for first, last in zip([start, *gaps], [*(gaps - 1), stop - 1], strict=True):
                span = slice(lift.starts[first] * LANES, lift.stops[last] * LANES)
                np.log(np.add(lift.values[span], 1, out=values[span]), out=values[span])

        in_pieces(work, offsets(LANES * (lift.stops - lift.starts)))
        level = padded(np.log(self.level[: self.size]), self.size)
        return replace(self, lift=replace(lift, values=values), level=level)


def cell_usage(theta: Rows, torus: Torus) -> np.ndarray:
    """(documents, cells): Λ of Eq. 7, dense, from one grid's θ."""
    if theta.width != torus.size:
        raise ValueError(f"θ has {theta.width} positions, and the grid has {torus.size}")
    usage, stencil = np.empty(theta.shape, np.float32), cells_stencil(torus)

    def work(start: int, stop: int) -> None:
        part = theta.take(slice(start, stop))
        shares, scratch = part.with_data(part.data / torus.area), padded(0, torus.size)
        run_loop("spread_to_dense", shares, len(part), stencil, scratch, usage[start:stop])

    in_pieces(work, offsets(theta.lengths * stencil.depth + stencil.n_strips))
    return usage


def table_bytes(grid: Grid, torus: Torus, wanted: np.ndarray) -> int:
    """About the most that the `Windows` of some words take."""
    stencil = positions_stencil(torus)
    strips = np.minimum(grid.counts.lengths[wanted] * stencil.depth, stencil.n_strips)
    return int(4 * (LANES + 1) * strips.sum() + 6 * stencil.n_strips * len(strips))
