"""Counting tokens and terms, and comparing documents by them."""

from numba import uint64

from ccgtool.loops import STOP
from ccgtool.loops.parts import Array, Record, loop
from ccgtool.loops.pieces import mixed


@loop
def hash_words(content: Array, count: int, facts: Array) -> None:
    """For words that each end in a zero: start, size, hash, and the first eight bytes."""
    at = 0
    for word in range(count):
        start, code, head = at, uint64(0), uint64(0)
        while content[at]:
            code = mixed(code, content[at])
            if at < start + 8:
                head |= uint64(content[at]) << uint64(8 * (start + 7 - at))
            at += 1
        at += 1
        facts[4 * word], facts[4 * word + 1] = start, at - start
        facts[4 * word + 2], facts[4 * word + 3] = code, head


@loop
def gather_words(content: Array, count: int, facts: Array, out: Array) -> None:
    end = 0
    for word in range(count):
        for at in range(facts[4 * word], facts[4 * word] + facts[4 * word + 1]):
            out[end] = content[at]
            end += 1


@loop
def weigh_tokens(word: Array, is_marked: Array, size: int, marked: int, sums: Array) -> None:
    for token in range(size):
        sums[word[token]] += marked if is_marked[token] else 1


@loop
def tabulate_tokens(
    rows: Array, word: Array, size: int, columns: Array, by_column: Record, out: Record
) -> None:
    """Count each row's columns, which come out in order by way of the transposed matrix.

    Both start as zeros, with two spare places in `indptr`. Within a column, rows must not descend.
    """
    for token in range(size):
        by_column.indptr[columns[word[token]] + 2] += 1
    by_column.indptr[1] = 0  # Column -1 is left out.
    for column in range(out.width):
        by_column.indptr[column + 2] += by_column.indptr[column + 1]
    for token in range(size):
        column = columns[word[token]]
        if column >= 0:
            by_column.indices[by_column.indptr[column + 1]] = rows[token]
            by_column.indptr[column + 1] += 1
    for column in range(out.width):
        last = -1
        for entry in range(by_column.indptr[column], by_column.indptr[column + 1]):
            out.indptr[by_column.indices[entry] + 2] += by_column.indices[entry] != last
            last = by_column.indices[entry]
    for row in range(by_column.width):
        out.indptr[row + 2] += out.indptr[row + 1]
    for column in range(out.width):
        last = -1
        for entry in range(by_column.indptr[column], by_column.indptr[column + 1]):
            row = by_column.indices[entry]
            out.indptr[row + 1] += row != last
            out.indices[out.indptr[row + 1] - 1] = column
            out.data[out.indptr[row + 1] - 1] += 1
            last = row


@loop
def move_entries(rows: Record, height: int, targets: Array, out: Record) -> None:
    """Send column i to targets[i], or drop it where that is -1. `out` has one entry to spare."""
    end = out.indptr[0] = 0
    for row in range(height):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            out.indices[end], out.data[end] = targets[rows.indices[entry]], rows.data[entry]
            end += out.indices[end] >= 0
        out.indptr[row + 1] = end


@loop
def list_terms(
    word: Array,
    text: Array,
    gap: Array,
    size: int,
    beginning: Array,
    slots: Array,
    mask: int,
    codes: Array,
    rows: Array,
    term: Array,
    totals: Array,
) -> None:
    """List each token, its `beginning` unless that is 0, and each pair of neighbours.

    They are indices into `codes`, which starts with `totals[0]` of them and gains those of the
    pairs. There are more slots than tokens.
    """
    count, length = totals[0], 0
    for token in range(size):
        rows[length], term[length] = text[token], word[token]
        length += 1
        rows[length], term[length] = text[token], beginning[word[token]]
        length += beginning[word[token]] > 0
        if gap[token] < STOP:
            code = mixed(mixed(codes[word[token]], 0), codes[word[token + 1]])
            slot = code & uint64(mask)
            while slots[slot] and codes[slots[slot]] != code:
                slot = (slot + uint64(1)) & uint64(mask)
            if not slots[slot]:
                slots[slot], codes[count] = count, code
                count += 1
            rows[length], term[length] = text[token], slots[slot]
            length += 1
    totals[0], totals[1] = count, length


@loop
def multiply_rows(rows: Record, height: int, by_column: Record, out: Array) -> None:
    """Add to `out`, (rows, width), each row's products with the rows of a transposed matrix."""
    for row in range(height):
        first = row * by_column.width
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            column, value = rows.indices[entry], rows.data[entry]
            for other in range(by_column.indptr[column], by_column.indptr[column + 1]):
                out[first + by_column.indices[other]] += value * by_column.data[other]
