"""Turning scores into probabilities that mean what they say, and those into labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_UNVALIDATED = 0.15  # A sharpness that claims next to nothing, for when no label can be held out.
_DOUBT = 0.5  # The prior's pull toward no sharpness, in labels.
_MOST_SCORES = 200_000
LIKELY_ENOUGH = 0.42  # For one of several labels. F1 is highest at about half of itself.


class Calibration(NamedTuple):
    """For one label a row, a softmax over scores times `sharpness`.

    For several, each has a logistic function of its score and of the row's best.
    """

    is_multi: bool = False
    sharpness: float = _UNVALIDATED
    of_best: float = 0.0
    offset: float = 0.0

    @classmethod
    def of(cls, scores: np.ndarray, members: np.ndarray, is_multi: bool = False) -> Calibration:
        """From the scores of held-out documents, and their true classes."""
        if not scores.size:
            return cls(True, 2, -2, -0.2) if is_multi else cls()
        step = scores.size // _MOST_SCORES + 1
        scores, members = scores[::step].astype(np.float64), members[::step]
        return (
            cls(True, *_logistic(scores, members))
            if is_multi
            else cls(False, _sharpness(scores, members))
        )

    def probabilities(
        self, scores: np.ndarray, familiarity: np.ndarray | None = None
    ) -> np.ndarray:
        """(documents, classes). An unfamiliar document's lean toward knowing nothing."""
        best = scores.max(axis=1, keepdims=True)
        if self.is_multi:
            found = _sigmoid(self.sharpness * scores + self.of_best * best + self.offset)
        else:
            found = np.exp(self.sharpness * (scores - best))
            found /= found.sum(axis=1, keepdims=True)
        if familiarity is None:
            return found
        # Never quite zero, so that the order of the classes stays.
        known = familiarity.clip(min=1e-3)[:, None]
        return known * found + (1 - known) / max(scores.shape[1], 3 * self.is_multi)


def chosen_labels(probabilities: np.ndarray, is_multi: bool) -> np.ndarray:
    """(documents, classes): true for the likeliest, and of several for all that are likely."""
    is_best = probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])
    return is_best | (is_multi & (probabilities >= LIKELY_ENOUGH))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _sharpness(scores: np.ndarray, members: np.ndarray) -> float:
    """The likeliest. The prior keeps a few right answers from giving certainty."""
    from scipy.optimize import minimize_scalar

    unit = float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1
    behind = scores - scores.max(axis=1, keepdims=True)
    penalty = _DOUBT * 4 * unit - behind[members].sum()

    def surprise(exponent: float) -> float:
        sharpness = np.exp(exponent)
        return np.log(np.exp(sharpness * behind).sum(axis=1)).sum() + sharpness * penalty

    bounds = np.log([0.02, 200]) - np.log(unit)
    return float(np.exp(minimize_scalar(surprise, bounds=bounds, options={"xatol": 1e-3}).x))


def _logistic(scores: np.ndarray, members: np.ndarray) -> list[float]:
    """Newton's method, with a weak prior."""
    best = np.broadcast_to(scores.max(axis=1, keepdims=True), scores.shape)
    inputs = np.column_stack([scores.ravel(), best.ravel(), np.ones(scores.size)])
    weights = np.zeros(3)
    for _ in range(12):
        found = _sigmoid(inputs @ weights)
        slope = inputs.T @ (found - members.ravel()) + _DOUBT * weights
        curvature = (inputs.T * (found * (1 - found))) @ inputs + _DOUBT * np.eye(3)
        weights -= np.linalg.solve(curvature, slope)
    return [max(weights[0], 0.02), *weights[1:].tolist()]
