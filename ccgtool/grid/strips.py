"""Sparse rows in strips of eight neighbouring cells, which the loops handle as one vector each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.loops import LANES, UNROLL
from ccgtool.machine import in_parallel

Result = TypeVar("Result")


def count_strips(width: int) -> int:
    """The strips in a dense row, padded so that the last one holds no cell and can take filler."""
    return (-(-width // LANES) // UNROLL + 1) * UNROLL


def aligned(count: int) -> np.ndarray:
    """Room for `count` strips, placed so that none straddles two cache lines."""
    room = np.empty(count * LANES + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + count * LANES]


def padded(values: np.ndarray | float, width: int) -> np.ndarray:
    """A dense row of whole strips, zero past `width`."""
    row = aligned(count_strips(width))
    row[:width], row[width:] = values, 0
    return row


@lru_cache(8)
def evenly_spread(count: int) -> np.ndarray:
    """`count` strips of numbers from 0 to 1 by the golden ratio, which every short run covers well.

    Rounding by them keeps any neighbourhood of cells closer to its true mass than chance would.
    """
    bars = aligned(count)
    bars[:] = np.arange(1, count * LANES + 1) * (5**0.5 - 1) / 2 % 1
    return bars


@dataclass(frozen=True, eq=False)
class Strips:
    """Row i is strips starts[i] to stops[i]; strip j lies at cell LANES * places[j]."""

    starts: np.ndarray  # int64
    stops: np.ndarray  # int64
    places: np.ndarray  # int32
    values: np.ndarray  # float32, LANES for each strip


@dataclass(frozen=True, eq=False)
class Stencil:
    """For each cell, a set of cells as `depth` strips. All geometry reaches the loops this way."""

    places: np.ndarray  # (sources, depth) int32
    masks: np.ndarray  # (sources, depth) uint8: a bit for each lane in the set
    patterns: np.ndarray  # (256, LANES) float32: each mask as ones and zeros
    depth: int
    n_strips: int

    @classmethod
    def of(cls, targets: np.ndarray, width: int) -> Stencil:
        """From (sources, any) cell numbers below `width`, which may repeat."""
        strips, lanes = np.divmod(np.sort(targets, axis=1), LANES)
        slots = np.cumsum(np.diff(strips, axis=1, prepend=strips[:, :1]) > 0, axis=1)
        shape, n_strips = (len(targets), int(slots.max()) + 1), count_strips(width)
        # Spare places add nothing. They all differ, or each would wait for the one before.
        places = (np.arange(shape[0] * shape[1]).reshape(shape) % n_strips).astype(np.int32)
        masks = np.zeros(shape, np.uint8)
        sources = np.arange(len(targets))
        for column in range(targets.shape[1]):
            places[sources, slots[:, column]] = strips[:, column]
            masks[sources, slots[:, column]] |= (1 << lanes[:, column]).astype(np.uint8)
        patterns = aligned(256)
        patterns[:] = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little")
        return cls(places, masks, patterns, shape[1], n_strips)


def equal_spans(load: np.ndarray, count: int) -> list[tuple[int, int]]:
    """At least one and at most `count` runs of rows, given the running total of their loads."""
    cuts = np.searchsorted(load, np.arange(1, count) * (load[-1] / max(count, 1))).tolist()
    return list(pairwise(sorted({0, *cuts, len(load) - 1}))) or [(0, 0)]


def in_pieces(work: Callable[[int, int], Result], effort: np.ndarray) -> list[Result]:
    """`work(start, stop)` on runs of rows, on all cores.

    `effort` is the running total of the rows' costs, in strips touched. It alone sets the cuts.
    """
    count = int(max(min(effort[-1] / 3e5, 4), min(effort[-1] / 3e6, 64), effort[-1] / 1e8))
    spans = equal_spans(effort, count)
    return in_parallel(lambda span: work(*span), spans) if len(spans) > 1 else [work(*spans[0])]


def blank_rows(n_rows: int, room: int, width: int) -> Rows:
    """Rows for a loop to fill with up to `room` entries. Unused room is never paged in."""
    room += LANES  # Loops write a whole strip ahead instead of branching on each lane.
    indptr = offsets(np.zeros(n_rows, np.int64))
    return Rows(indptr, np.empty(room, np.int32), np.empty(room, np.float32), width)


def filled(rows: Rows) -> Rows:
    """A copy of the part of `blank_rows` that was used, so that the next piece reuses the room."""
    used = rows.take(slice(None))
    return Rows(used.indptr, used.indices.copy(), used.data.copy(), used.width)
