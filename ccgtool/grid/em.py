"""One step of EM, on a batch or as a sweep of a whole corpus. Every fit is built from these."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, starmap
from typing import Any, Protocol

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.batches import tally, transpose
from ccgtool.grid.counts import Counts, Rounding, added, counts_by_loop
from ccgtool.grid.inference import Plan, place
from ccgtool.grid.strips import Stencil, Strips, padded
from ccgtool.grid.windows import Windows, cells_stencil, identity_stencil, spread
from ccgtool.loops import LANES

Chunks = Iterable[tuple[int, Rows]]  # Runs of documents, each after a number of its own.
# From the words' totals in the batch to two factors: counts = retained × old + fresh × expected.
Blend = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def expected_only(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros_like(totals), np.ones_like(totals)


@dataclass(frozen=True, eq=False)
class Outcome:
    counts: Counts
    theta: Rows
    log_likelihood: float  # Of the batch, under the grid as it was before the step.
    word_totals: np.ndarray


@dataclass(frozen=True, eq=False)
class _Update:
    uses: Rows
    usage: Strips
    by_window: bool
    lift: Strips
    stencil: Stencil
    background: np.ndarray
    per_count: np.ndarray
    per_total: np.ndarray
    retained: np.ndarray
    fresh: np.ndarray
    rounding: Rounding


@dataclass(frozen=True, eq=False)
class Step:
    grid: Grid
    torus: Torus
    kind: str
    plan: Plan
    rounding: Rounding
    boost: np.ndarray | float = 1.0  # See Windows.of.
    faint: float = 0.0

    def __call__(
        self, batch: Rows, blend: Blend = expected_only, theta: Rows | None = None
    ) -> Outcome:
        """Infer θ (Eq. 10 and 5), from `theta` if given; then the expected counts (Eq. 8 and 6)."""
        grid, torus = self.grid, self.torus
        frequencies, word_totals = tally(batch)
        windows = Windows.of(grid, torus, frequencies > 0, self.boost, self.faint)
        placement = place(batch, windows, self.kind, self.plan, theta)
        stencil = cells_stencil(torus)
        shares = np.full(len(batch), 1 / torus.area)
        if self.kind == "cg":
            per_level = 1 / windows.level[: torus.size]
            usage = spread(placement.theta, identity_stencil(torus.size), shares, per_level)
        else:
            usage = spread(placement.theta, stencil, shares)
        retained, fresh = blend(word_totals)
        update = _Update(
            uses=transpose(batch.with_data(placement.ratios), frequencies),
            usage=usage,
            by_window=self.kind == "cg",
            lift=windows.lift,
            stencil=stencil,
            background=grid.background,
            per_count=padded(self.boost / grid.totals, torus.size),
            per_total=padded(1 / grid.totals, torus.size),
            retained=retained.astype(np.float32),
            fresh=(fresh * word_totals).astype(np.float32),
            rounding=self.rounding,
        )
        strips = usage.stops - usage.starts
        old = grid.counts.lengths
        reach = LANES * strips.max(initial=0) * (torus.area if self.kind == "cg" else 1)
        effort = frequencies * (int(strips.sum()) // len(batch) + 10) + 3 * old
        effort += (frequencies > 0) * (6 * stencil.n_strips)
        counts = counts_by_loop(
            "update_counts", grid.counts, (update,), torus.size, old + reach * frequencies, effort
        )
        log_likelihood = (
            placement.evidence.sum(dtype=np.float64) + (word_totals * np.log(grid.background)).sum()
        )
        return Outcome(counts, placement.theta, float(log_likelihood), word_totals)


class Sweepable(Protocol):
    """A corpus as weighted counts."""

    n_documents: int
    n_entries: int
    sample: Rows  # Documents drawn from the whole corpus; all of them if it is one file.
    frequencies: np.ndarray  # (words,): how many documents use each
    mass: np.ndarray  # (words,): the weighted totals
    raw_mass: np.ndarray  # (words,): the totals without damping

    def map_runs(self, function: Callable[[Chunks], Any]) -> Iterable[Any]:
        """`function` of each run of chunks, in order, maybe on other machines."""


def _shifted(rounding: Rounding, by: int) -> Rounding:
    """Rounding that favours other cells, so that its errors cancel instead of adding up."""
    return replace(rounding, phase=rounding.phase + by)


_Part = tuple[Counts, float, int]  # With its log-likelihood, and the number of its first chunk.


def _sum_of(rounding: Rounding, parts: Iterable[_Part]) -> _Part:
    def plus(left: _Part, right: _Part) -> _Part:
        counts = added(left[0].rows, right[0].rows, _shifted(rounding, 89 * right[2] + 1))
        return counts, left[1] + right[1], left[2]

    return reduce(plus, parts)


def _expected_in(step: Step, chunks: Chunks) -> _Part:
    def of_chunk(number: int, rows: Rows) -> _Part:
        outcome = replace(step, rounding=_shifted(step.rounding, 97 * number))(rows)
        return outcome.counts, outcome.log_likelihood, number

    return _sum_of(step.rounding, starmap(of_chunk, chunks))


def sweep(step: Step, source: Sweepable, base: Rows | None = None) -> tuple[Counts, float]:
    """`base` plus the corpus's expected counts, and its log-likelihood for each token.

    The grid stays fixed on the way, so a corpus sorted by topic or date does no harm.
    """
    parts = source.map_runs(partial(_expected_in, step))
    earlier = [] if base is None else [(Counts.of(base), 0.0, 0)]
    counts, log_likelihood, _ = _sum_of(step.rounding, chain(earlier, parts))
    return counts, log_likelihood / source.mass.sum()
