"""Moving sparse rows about, and spreading them over windows."""

from ccgtool.loops import UNROLL
from ccgtool.loops.lanes import above, fill, load, store, total
from ccgtool.loops.parts import ZERO, Array, Record, add_stencil, flush, loop, scatter


@loop
def gather_rows(rows: Record, chosen: Array, count: int, wanted: Array, out: Record) -> None:
    """The chosen rows, with only the columns that are `wanted`."""
    end = 0
    for index in range(count):
        for entry in range(rows.indptr[chosen[index]], rows.indptr[chosen[index] + 1]):
            column = rows.indices[entry]
            out.indices[end], out.data[end] = column, rows.data[entry]
            end += wanted[column]
        out.indptr[index + 1] = end


@loop
def tally_columns(rows: Record, count: int, lengths: Array, sums: Array) -> None:
    for entry in range(rows.indptr[count]):
        lengths[rows.indices[entry]] += 1
        sums[rows.indices[entry]] += rows.data[entry]


@loop
def hash_rows(rows: Record, count: int, bits: Array, codes: Array, out: Array) -> None:
    for row in range(count):
        out[row] = 0
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            out[row] += codes[rows.indices[entry]] * bits[entry]


@loop
def mark_shared(rows: Record, count: int, families: Array, owners: Array, shared: Array) -> None:
    """Mark the columns that two families of rows have. `owners` keeps each one's first, or 0."""
    for row in range(count):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            column = rows.indices[entry]
            if not shared[column]:
                if not owners[column]:
                    owners[column] = families[row]
                shared[column] = owners[column] != families[row]


@loop
def transpose_rows(rows: Record, count: int, cursors: Array, out: Record) -> None:
    """`cursors` starts as a copy of out.indptr."""
    for row in range(count):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            at = cursors[rows.indices[entry]]
            cursors[rows.indices[entry]] = at + 1
            out.indices[at], out.data[at] = row, rows.data[entry]


@loop
def spread_to_strips(
    rows: Record, start: int, stop: int, scales: Record, stencil: Record, dense: Array,
    out: Record, index: Record,
) -> None:  # fmt: skip
    """Add each entry to every cell of its stencil: π to h, or θ to Λ (Eq. 7).

    Rows whose scale is 0 stay empty. The others get a row in `index`, if that has a width.
    """
    end = out.starts[start]
    for row in range(start, stop):
        first = out.starts[row] = end
        if scales.rows[row] > 0:
            for entry in range(rows.indptr[row], rows.indptr[row + 1]):
                source = rows.indices[entry]
                add_stencil(dense, stencil, source, rows.data[entry] * scales.sources[source])
            scale = fill(scales.rows[row])
            for strip in range(stencil.n_strips):
                value = load(dense, strip) * load(scales.targets, strip) * scale
                store(dense, strip, fill(ZERO))
                store(out.values, end, value)
                out.places[end] = strip
                end += above(value, fill(scales.faint)) > 0
            # At least one strip of zeros closes the row; the index points to it for absent strips.
            blank = end - first
            for _ in range(UNROLL - blank % UNROLL):
                store(out.values, end, fill(ZERO))
                out.places[end] = stencil.n_strips - 1
                end += 1
            if index.width and not blank:
                index.rows[row] = 0
            elif index.width:
                at = index.rows[row] * index.width
                for strip in range(index.width):
                    index.slots[at + strip], index.means[at + strip] = blank, ZERO
                for slot in range(blank):
                    strip = out.places[first + slot]
                    mean = total(load(out.values, first + slot) * load(index.weights, strip))
                    index.slots[at + strip], index.means[at + strip] = slot, mean
        out.stops[row] = end


@loop
def spread_to_dense(rows: Record, count: int, stencil: Record, dense: Array, out: Array) -> None:
    """The same into a dense matrix as wide as `rows`, without scales."""
    for row in range(count):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            add_stencil(dense, stencil, rows.indices[entry], rows.data[entry])
        for cell in range(rows.width):
            out[row * rows.width + cell], dense[cell] = dense[cell], ZERO


@loop
def spread_to_rows(
    rows: Record, start: int, stop: int, scales: Array, stencil: Record, rounding: Record,
    dense: Array, totals: Array, out: Record,
) -> None:  # fmt: skip
    """The same into sparse rows, rounded. It moves counts to another grid."""
    for row in range(start, stop):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            source = rows.indices[entry]
            add_stencil(dense, stencil, source, rows.data[entry] * scales[source])
        flush(out, row - start, dense, row, rounding, totals)


@loop
def add_rows(
    left: Record, start: int, stop: int, right: Record, rounding: Record, dense: Array,
    totals: Array, out: Record,
) -> None:  # fmt: skip
    for row in range(start, stop):
        scatter(dense, left, row)
        scatter(dense, right, row)
        flush(out, row - start, dense, row, rounding, totals)
