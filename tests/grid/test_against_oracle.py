"""With pruning off, the compiled steps are the paper's updates."""

from dataclasses import replace
from itertools import islice

import numpy as np
import oracle
import pytest
from generated import corpus_of, dense_pi, random_counts, random_grid

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.counts import Rounding
from ccgtool.grid.em import Step
from ccgtool.grid.exact import exact_steps
from ccgtool.grid.inference import Plan
from ccgtool.grid.train import EXACT_STEPS
from ccgtool.grid.windows import cell_usage
from ccgtool.tasks.fit import fit

BETA = 0.1
pytestmark = pytest.mark.parametrize(
    "torus",
    [
        Torus((9,), (3,)),
        Torus((6, 7), (2, 3)),
        Torus((41, 23), (5, 3)),
        Torus((4, 4, 5), (2, 2, 3)),
        Torus((3, 3), (1, 1)),
        Torus((4, 8), (4, 8)),
    ],
    ids=str,
)


def begin(torus, alpha=1.0):
    rng = np.random.default_rng(0)
    counts, grid = random_counts(rng), random_grid(rng, torus, alpha=alpha)
    return counts, grid, dense_pi(grid, torus), np.full((len(counts), *torus.grid), 1 / torus.size)


def one_step(counts, grid, torus, kind, steps):
    unrounded = Rounding.of(np.zeros(counts.shape[1]), torus.size)
    outcome = Step(grid, torus, kind, Plan(steps, wants_ratios=True), unrounded)(Rows.of(counts))
    return outcome, dense_pi(Grid.of(outcome.counts.rows, np.full(counts.shape[1], BETA)), torus)


@pytest.mark.parametrize("alpha", [1.0, 1.5])
def test_componential_step(torus, alpha):
    counts, grid, pi, theta = begin(torus, alpha)
    for _ in range(4):
        theta = oracle.ccg_theta(counts, theta, pi, torus.window, alpha)
    outcome, new_pi = one_step(counts, grid, torus, "ccg", 4)
    np.testing.assert_allclose(outcome.theta.dense().reshape(theta.shape), theta, rtol=1e-4)
    np.testing.assert_allclose(
        new_pi, oracle.ccg_pi(counts, theta, pi, torus.window, BETA), rtol=1e-4
    )
    assert outcome.log_likelihood == pytest.approx(
        oracle.ccg_objective(counts, theta, pi, torus.window, 0), rel=1e-5
    )
    usage = cell_usage(outcome.theta, torus).reshape(theta.shape)
    np.testing.assert_allclose(usage, oracle.cell_usage(theta, torus.window), rtol=1e-4)


def test_plain_step(torus):
    counts, grid, pi, _ = begin(torus)
    posterior, likelihood = oracle.cg_posterior(counts, pi, torus.window)
    outcome, new_pi = one_step(counts, grid, torus, "cg", 1)
    np.testing.assert_allclose(outcome.theta.dense().reshape(posterior.shape), posterior, atol=1e-4)
    np.testing.assert_allclose(
        new_pi, oracle.cg_pi(counts, posterior, pi, torus.window, BETA), rtol=1e-3
    )
    assert outcome.log_likelihood == pytest.approx(likelihood, rel=1e-5)


@pytest.mark.parametrize(("kind", "alpha"), [("ccg", 1.0), ("ccg", 1.2), ("cg", 1.0)])
def test_exact_em_never_lowers_its_objective(torus, kind, alpha):
    counts, grid, pi, theta = begin(torus, alpha)
    trace = [step[2] for step in islice(exact_steps(Rows.of(counts), grid, torus, kind, BETA), 40)]
    assert np.diff(trace).min() > -1e-6 * abs(trace[-1])  # What float32 can tell apart.
    assert trace[-1] > trace[0]
    if kind == "ccg":
        theta = oracle.ccg_theta(counts, theta, pi, torus.window, alpha)
        first = oracle.ccg_objective(counts, theta, pi, torus.window, BETA)
        assert trace[0] == pytest.approx(first + (alpha - 1) * np.log(theta).sum(), rel=1e-5)


def test_an_exact_fit_is_the_oracles_batch_em(torus):
    counts, grid, pi, theta = begin(torus)
    start = replace(fit(corpus_of(counts), grid=torus.grid, window=torus.window), grids=(grid,))
    for _ in range(EXACT_STEPS):
        theta = oracle.ccg_theta(counts, theta, pi, torus.window)
        pi = oracle.ccg_pi(counts, theta, pi, torus.window, BETA)
    exact = fit(corpus_of(counts), exact=True, beta=BETA, init=start)
    assert exact.weighting == "raw"
    np.testing.assert_allclose(exact.pi, pi, rtol=2e-2)
