"""Learning the Dirichlet prior α on θ."""

from dataclasses import replace

import numpy as np

from ccgtool.data.model import Grid
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.inference import Plan, infer_proportions
from ccgtool.grid.windows import Windows

_CONVERGED = Plan(steps=24, hasty_steps=22, keep=32, quantum=1e-3)
_ROUNDS = 20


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
    for _ in range(_ROUNDS):
        gains = chance * (
            digamma(alpha[theta.indices] + expected / chance) - digamma(alpha)[theta.indices]
        )
        overall = (digamma(lengths + alpha.sum()) - digamma(alpha.sum())).sum()
        alpha = np.maximum(alpha * np.bincount(theta.indices, gains, len(alpha)) / overall, 1e-7)
    return alpha.astype(np.float32)
