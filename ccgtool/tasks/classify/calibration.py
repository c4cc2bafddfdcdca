"""Turning scores into probabilities that mean what they say."""

from typing import NamedTuple

import numpy as np

_SHARPNESSES = 0.02, 50
_UNVALIDATED = 1.0  # A modest guess for when no labelled document can be held out.


class Calibration(NamedTuple):
    """A softmax over scores times `sharpness`."""

    sharpness: float = _UNVALIDATED

    @classmethod
    def of(cls, scores: np.ndarray, codes: np.ndarray) -> "Calibration":
        """From the scores of held-out documents, and their true classes.

        As in Platt's method, one imagined mistake keeps a few right answers from giving certainty.
        """
        if not len(codes):
            return cls()
        rivals = scores.copy()
        rivals[np.arange(len(codes)), codes] = -np.inf
        runners_up, doubt = rivals.argmax(axis=1), 1 / (len(codes) + 2)

        def loss(sharpness: float) -> float:
            logs, rows = cls(sharpness).log_probabilities(scores), np.arange(len(codes))
            mixed = (1 - doubt) * logs[rows, codes] + doubt * logs[rows, runners_up]
            return -float(mixed.mean())

        from scipy.optimize import minimize_scalar

        best = minimize_scalar(
            lambda log: loss(np.exp(log)), bounds=np.log(_SHARPNESSES), options={"xatol": 0.05}
        )
        return cls(float(np.exp(best.x)))

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = self.sharpness * (scores - scores.max(axis=1, keepdims=True)).astype(np.float64)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probabilities(scores))

    def errors(self, scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Each document's mistake from 0 to 1, with near calls in between to steady the count."""
        sharper = Calibration(3 * self.sharpness)
        return 1 - sharper.probabilities(scores)[np.arange(len(codes)), codes]
