"""Each row's best few scores, as a heap whose root is the worst of them."""

from numba import float32

from ccgtool.loops import LANES, TIE, UNROLL
from ccgtool.loops.lanes import above, advance, fill, load, total
from ccgtool.loops.parts import ZERO, Array, Record, loop


@loop
def _clear_of(score: float) -> float:
    """The highest score that ties with this one."""
    return max(score * (1 + TIE), score * (1 - TIE))


@loop
def _is_worse(score: float, column: int, other: float, other_column: int) -> bool:
    """Of scores that tie, that of the later column is the worse."""
    if column > other_column >= 0:
        return score <= _clear_of(other)
    return _clear_of(score) < other if column >= 0 else score <= other


@loop
def _bar(scores: Array, columns: Array) -> float:
    """What a later column must beat to get in."""
    return _clear_of(scores[0]) if columns[0] >= 0 else scores[0]


@loop
def _dot(left: Array, right: Array, width: int) -> float:
    a = b = c = d = fill(ZERO)
    n_strips = width // (LANES * UNROLL) * UNROLL
    for strip in range(0, n_strips, UNROLL):
        a += load(left, strip) * load(right, strip)
        b += load(left, strip + 1) * load(right, strip + 1)
        c += load(left, strip + 2) * load(right, strip + 2)
        d += load(left, strip + 3) * load(right, strip + 3)
    product = total((a + b) + (c + d))
    for at in range(n_strips * LANES, width):
        product += left[at] * right[at]
    return product


@loop
def _replace_root(scores: Array, columns: Array, size: int, score: float, column: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        other = min(child + 1, size - 1)
        if _is_worse(scores[other], columns[other], scores[child], columns[child]):
            child = other
        if _is_worse(score, column, scores[child], columns[child]):
            break
        scores[at] = scores[child]
        columns[at] = columns[child]
        at = child
    scores[at] = score
    columns[at] = column


@loop
def keep_best(tile: Record, heaps: Record, exact: Record) -> None:
    """Take in a tile of scores or, if `exact` has a width, of upper bounds on its dot products."""
    for line in range(tile.height):
        row = tile.rows[line]
        values = advance(tile.values, line * tile.width)
        scores = advance(heaps.scores, row * heaps.size)
        columns = advance(heaps.columns, row * heaps.size)
        query = advance(exact.queries, row * exact.width)
        floor = float32(max(_bar(scores, columns), tile.floors[line]))
        for first in range(0, tile.width, LANES):
            if first + LANES <= tile.width and not above(load(values, first // LANES), fill(floor)):
                continue
            for at in range(first, min(first + LANES, tile.width)):
                score = values[at]
                column = tile.first_column + tile.columns[at]
                if not score > floor or column == heaps.own[row]:
                    continue
                if exact.width:
                    target = advance(exact.targets, tile.columns[at] * exact.width)
                    score = float32(_dot(query, target, exact.width))
                if score > floor:
                    _replace_root(scores, columns, heaps.size, score, column)
                    floor = max(floor, float32(_bar(scores, columns)))


@loop
def score_candidates(
    rows: Array, count: int, columns: Array, size: int, exact: Record, out: Array
) -> None:
    """The dot product of each row with each of its `size` columns, unless that is -1."""
    for line in range(count):
        query = advance(exact.queries, rows[line] * exact.width)
        for at in range(line * size, (line + 1) * size):
            if columns[at] >= 0:
                out[at] = _dot(
                    query, advance(exact.targets, columns[at] * exact.width), exact.width
                )
