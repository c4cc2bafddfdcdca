"""Learning the Dirichlet prior α on θ."""

import numpy as np

from ccgtool.data.rows import Rows


def learned_alpha(alpha: np.ndarray, theta: Rows, lengths: np.ndarray) -> np.ndarray:
    """One step of Minka's fixed point, from θ's posterior means under `alpha`.

    `lengths` holds each document's total count. Minka, "Estimating a Dirichlet distribution".
    """
    from scipy.special import digamma

    alpha = alpha.astype(np.float64)
    own = alpha[theta.indices]
    expected = np.maximum(
        theta.data * (lengths + theta.sum_entries(own))[theta.entry_rows()] - own, 0
    )
    gained = np.bincount(
        theta.indices, digamma(expected + own) - digamma(alpha)[theta.indices], len(alpha)
    )
    overall = (digamma(lengths + alpha.sum()) - digamma(alpha.sum())).sum()
    return np.maximum(alpha * gained / overall, 1e-7).astype(np.float32)
