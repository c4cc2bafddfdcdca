"""Small steps on one row, which the other loops share."""

from typing import Any, TypeAlias

from numba import float32, njit

from ccgtool.loops import LANES, UNROLL
from ccgtool.loops.lanes import advance, compact, fill, larger, load, prefetch, store, where_above

_INLINED: dict[str, Any] = dict.fromkeys(
    ("forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"), True
)
loop: Any = njit(error_model="numpy", **_INLINED)
Array: TypeAlias = Any  # A bare pointer.
Record: TypeAlias = Any  # A dataclass, as a named tuple.
ZERO: Any = float32(0)
ONE: Any = float32(1)
TINY: Any = float32(1e-30)
_ROW_AHEAD = 24  # How many strips ahead of its use a row is prefetched.
_IN_CACHE_LINE = 2  # Strips.


@loop
def add_stencil(dense: Array, stencil: Record, source: int, amount: float) -> None:
    scale = fill(amount)
    for at in range(source * stencil.depth, (source + 1) * stencil.depth):
        place = stencil.places[at]
        store(dense, place, load(dense, place) + scale * load(stencil.patterns, stencil.masks[at]))


@loop
def add_row(dense: Array, strips: Record, row: int, amount: float) -> None:
    scale = fill(amount)
    for first in range(strips.starts[row], strips.stops[row], UNROLL):
        for offset in range(0, UNROLL, _IN_CACHE_LINE):
            prefetch(strips.values, (first + _ROW_AHEAD + offset) * LANES)
        for offset in range(UNROLL):
            place = strips.places[first + offset]
            store(dense, place, load(dense, place) + scale * load(strips.values, first + offset))


@loop
def prefetch_row(strips: Record, row: int) -> None:
    for offset in range(0, _ROW_AHEAD, _IN_CACHE_LINE):
        prefetch(strips.values, (strips.starts[row] + offset) * LANES)


@loop
def emit(out: Record, end: int, strip: int, value: Any) -> int:
    """Append the positive lanes of one strip to sparse rows."""
    return end + compact(advance(out.indices, end), advance(out.data, end), strip * LANES, value)


@loop
def flush(out: Record, row: int, dense: Array, word: int, rounding: Record, totals: Array) -> None:
    """Move a word's counts from a scratch row to sparse rows, rounded, and add them to `totals`."""
    quantum, phase = (
        fill(rounding.quanta[word]),
        (word * 40503 + rounding.phase) % rounding.n_phases,
    )
    end = out.indptr[row]
    for strip in range(rounding.n_strips):
        counts, bar = load(dense, strip), load(rounding.bars, phase + strip) * quantum
        kept = where_above(counts, bar, larger(counts, quantum))
        store(totals, strip, load(totals, strip) + kept)
        end = emit(out, end, strip, kept)
        store(dense, strip, fill(ZERO))
    out.indptr[row + 1] = end


@loop
def scatter(dense: Array, rows: Record, row: int) -> None:
    for entry in range(rows.indptr[row], rows.indptr[row + 1]):
        dense[rows.indices[entry]] += rows.data[entry]


@loop
def zero_up_to(value: Any, floor: float) -> Any:
    return where_above(value, fill(floor), value)
