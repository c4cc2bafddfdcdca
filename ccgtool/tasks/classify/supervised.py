"""Learning from labelled rows alone, with every setting chosen on those rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccgtool.machine import require_memory
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.labels import enough_held_out
from ccgtool.tasks.classify.svm import KernelMachine, LinearMachine
from ccgtool.tasks.classify.views import Encoder, View, encoded, encoders_of, has_words
from ccgtool.tasks.features import Matrix, products

_STEP = 4.0  # The factor between the strengths tried.
_MOST_STEPS = 6
_MOST_TUNED_ON = 16_000


@dataclass(frozen=True, eq=False)
class Svm:
    encoders: list[Encoder]
    machine: LinearMachine | KernelMachine
    calibration: Calibration
    strengths: np.ndarray
    trained_on: list[Matrix] | None  # Kept only if some input is a kernel.

    @classmethod
    def train(
        cls,
        views: Sequence[View],
        rows: np.ndarray,
        codes: np.ndarray,
        n_classes: int,
        random: np.random.Generator,
    ) -> Svm:
        """`codes` are the classes of `rows`."""
        encoders = encoders_of(views, rows, random)
        inputs = encoded(encoders, views, rows)
        trained_on = inputs if any(view.is_kernel for view in views) else None
        if trained_on is not None:
            needed = (8 * len(views) + 16) * len(rows) ** 2
            remedy = "Give 'ccg classify' the embedding or corpus instead, which needs far less."
            require_memory(needed, f"Learning from a kernel of {len(rows):,} documents", remedy)
            inputs = _as_kernels(encoders, inputs, trained_on)
        learner = LinearMachine if trained_on is None else KernelMachine
        strengths, calibration = _tune(
            learner, inputs, _first_strengths(views), codes, n_classes, random
        )
        machine = learner.fit(inputs, strengths, codes, n_classes)
        return cls(encoders, machine, calibration, strengths, trained_on)

    def probabilities(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        """(rows, classes). Each row's depend on that document alone."""
        inputs = encoded(self.encoders, views, rows)
        if self.trained_on is not None:
            inputs = _as_kernels(self.encoders, inputs, self.trained_on)
        return self.calibration.probabilities(self.machine.scores(inputs))


def _first_strengths(views: Sequence[View]) -> np.ndarray:
    """Where the search starts: words at 1/2, and the rest share 1/4 beside words or else 1."""
    of_words = np.array([has_words([view]) for view in views])
    rest = (0.25 if of_words.any() else 1) / max(1, np.count_nonzero(~of_words))
    return np.where(of_words, 0.5, rest)


def _as_kernels(
    encoders: Sequence[Encoder], inputs: Sequence[Matrix], trained_on: Sequence[Matrix]
) -> list[np.ndarray]:
    return [
        products(matrix, training) if encoder.columns is None else matrix
        for encoder, matrix, training in zip(encoders, inputs, trained_on, strict=True)
    ]


class _Trial(NamedTuple):
    errors: np.ndarray  # One for each validated document.
    calibration: Calibration

    def beats(self, other: _Trial) -> bool:
        """By more than chance would, so that a handful of labels cannot mislead the search."""
        gains = other.errors - self.errors
        return bool(gains.mean() > 1e-4 + 0.5 * gains.std() / len(gains) ** 0.5)


def _tune(
    learner: type[LinearMachine] | type[KernelMachine],
    inputs: Sequence[Matrix],
    start: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, Calibration]:
    """The strength of each input and the calibration, by validation within the training rows."""
    used = np.sort(random.permutation(len(codes))[:_MOST_TUNED_ON])
    masks = enough_held_out(codes[used], random)
    if not masks:
        return start, Calibration()

    def cut(rows: np.ndarray, training: np.ndarray) -> list[Matrix]:
        at = np.ix_(rows, training) if learner is KernelMachine else rows
        return [matrix[at] for matrix in inputs]

    splits = [(used[~mask], used[mask]) for mask in masks]
    cuts = [(cut(fit, fit), codes[fit], cut(check, fit)) for fit, check in splits]
    truth = np.concatenate([codes[check] for _, check in splits])

    def trial(strengths: np.ndarray) -> _Trial:
        scores = np.vstack(
            [
                learner.fit(training, strengths, known, n_classes).scores(checked)
                for training, known, checked in cuts
            ]
        )
        calibration = Calibration.of(scores, truth)
        return _Trial(calibration.errors(scores, truth), calibration)

    return _climb(trial, start)


def _climb(
    trial: Callable[[np.ndarray], _Trial], strengths: np.ndarray
) -> tuple[np.ndarray, Calibration]:
    """Weaken, or else strengthen, one input after another for as long as that helps."""
    best = trial(strengths)
    for is_moved in np.eye(len(strengths)):
        for factor in (1 / _STEP, _STEP):
            before = best
            for _ in range(_MOST_STEPS):
                moved = strengths * factor**is_moved
                if not (tried := trial(moved)).beats(best):
                    break
                strengths, best = moved, tried
            if best is not before:
                break
    return strengths, best.calibration
