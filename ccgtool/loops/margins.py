"""A linear support vector machine on eight classes at once, and the features that it takes."""

import math
from typing import Any

from numba import float32

from ccgtool.loops import LANES
from ccgtool.loops.lanes import above, advance, fill, larger, load, store
from ccgtool.loops.parts import ONE, ZERO, Array, Record, loop


@loop
def _margins(sparse: Record, dense: Record, row: int, weights: Array) -> Any:
    a = b = c = d = fill(ZERO)
    first = sparse.indptr[row]
    last = sparse.indptr[row + 1]
    for entry in range(first, last - 1, 2):
        a += fill(sparse.data[entry]) * load(weights, sparse.indices[entry])
        b += fill(sparse.data[entry + 1]) * load(weights, sparse.indices[entry + 1])
    if (last - first) % 2:
        c += fill(sparse.data[last - 1]) * load(weights, sparse.indices[last - 1])
    for column in range(0, dense.width, 4):
        at = row * dense.width + column
        a += fill(dense.values[at]) * load(weights, sparse.width + column)
        b += fill(dense.values[at + 1]) * load(weights, sparse.width + column + 1)
        c += fill(dense.values[at + 2]) * load(weights, sparse.width + column + 2)
        d += fill(dense.values[at + 3]) * load(weights, sparse.width + column + 3)
    return (a + b) + (c + d)


@loop
def descend(
    sparse: Record, dense: Record, order: Array, count: int, state: Record, moves: Array
) -> None:
    """A pass of dual coordinate descent. `moves` gains each lane's squared changes of margin.

    The weights have a strip for each sparse column, and then for each dense one.
    """
    minus = fill(-ONE)
    slack = fill(float32(0.5))  # 1 / 2C. The features' lengths stand for any other C.
    for place in range(count):
        row = order[place]
        sign = load(state.signs, row)
        dual = load(state.duals, row)
        score = _margins(sparse, dense, row, state.weights)
        shortfall = sign * sign + minus * (sign * score + slack * dual)
        curvature = fill(state.squares[row]) + slack
        moved = larger(dual + shortfall / curvature, fill(ZERO))
        step = (moved + minus * dual) * sign
        if not above(step * step, fill(ZERO)):
            continue
        store(state.duals, row, moved)
        store(moves, 0, load(moves, 0) + step * step * curvature * curvature)
        for entry in range(sparse.indptr[row], sparse.indptr[row + 1]):
            at = sparse.indices[entry]
            store(state.weights, at, load(state.weights, at) + fill(sparse.data[entry]) * step)
        for column in range(dense.width):
            at = sparse.width + column
            value = fill(dense.values[row * dense.width + column])
            store(state.weights, at, load(state.weights, at) + value * step)


@loop
def score_rows(
    sparse: Record, dense: Record, start: int, stop: int, weights: Array, n_strips: int, out: Array
) -> None:
    for strip in range(n_strips):
        own = advance(weights, strip * (sparse.width + dense.width) * LANES)
        for row in range(start, stop):
            store(out, row * n_strips + strip, _margins(sparse, dense, row, own))


@loop
def count_columns(rows: Record, chosen: Array, count: int, frequencies: Array) -> None:
    for place in range(count):
        for entry in range(rows.indptr[chosen[place]], rows.indptr[chosen[place] + 1]):
            frequencies[rows.indices[entry]] += 1


@loop
def weigh_terms(
    rows: Record,
    chosen: Array,
    count: int,
    targets: Array,
    scales: Array,
    out: Record,
    known: Array,
    squares: Array,
) -> None:
    """Move the chosen rows' columns to `targets`, scaled, and bring each row to length 1.

    A target of -1 is dropped, but adds to the length with the last scale. `squares` gets each
    row's squared length as it was, and `known` the part of that which was kept.
    """
    end = 0
    for place in range(count):
        start = end
        kept = lost = 0.0
        for entry in range(rows.indptr[chosen[place]], rows.indptr[chosen[place] + 1]):
            target = targets[rows.indices[entry]]
            is_known = target >= 0
            value = rows.data[entry] * scales[target if is_known else out.width]
            out.indices[end] = target
            out.data[end] = value
            end += is_known
            kept += value * value * is_known
            lost += value * value * (not is_known)
        total = kept + lost + 1e-300
        factor = float32(1 / math.sqrt(total))
        for entry in range(start, end):
            out.data[entry] *= factor
        out.indptr[place + 1] = end
        known[place] = kept / total
        squares[place] = total
