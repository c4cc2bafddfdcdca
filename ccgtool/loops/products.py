"""Products and sums of sparse rows."""

from ccgtool.loops.lanes import fill, load, store
from ccgtool.loops.parts import ZERO, Array, Record, loop


@loop
def multiply_dense(
    rows: Record, start: int, stop: int, dense: Array, width: int, out: Array
) -> None:
    """rows @ dense, where each row of `dense` and `out` is `width` strips, an even number."""
    for row in range(start, stop):
        first = rows.indptr[row]
        last = rows.indptr[row + 1]
        for strip in range(0, width - 5, 6):
            a = b = c = d = e = f = fill(ZERO)
            for entry in range(first, last):
                value = fill(rows.data[entry])
                at = rows.indices[entry] * width + strip
                a += value * load(dense, at)
                b += value * load(dense, at + 1)
                c += value * load(dense, at + 2)
                d += value * load(dense, at + 3)
                e += value * load(dense, at + 4)
                f += value * load(dense, at + 5)
            for offset, sums in enumerate((a, b, c, d, e, f)):
                store(out, row * width + strip + offset, sums)
        for strip in range(width - width % 6, width, 2):
            a = b = fill(ZERO)
            for entry in range(first, last):
                value = fill(rows.data[entry])
                a += value * load(dense, rows.indices[entry] * width + strip)
                b += value * load(dense, rows.indices[entry] * width + strip + 1)
            store(out, row * width + strip, a)
            store(out, row * width + strip + 1, b)


@loop
def sum_runs(columns: Record, count: int, runs: Array, out: Record, lengths: Array) -> None:
    """Add up the neighbouring entries of each row whose columns are in one of the `runs`.

    `lengths` gets the number of entries behind each sum.
    """
    end = 0
    for row in range(count):
        current = -1
        for entry in range(columns.indptr[row], columns.indptr[row + 1]):
            run = runs[columns.indices[entry]]
            if run != current:
                current = run
                out.indices[end] = run
                out.data[end] = ZERO
                lengths[end] = ZERO
                end += 1
            out.data[end - 1] += columns.data[entry]
            lengths[end - 1] += 1
        out.indptr[row + 1] = end


@loop
def add_to_columns(rows: Record, count: int, targets: Array, width: int, out: Array) -> None:
    """Add each row to the column `targets[row]` of a dense matrix that is `width` wide."""
    for row in range(count):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            out[rows.indices[entry] * width + targets[row]] += rows.data[entry]
