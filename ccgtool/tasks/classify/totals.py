"""Each class's share of some documents, allowing for the classifier's mistakes.

Held-out labels show what the classifier says of each class, however those labels were spread
over the classes. The shares are the mixture of those answers that explains its mean answer here.
"""

from typing import NamedTuple

import numpy as np

from ccgtool.data.classifier import Mistakes

_NINETY = 1.645  # Standard errors on either side, for an interval of 90%.
_FEWEST = 2  # Held-out labels of a class, below which its share could be anything.
FIRMNESS = 2.5  # Votes are probabilities to this power: nearly a count, but steadier.
# How far a share may be from its votes, as a part of them. Few labels give a noisy correction, so
# the estimate takes it with caution; the interval allows for more.
LIKELY_SPREAD, POSSIBLE_SPREAD = 0.15, 0.5
# For each class, with answers of any kind: few labels never show every mistake.
IMAGINED_ROWS = 1.0
_ROUNDS = 3


class Share(NamedTuple):
    estimate: float
    low: float
    high: float


def votes(probabilities: np.ndarray, is_multi: bool) -> np.ndarray:
    firm = probabilities.astype(float) ** FIRMNESS
    against = (1 - probabilities.clip(max=1)) ** FIRMNESS if is_multi else 0
    return firm / (firm + against if is_multi else firm.sum(axis=1, keepdims=True))


def shares_of(
    said: np.ndarray,
    n_guessed: int,
    given: np.ndarray,
    n_given: int,
    mistakes: Mistakes,
    is_multi: bool,
) -> list[Share]:
    """`said` sums the `votes` of the guessed rows, and `given` counts the user's labels."""
    mean = said / max(n_guessed, 1)
    probabilities, members = votes(mistakes.probabilities, is_multi), mistakes.members
    if is_multi:
        sides = (
            ([share, 1 - share], np.column_stack([found, 1 - found]), np.column_stack([own, ~own]))
            for share, found, own in zip(mean, probabilities.T, members.T, strict=True)
        )
        three = np.array(
            [_unmixed(np.array(share), found, own, n_guessed)[0] for share, found, own in sides]
        )
    else:
        three = _unmixed(mean, probabilities, members, n_guessed)
    three = (three * n_guessed + given[:, None]) / max(n_guessed + n_given, 1)
    return [Share(*row) for row in three.tolist()]


def _unmixed(
    mean: np.ndarray, probabilities: np.ndarray, members: np.ndarray, count: int
) -> np.ndarray:
    """(classes, 3): estimates and bounds, from a normal prior and normal errors."""
    n_classes = len(mean)
    sizes = members.sum(axis=0)
    if not len(members) or not count:
        return np.column_stack([mean, np.zeros(n_classes), np.ones(n_classes)])
    # Without labels, a class is taken to be recognised as well as the others are.
    usual = probabilities[members].mean()
    imagined = np.where(np.eye(n_classes), usual, (1 - usual) / (n_classes - 1))
    answers = (members.T @ probabilities.astype(float) + 1e-3 * imagined) / (sizes[:, None] + 1e-3)
    residuals = probabilities - answers[members.argmax(axis=1)]

    def corrected(spread: float) -> tuple[np.ndarray, np.ndarray]:
        variances = spread**2 * (mean + 0.5 / n_classes) ** 2
        prior = np.diag(variances) - np.outer(variances, variances) / variances.sum()
        shares = mean
        for _ in range(_ROUNDS):
            # The mean answers are uncertain, the more so for a large class that has few labels.
            known = np.maximum(sizes, 1)
            doubts = (shares**2 / known + shares / count) / (known + IMAGINED_ROWS)
            noise = (residuals.T * (members @ doubts)) @ residuals
            noise += np.diag(IMAGINED_ROWS * (doubts + doubts.sum() / n_classes)) / 2
            gain = np.linalg.solve(answers.T @ prior @ answers + noise, answers.T @ prior).T
            shares = (mean + gain @ (mean - mean @ answers)).clip(min=0.1 * mean)
            shares /= shares.sum()
        return shares, np.sqrt((prior - gain @ answers.T @ prior).diagonal().clip(min=0))

    estimates = corrected(LIKELY_SPREAD)[0]
    middles, errors = corrected(POSSIBLE_SPREAD)
    errors = np.where(sizes < _FEWEST, 1, _NINETY * errors)
    bounds = np.minimum(estimates, middles - errors), np.maximum(estimates, middles + errors)
    return np.column_stack([estimates, *bounds]).clip(0, 1)
