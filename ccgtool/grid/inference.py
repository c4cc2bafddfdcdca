"""The E-step, which serves fit, embed and score: where documents lie on a grid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows, offsets
from ccgtool.data.torus import Torus
from ccgtool.grid.strips import aligned, blank_rows, evenly_spread, filled, in_pieces
from ccgtool.grid.windows import Windows
from ccgtool.loops import AHEAD, LANES, UNROLL
from ccgtool.loops.compiled import run_loop

_ALPHA_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Plan:
    """How much inference to do. Screening picks the strips to keep; the steps run on those."""

    steps: int
    hasty_steps: int = 0  # So many of the first steps go twice as far.
    keep: int = 1 << 30  # Strips of LANES positions.
    allowance: int = 0  # A short document keeps more strips, up to this many for all its words.
    quantum: float = 0.0  # θ below this becomes this or zero, keeping its mean.
    wants_ratios: bool = False
    most_words: float = np.inf  # Tempers the plain grid: longer documents count as this long.

    def within(self, windows: Windows) -> Plan:
        keep = min(-(-self.keep // UNROLL) * UNROLL, windows.n_strips)
        return replace(self, keep=keep, most_words=float(self.most_words))


@dataclass(frozen=True, eq=False)
class Placement:
    theta: Rows  # (documents, positions); for the plain grid, the posterior
    ratios: np.ndarray  # For each count: count × background / p(word), or the count (plain grid).
    evidence: np.ndarray  # For each document: its log-likelihood less that of the backgrounds.

    @classmethod
    def stack(cls, parts: Sequence[Placement]) -> Placement:
        return cls(
            Rows.stack([part.theta for part in parts]),
            np.concatenate([part.ratios for part in parts]),
            np.concatenate([part.evidence for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class _Scratch:
    dense: np.ndarray
    zeros: np.ndarray
    theta: np.ndarray
    phi: np.ndarray
    level: np.ndarray
    alpha: np.ndarray
    scores: np.ndarray
    chosen: np.ndarray
    firsts: np.ndarray
    ratios: np.ndarray
    sources: np.ndarray
    packed: np.ndarray
    bars: np.ndarray

    @classmethod
    def of(cls, windows: Windows, plan: Plan, longest: int) -> _Scratch:
        room = max(plan.keep * longest, plan.allowance)
        rows = aligned(7 * windows.n_strips).reshape(7, -1)
        rows[:] = 0
        dense, zeros, theta, phi, level, alpha, scores = rows
        return cls(
            dense, zeros, theta, phi, level, alpha, scores,
            chosen=np.empty(windows.n_strips + 1, np.int32),
            firsts=np.empty(longest, np.int64),
            ratios=np.empty(longest, np.float32),
            sources=np.zeros(room + AHEAD, np.int64),
            packed=aligned(room),
            bars=evenly_spread(windows.n_strips),
        )  # fmt: skip


_FLAT = blank_rows(0, 0, 0)


def _effort(documents: Rows, windows: Windows, plan: Plan) -> np.ndarray:
    per_word = windows.n_strips // 2 + (plan.steps + 4) * plan.keep
    return offsets((documents.lengths + 10) * per_word + plan.allowance)


def infer_proportions(
    documents: Rows, windows: Windows, plan: Plan, start: Rows | None = None
) -> Placement:
    """θ of the componential grid, by steps of Eq. 10 and 5 from `start`, or from flat."""
    plan = plan.within(windows)

    def work(first: int, stop: int) -> Placement:
        part = documents.take(slice(first, stop))
        begin = _FLAT if start is None else start.take(slice(first, stop))
        scratch = _Scratch.of(windows, plan, part.lengths.max(initial=0))
        strips = np.clip(plan.allowance // np.maximum(part.lengths, 1), plan.keep, windows.n_strips)
        theta = blank_rows(len(part), strips.sum() * LANES, windows.size)
        ratios = np.empty(len(part.data) if plan.wants_ratios else 0, np.float32)
        run_loop("infer_proportions", part, len(part), windows, plan, begin, scratch, theta, ratios)
        if not plan.wants_ratios:
            return Placement(filled(theta), ratios[:0], ratios[:0])
        return Placement(
            filled(theta), ratios, part.sum_entries(part.data * np.log(part.data / ratios))
        )

    return Placement.stack(in_pieces(work, _effort(documents, windows, plan)))


def infer_position(documents: Rows, log_windows: Windows, plan: Plan) -> Placement:
    """The plain counting grid's posterior over positions, under a flat prior."""
    plan = plan.within(log_windows)

    def work(first: int, stop: int) -> Placement:
        part, scratch = documents.take(slice(first, stop)), _Scratch.of(log_windows, plan, 0)
        posterior = blank_rows(len(part), len(part) * plan.keep * LANES, log_windows.size)
        evidence = np.empty(len(part))
        run_loop("infer_position", part, len(part), log_windows, plan, scratch, posterior, evidence)
        return Placement(filled(posterior), part.data, evidence)

    return Placement.stack(in_pieces(work, _effort(documents, log_windows, plan)))


def place(
    documents: Rows, windows: Windows, kind: str, plan: Plan, start: Rows | None = None
) -> Placement:
    """The E-step of either model. The plain grid takes a given `start` as its posterior."""
    if kind == "ccg":
        return infer_proportions(documents, windows, plan, start)
    if start is None:
        return infer_position(documents, windows.logarithms, plan)
    return Placement(start, documents.data, np.zeros(len(documents)))


_CONVERGED = Plan(steps=24, hasty_steps=22, keep=32, quantum=1e-3)


def learned_alpha(documents: Rows, grid: Grid, torus: Torus) -> np.ndarray:
    """(positions,): α by Minka's fixed point on the documents' expected counts at each position.

    The counts are inferred without a prior. Counts that α had smoothed would ask for a larger α,
    and so on until every θ was flat. See Minka, "Estimating a Dirichlet distribution".
    """
    from scipy.special import digamma

    bare = Windows.of(
        replace(grid, alpha=np.zeros_like(grid.alpha)), torus, documents.column_lengths() > 0
    )
    theta, lengths = infer_proportions(documents, bare, _CONVERGED).theta, documents.row_sums()
    expected = (theta.data * lengths[theta.entry_rows()]).astype(np.float64)
    # An expected count of 0.1 is one word in a tenth of such documents, not a tenth in each.
    chance = -np.expm1(-expected)
    alpha = np.full(torus.size, 1 / torus.size)
    for _ in range(_ALPHA_ROUNDS):
        gains = chance * (
            digamma(alpha[theta.indices] + expected / chance) - digamma(alpha)[theta.indices]
        )
        overall = (digamma(lengths + alpha.sum()) - digamma(alpha.sum())).sum()
        alpha = np.maximum(alpha * np.bincount(theta.indices, gains, len(alpha)) / overall, 1e-7)
    return alpha.astype(np.float32)
