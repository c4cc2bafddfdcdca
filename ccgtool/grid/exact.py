"""The paper's batch EM as written: every count, every position, and θ carried from step to step."""

from collections.abc import Iterator

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.counts import Rounding
from ccgtool.grid.em import Step
from ccgtool.grid.inference import Plan


def _log_prior_of_pi(grid: Grid, beta: float) -> float:
    """β Σ log π, without making π dense."""
    counts, background = grid.counts, grid.background.astype(np.float64)
    flat = (
        counts.width * np.log(background).sum()
        - len(counts) * np.log(grid.totals, dtype=np.float64).sum()
    )
    return beta * float(flat + np.log1p(counts.data / background[counts.entry_rows()]).sum())


def exact_steps(
    counts: Rows, grid: Grid, torus: Torus, kind: str, beta: float
) -> Iterator[tuple[Grid, Rows, float]]:
    """Yields, without end: the new grid, the θ it was made from, and the objective at that θ
    and the grid before. For the plain counting grid, θ is the posterior.

    The objective is the log-likelihood + β Σ log π + Σ (α - 1) log θ.
    """
    plan, theta = Plan(steps=1, wants_ratios=True), None
    rounding = Rounding.of(np.zeros(counts.width), torus.size)
    while True:
        outcome = Step(grid, torus, kind, plan, rounding)(counts, theta=theta)
        objective = outcome.log_likelihood + _log_prior_of_pi(grid, beta)
        if kind == "ccg":
            theta = outcome.theta
            objective += float(
                (grid.alpha[theta.indices] * np.log(theta.data)).sum(dtype=np.float64)
            )
        grid = Grid.of(outcome.counts.rows, np.full(counts.width, beta), grid.alpha)
        yield grid, outcome.theta, objective
