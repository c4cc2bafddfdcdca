"""The M-step."""

from ccgtool.loops import LANES
from ccgtool.loops.lanes import above, advance, fill, load, store, total
from ccgtool.loops.parts import (
    ONE,
    TINY,
    ZERO,
    Array,
    Record,
    add_row,
    add_stencil,
    flush,
    loop,
    prefetch_row,
    scatter,
)

_USES_AHEAD = 3  # So many documents before its turn, a document's usage is prefetched.


@loop
def _share_among_cells(word: int, lift: Record, stencil: Record, gain: Array, dense: Array) -> None:
    """The plain grid's extra step: divide each window's count by 1 + lift, and spread it."""
    add_row(dense, lift, word, ONE)
    for strip in range(stencil.n_strips):
        store(gain, strip, load(gain, strip) / (load(dense, strip) + fill(ONE)))
        store(dense, strip, fill(ZERO))
    for strip in range(stencil.n_strips):
        if above(load(gain, strip), fill(ZERO)):
            for position in range(strip * LANES, (strip + 1) * LANES):
                if gain[position] > 0:
                    add_stencil(dense, stencil, position, gain[position])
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
    final = step.uses.indptr[stop] - 1
    for word in range(start, stop):
        end = out.indptr[word - start]
        first = step.uses.indptr[word]
        last = step.uses.indptr[word + 1] - 1
        if first > last:
            for entry in range(old.indptr[word], old.indptr[word + (step.retained[word] > 0)]):
                out.indices[end], out.data[end] = old.indices[entry], old.data[entry]
                totals[old.indices[entry]] += old.data[entry]
                end += 1
            out.indptr[word - start + 1] = end
            continue
        for entry in range(first, last + 1):
            prefetch_row(step.usage, step.uses.indices[min(entry + _USES_AHEAD, final)])
            add_row(gain, step.usage, step.uses.indices[entry], step.uses.data[entry])
        if step.by_window:
            _share_among_cells(word, step.lift, step.stencil, gain, dense)
        scatter(dense, old, word)
        per_background, expected = fill(ONE / step.background[word]), fill(ZERO)
        for strip in range(n_strips):
            pi = load(dense, strip) * per_background * load(step.per_count, strip)
            store(gain, strip, load(gain, strip) * (pi + load(step.per_total, strip)))
            expected += load(gain, strip)
        # Scaling to the word's known total makes up for what inference left out as too faint.
        fresh = fill(step.fresh[word] / max(total(expected), TINY))
        retained = fill(step.retained[word])
        for strip in range(n_strips):
            store(dense, strip, retained * load(dense, strip) + fresh * load(gain, strip))
            store(gain, strip, fill(ZERO))
        flush(out, word - start, dense, word, step.rounding, totals)
