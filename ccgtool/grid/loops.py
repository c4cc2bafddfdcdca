"""Every compiled loop. Call them through compiled.run_loop.

Arrays are bare pointers here, and a loop neither allocates nor raises: callers pass the room for
results and for scratch work. A scratch row is dense, n_strips long, and all zero between uses.
Equation numbers are the paper's.
"""

from math import exp, log, sqrt
from typing import Any

from numba import float32, njit

from ccgtool.grid.lanes import (
    above,
    advance,
    compact,
    fill,
    larger,
    largest,
    load,
    prefetch,
    smaller,
    store,
    total,
    where_above,
)
from ccgtool.grid.strips import AHEAD, LANES, UNROLL

loop = njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
Array = Record = Any
ZERO, ONE, TINY = float32(0), float32(1), float32(1e-30)


# Small steps on one row.


@loop
def _add_stencil(dense: Array, stencil: Record, source: int, amount: float) -> None:
    scale = fill(amount)
    for at in range(source * stencil.depth, (source + 1) * stencil.depth):
        place = stencil.places[at]
        store(dense, place, load(dense, place) + scale * load(stencil.patterns, stencil.masks[at]))


@loop
def _add_row(dense: Array, strips: Record, row: int, amount: float) -> None:
    scale = fill(amount)
    for first in range(strips.starts[row], strips.stops[row], UNROLL):
        prefetch(strips.values, first + 24)
        prefetch(strips.values, first + 26)
        for offset in range(UNROLL):
            place = strips.places[first + offset]
            store(dense, place, load(dense, place) + scale * load(strips.values, first + offset))


@loop
def _prefetch_row(strips: Record, row: int) -> None:
    for offset in range(0, 24, 2):
        prefetch(strips.values, strips.starts[row] + offset)


@loop
def _emit(out: Record, end: int, strip: int, value: Any) -> int:
    """Append the positive lanes of one strip to sparse rows."""
    return end + compact(advance(out.indices, end), advance(out.data, end), strip * LANES, value)


@loop
def _flush(out: Record, row: int, dense: Array, word: int, rounding: Record, totals: Array) -> None:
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
        end = _emit(out, end, strip, kept)
        store(dense, strip, fill(ZERO))
    out.indptr[row + 1] = end


@loop
def _scatter(dense: Array, rows: Record, row: int) -> None:
    for entry in range(rows.indptr[row], rows.indptr[row + 1]):
        dense[rows.indices[entry]] += rows.data[entry]


@loop
def _zero_up_to(value: Any, floor: float) -> Any:
    return where_above(value, fill(floor), value)


# Moving sparse rows about.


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
                _add_stencil(dense, stencil, source, rows.data[entry] * scales.sources[source])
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
            _add_stencil(dense, stencil, rows.indices[entry], rows.data[entry])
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
            _add_stencil(dense, stencil, source, rows.data[entry] * scales[source])
        _flush(out, row - start, dense, row, rounding, totals)


@loop
def add_rows(
    left: Record, start: int, stop: int, right: Record, rounding: Record, dense: Array,
    totals: Array, out: Record,
) -> None:  # fmt: skip
    for row in range(start, stop):
        _scatter(dense, left, row)
        _scatter(dense, right, row)
        _flush(out, row - start, dense, row, rounding, totals)


# Inference. h_l(w) = background[w] * level[l] * (1 + lift[w, l]), and only `lift` is a matrix.
# Steps work on phi = θ * level, so that p(w) = background[w] * Σ_l phi[l] * (1 + lift[w, l]).


@loop
def _ratios(
    counts: Array, n_words: int, table: Array, width: int, level: Array, work: Record
) -> float:  # fmt: skip
    """Set work.phi from work.theta, and work.ratios to count / (p(w) / background). Returns their sum.

    Word j's lifts are the `width` strips of `table` from work.firsts[j].
    """
    mass = fill(ZERO)
    for slot in range(width):
        store(work.phi, slot, load(work.theta, slot) * load(level, slot))
        mass += load(work.phi, slot)
    base, shared = total(mass), ZERO
    for word in range(n_words):
        first = work.firsts[word]
        a = b = c = d = fill(ZERO)
        for slot in range(0, width, UNROLL):
            a += load(table, first + slot) * load(work.phi, slot)
            b += load(table, first + slot + 1) * load(work.phi, slot + 1)
            c += load(table, first + slot + 2) * load(work.phi, slot + 2)
            d += load(table, first + slot + 3) * load(work.phi, slot + 3)
        work.ratios[word] = total((a + b) + (c + d))
    for word in range(n_words):
        work.ratios[word] = counts[word] / (base + work.ratios[word])
        shared += work.ratios[word]
    return shared


@loop
def _step(
    counts: Array, n_words: int, table: Array, width: int, level: Array, alpha: Array,
    hasty: bool, work: Record,
) -> None:  # fmt: skip
    """Eq. 10, then Eq. 5: work.theta becomes the document's expected counts, plus alpha.

    A hasty step applies each position's growth twice, which goes about as far as two steps.
    """
    shared, mass, length = _ratios(counts, n_words, table, width, level, work), fill(ZERO), ZERO
    for slot in range(width if hasty else 0):
        mass += load(work.theta, slot)
    for word in range(n_words if hasty else 0):
        length += counts[word]
    for slot in range(0, width, UNROLL):
        a = b = c = d = fill(shared)
        for word in range(n_words):
            ratio, at = fill(work.ratios[word]), work.firsts[word] + slot
            a += ratio * load(table, at)
            b += ratio * load(table, at + 1)
            c += ratio * load(table, at + 2)
            d += ratio * load(table, at + 3)
        store(work.theta, slot, a)
        store(work.theta, slot + 1, b)
        store(work.theta, slot + 2, c)
        store(work.theta, slot + 3, d)
    for slot in range(width):
        expected = load(work.phi, slot) * load(work.theta, slot)
        if hasty:
            expected = expected * (
                load(work.theta, slot) * load(level, slot) * fill(total(mass) / length)
            )
        store(work.theta, slot, _zero_up_to(expected + load(alpha, slot), TINY))


@loop
def _screen(words: Array, counts: Array, n_words: int, index: Record, work: Record) -> None:
    """Score the strips by inference in which each counts as one position: an eighth of the work."""
    width = index.width // LANES
    for word in range(n_words):
        work.firsts[word] = index.rows[words[word]] * width
        for slot in range(0, width, 2):
            prefetch(index.means, work.firsts[word] + slot)
    for slot in range(width):
        store(work.theta, slot, fill(ONE))
    _step(counts, n_words, index.means, width, index.level, work.zeros, False, work)
    for slot in range(width):
        store(work.scores, slot, load(work.theta, slot))


@loop
def _choose_strips(n_strips: int, keep: int, work: Record) -> None:
    """List in work.chosen, in order, the `keep` strips with the largest work.scores."""
    if keep == n_strips:
        for strip in range(n_strips):
            work.chosen[strip] = strip
        return
    high = TINY
    for strip in range(n_strips):
        high = max(high, work.scores[strip])
    low, certain = high * float32(1e-12), 0
    for _ in range(16):
        middle, count = sqrt(low) * sqrt(high), 0
        for strip in range(n_strips):
            count += work.scores[strip] > middle
        if count > keep:
            low = middle
        else:
            high, certain = middle, count
            if count == keep:
                break
    spare, end = keep - certain, 0
    for strip in range(n_strips):
        score = work.scores[strip]
        is_certain = score > high
        is_spare = (not is_certain) & (spare > 0) & (score > low)
        work.chosen[end] = strip
        end += is_certain | is_spare
        spare -= is_spare
    for slot in range(end, keep):
        work.chosen[slot] = n_strips - 1


@loop
def _pack(words: Array, n_words: int, windows: Record, keep: int, work: Record) -> None:
    """Copy the chosen strips of the words' lifts, and of level and alpha, side by side."""
    lift, index = windows.lift, windows.index
    # Finding all addresses before any copying lets the cache misses overlap.
    for word in range(n_words):
        first, at = lift.starts[words[word]], index.rows[words[word]] * index.width
        work.firsts[word] = word * keep
        for slot in range(keep):
            work.sources[word * keep + slot] = first + index.slots[at + work.chosen[slot]]
    for at in range(n_words * keep):
        prefetch(lift.values, work.sources[at + AHEAD])
        store(work.packed, at, load(lift.values, work.sources[at]))
    for slot in range(keep):
        store(work.level, slot, load(windows.level, work.chosen[slot]))
        store(work.alpha, slot, load(windows.alpha, work.chosen[slot]))


@loop
def _choose_from_dense(n_strips: int, keep: int, work: Record) -> None:
    """Choose the heaviest strips of work.dense and move them to work.theta."""
    for strip in range(n_strips):
        work.scores[strip] = total(load(work.dense, strip))
    _choose_strips(n_strips, keep, work)
    for slot in range(keep):
        store(work.theta, slot, load(work.dense, work.chosen[slot]))
    for strip in range(n_strips):
        store(work.dense, strip, fill(ZERO))


@loop
def _emit_theta(keep: int, quantum: float, work: Record, out: Record, row: int) -> None:
    """Round work.theta as counts are rounded, always keeping its peak; append it, summing to 1."""
    peaks, before, mass, end = fill(ZERO), fill(ZERO), fill(ZERO), out.indptr[row]
    for slot in range(keep):
        peaks = larger(peaks, load(work.theta, slot))
        before += load(work.theta, slot)
    least, highest_bar = fill(total(before) * quantum), fill(largest(peaks) * float32(0.999))
    for slot in range(keep):
        value, bar = load(work.theta, slot), load(work.bars, work.chosen[slot]) * least
        bar = smaller(bar, highest_bar)
        store(work.theta, slot, where_above(value, bar, larger(value, least)))
        mass += load(work.theta, slot)
    for slot in range(keep):
        store(work.theta, slot, load(work.theta, slot) / fill(total(mass)))
        end = _emit(out, end, work.chosen[slot], load(work.theta, slot))
    out.indptr[row + 1] = end


@loop
def infer_proportions(
    documents: Record, count: int, windows: Record, plan: Record, start: Record, work: Record,
    theta: Record, ratios: Array,
) -> None:  # fmt: skip
    """The componential E-step. θ begins at `start`, or else at windows.start."""
    n_strips = windows.n_strips
    for row in range(count):
        first, n_words = documents.indptr[row], documents.indptr[row + 1] - documents.indptr[row]
        if n_words == 0:
            theta.indptr[row + 1] = theta.indptr[row]
            continue
        words, counts = advance(documents.indices, first), advance(documents.data, first)
        keep = min(max(plan.keep, plan.allowance // n_words // UNROLL * UNROLL), n_strips)
        if start.width:
            _scatter(work.dense, start, row)
            _choose_from_dense(n_strips, keep, work)
        else:
            if keep < n_strips:
                _screen(words, counts, n_words, windows.index, work)
            _choose_strips(n_strips, keep, work)
            for slot in range(keep):
                store(work.theta, slot, load(windows.start, work.chosen[slot]))
        _pack(words, n_words, windows, keep, work)
        for step in range(plan.steps):
            hasty = step < plan.hasty_steps
            _step(counts, n_words, work.packed, keep, work.level, work.alpha, hasty, work)
        _emit_theta(keep, plan.quantum, work, theta, row)
        if plan.wants_ratios:
            _ratios(counts, n_words, work.packed, keep, work.level, work)
            for word in range(n_words):
                ratios[first + word] = work.ratios[word]


@loop
def infer_position(
    documents: Record, count: int, log_windows: Record, plan: Record, work: Record,
    posterior: Record, evidence: Array,
) -> None:  # fmt: skip
    """The plain counting grid's E-step, with logarithms in log_windows' level and lift.

    A document counts for at most plan.most_words words. `evidence` gets the log of its likelihood
    summed over positions, without the backgrounds, scaled back to its true length.
    """
    n_strips = log_windows.n_strips
    for row in range(count):
        length, last = ZERO, documents.indptr[row + 1] - 1
        for entry in range(documents.indptr[row], last + 1):
            _prefetch_row(log_windows.lift, documents.indices[min(entry + 1, last)])
            _add_row(work.dense, log_windows.lift, documents.indices[entry], documents.data[entry])
            length += documents.data[entry]
        if length == 0:
            posterior.indptr[row + 1], evidence[row] = posterior.indptr[row], 0
            continue
        for strip in range(n_strips):
            score = load(work.dense, strip) + fill(length) * load(log_windows.level, strip)
            store(work.dense, strip, score)
        best, mass = work.dense[0], 0.0
        for position in range(posterior.width):
            best = max(best, work.dense[position])
        cooling, cutoff = (
            float32(min(1.0, plan.most_words / length)),
            log(max(plan.quantum / 1e3, 1e-30)),
        )
        for position in range(n_strips * LANES):
            gap = cooling * (work.dense[position] - best)
            work.dense[position] = exp(gap) if position < posterior.width and gap > cutoff else ZERO
            mass += work.dense[position]
        evidence[row] = best + log(mass / posterior.width) / cooling
        _choose_from_dense(n_strips, plan.keep, work)
        _emit_theta(plan.keep, plan.quantum, work, posterior, row)


# Learning.


@loop
def _share_among_cells(word: int, lift: Record, stencil: Record, gain: Array, dense: Array) -> None:
    """The plain grid's extra step: divide counts by window by 1 + lift, then spread them to cells."""
    _add_row(dense, lift, word, ONE)
    for strip in range(stencil.n_strips):
        store(gain, strip, load(gain, strip) / (load(dense, strip) + fill(ONE)))
        store(dense, strip, fill(ZERO))
    for strip in range(stencil.n_strips):
        if above(load(gain, strip), fill(ZERO)):
            for position in range(strip * LANES, (strip + 1) * LANES):
                if gain[position] > 0:
                    _add_stencil(dense, stencil, position, gain[position])
    for strip in range(stencil.n_strips):
        store(gain, strip, load(dense, strip))
        store(dense, strip, fill(ZERO))


@loop
def update_counts(
    old: Record, start: int, stop: int, step: Record, dense: Array, totals: Array,
    out: Record,
) -> None:  # fmt: skip
    """The M-step (Eq. 8 and 6) for a run of words, blended into their old counts.

    A word's expected count in a cell is π times the sum, over the documents that use the word, of
    count / p(word) times the document's usage of the cell.
    """
    n_strips = step.stencil.n_strips
    gain = advance(dense, n_strips * LANES)
    for word in range(start, stop):
        end, first, last = (
            out.indptr[word - start],
            step.uses.indptr[word],
            step.uses.indptr[word + 1] - 1,
        )
        if first > last:
            for entry in range(old.indptr[word], old.indptr[word + (step.retained[word] > 0)]):
                out.indices[end], out.data[end] = old.indices[entry], old.data[entry]
                totals[old.indices[entry]] += old.data[entry]
                end += 1
            out.indptr[word - start + 1] = end
            continue
        for entry in range(first, last + 1):
            _prefetch_row(step.usage, step.uses.indices[min(entry + 1, last)])
            _add_row(gain, step.usage, step.uses.indices[entry], step.uses.data[entry])
        if step.by_window:
            _share_among_cells(word, step.lift, step.stencil, gain, dense)
        _scatter(dense, old, word)
        per_background, expected = fill(ONE / step.background[word]), fill(ZERO)
        for strip in range(n_strips):
            pi = load(dense, strip) * per_background * load(step.per_count, strip)
            store(gain, strip, load(gain, strip) * (pi + load(step.per_total, strip)))
            expected += load(gain, strip)
        # Scaling to the word's known total makes up for what inference left out as too faint.
        fresh, retained = (
            fill(step.fresh[word] / max(total(expected), TINY)),
            fill(step.retained[word]),
        )
        for strip in range(n_strips):
            store(dense, strip, retained * load(dense, strip) + fresh * load(gain, strip))
            store(gain, strip, fill(ZERO))
        _flush(out, word - start, dense, word, step.rounding, totals)
