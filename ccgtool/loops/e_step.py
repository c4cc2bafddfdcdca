"""The E-step of both models.

h_l(w) = background[w] * level[l] * (1 + lift[w, l]), and only `lift` is a matrix. The steps work on
phi = θ * level, so that p(w) = background[w] * Σ_l phi[l] * (1 + lift[w, l]).
"""

from math import exp, log, sqrt
from typing import Any

from numba import float32

from ccgtool.loops import AHEAD, LANES, UNROLL
from ccgtool.loops.lanes import (
    advance,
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
from ccgtool.loops.parts import (
    ONE,
    TINY,
    ZERO,
    Array,
    Record,
    add_row,
    emit,
    loop,
    prefetch_row,
    scatter,
    zero_up_to,
)

_FEW = 2 * UNROLL  # Strips. So many stay in registers, and a large corpus is fitted with as many.
_SLOTS_IN_LINE = 32  # Of the processor's cache.
_SHORT_ROW = 8 * _SLOTS_IN_LINE  # Of a longer row of slots, most lines are never read.


@loop
def _four(table: Array, at: int) -> Any:
    return load(table, at), load(table, at + 1), load(table, at + 2), load(table, at + 3)


@loop
def _plus_products(sums: Any, left: Any, right: Any) -> Any:
    """Of three sets of four strips."""
    return (
        sums[0] + left[0] * right[0],
        sums[1] + left[1] * right[1],
        sums[2] + left[2] * right[2],
        sums[3] + left[3] * right[3],
    )


@loop
def _alike(value: float) -> Any:
    return fill(value), fill(value), fill(value), fill(value)


@loop
def _store_four(table: Array, at: int, strips: Any) -> None:
    for offset in range(UNROLL):
        store(table, at + offset, strips[offset])


@loop
def _ratios(
    counts: Array, n_words: int, table: Array, width: int, level: Array, work: Record
) -> float:  # fmt: skip
    """Set work.phi, and work.ratios to count * background / p(w). Returns the ratios' sum.

    Word j's lifts are the `width` strips of `table` from work.firsts[j].
    """
    mass = fill(ZERO)
    for slot in range(width):
        store(work.phi, slot, load(work.theta, slot) * load(level, slot))
        mass += load(work.phi, slot)
    base, shared = total(mass), ZERO
    head, tail = _four(work.phi, 0), _four(work.phi, UNROLL)
    for word in range(n_words):
        first = work.firsts[word]
        sums = _plus_products(_alike(ZERO), _four(table, first), head)
        if width >= _FEW:
            sums = _plus_products(sums, _four(table, first + UNROLL), tail)
        for slot in range(_FEW, width, UNROLL):
            sums = _plus_products(sums, _four(table, first + slot), _four(work.phi, slot))
        a, b, c, d = sums
        work.ratios[word] = counts[word] / (base + total((a + b) + (c + d)))
        shared += work.ratios[word]
    return shared


@loop
def _step(
    counts: Array, n_words: int, table: Array, width: int, level: Array, alpha: Array,
    hasty: bool, length: float, work: Record,
) -> None:  # fmt: skip
    """Eq. 10, then Eq. 5: work.theta becomes the document's expected counts, plus alpha.

    A hasty step applies each position's growth twice, which goes about as far as two steps.
    """
    shared, mass = _ratios(counts, n_words, table, width, level, work), fill(ZERO)
    for slot in range(width if hasty else 0):
        mass += load(work.theta, slot)
    for slot in range(0, width - UNROLL, _FEW):
        head = tail = _alike(shared)
        for word in range(n_words):
            ratio, at = _alike(work.ratios[word]), work.firsts[word] + slot
            head = _plus_products(head, ratio, _four(table, at))
            tail = _plus_products(tail, ratio, _four(table, at + UNROLL))
        _store_four(work.theta, slot, head)
        _store_four(work.theta, slot + UNROLL, tail)
    if width % _FEW:
        last = _alike(shared)
        for word in range(n_words):
            strips = _four(table, work.firsts[word] + width - UNROLL)
            last = _plus_products(last, _alike(work.ratios[word]), strips)
        _store_four(work.theta, width - UNROLL, last)
    for slot in range(width):
        expected = load(work.phi, slot) * load(work.theta, slot)
        if hasty:
            expected = expected * (
                load(work.theta, slot) * load(level, slot) * fill(total(mass) / length)
            )
        store(work.theta, slot, zero_up_to(expected + load(alpha, slot), TINY))


@loop
def _screen(words: Array, counts: Array, n_words: int, windows: Record, work: Record) -> None:
    """Score the strips by inference in which each counts as one position: an eighth of the work."""
    index = windows.index
    width = index.width // LANES
    for word in range(n_words):
        work.firsts[word] = index.rows[words[word]] * width
        for slot in range(0, width, 2):
            prefetch(index.means, (work.firsts[word] + slot) * LANES)
    for slot in range(width):
        store(work.theta, slot, fill(ONE))
    # What `_pack` will look up arrives while this step runs.
    for word in range(n_words):
        prefetch(windows.lift.starts, words[word])
        for slot in range(0, index.width * (index.width <= _SHORT_ROW), _SLOTS_IN_LINE):
            prefetch(index.slots, work.firsts[word] * LANES + slot)
    _step(counts, n_words, index.means, width, index.level, work.zeros, False, ONE, work)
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
        prefetch(lift.values, work.sources[at + AHEAD] * LANES)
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
        end = emit(out, end, work.chosen[slot], load(work.theta, slot))
    out.indptr[row + 1] = end


@loop
def infer_proportions(
    documents: Record, count: int, windows: Record, plan: Record, start: Record, work: Record,
    theta: Record, ratios: Array,
) -> None:  # fmt: skip
    """The componential E-step. θ begins at `start`, or else flat."""
    n_strips = windows.n_strips
    for row in range(count):
        first, n_words = documents.indptr[row], documents.indptr[row + 1] - documents.indptr[row]
        if n_words == 0:
            theta.indptr[row + 1] = theta.indptr[row]
            continue
        words, counts = advance(documents.indices, first), advance(documents.data, first)
        keep = min(max(plan.keep, plan.allowance // n_words // UNROLL * UNROLL), n_strips)
        if start.width:
            scatter(work.dense, start, row)
            _choose_from_dense(n_strips, keep, work)
        else:
            if keep < n_strips:
                _screen(words, counts, n_words, windows, work)
            _choose_strips(n_strips, keep, work)
            for slot in range(keep):
                store(work.theta, slot, fill(ONE))
        _pack(words, n_words, windows, keep, work)
        length = ZERO
        for word in range(n_words):
            length += counts[word]
        for step in range(plan.steps):
            hasty = step < plan.hasty_steps
            _step(counts, n_words, work.packed, keep, work.level, work.alpha, hasty, length, work)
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
            prefetch_row(log_windows.lift, documents.indices[min(entry + 1, last)])
            add_row(work.dense, log_windows.lift, documents.indices[entry], documents.data[entry])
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
