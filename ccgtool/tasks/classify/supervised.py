"""Learning from labelled rows alone, with every setting chosen on those rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ccgtool.machine import require_memory
from ccgtool.similarity.features import Matrix, products, squared_lengths
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import enough_held_out
from ccgtool.tasks.classify.svm import LOSSES, KernelMachine, LinearMachine
from ccgtool.tasks.classify.views import Encoder, View, encoded, encoders_of, has_words

Fit = Callable[[Sequence[Matrix], np.ndarray, np.ndarray, int], LinearMachine | KernelMachine]

_STEP = 3.0  # The factor between the strengths tried.
_MOST_STEPS = 6
_MOST_TUNED_ON = 16_000


@dataclass(frozen=True, eq=False)
class Svm:
    encoders: list[Encoder]
    machine: LinearMachine | KernelMachine
    calibration: Calibration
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
            remedy = "Give `ccg classify` the embedding or corpus instead, which needs far less."
            require_memory(needed, f"Learning from a kernel of {len(rows):,} documents", remedy)
            inputs = _as_kernels(encoders, inputs, trained_on)
        are_kernels = trained_on is not None
        start = _first_strengths(views, inputs, are_kernels)
        best = _tune(inputs, are_kernels, start, codes, n_classes, random)
        machine = best.fit(inputs, best.strengths, codes, n_classes)
        return cls(encoders, machine, best.calibration, trained_on)

    def probabilities(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        """(rows, classes). Each row's depend on that document alone."""
        inputs = encoded(self.encoders, views, rows)
        if self.trained_on is not None:
            inputs = _as_kernels(self.encoders, inputs, self.trained_on)
        return self.calibration.probabilities(self.machine.scores(inputs))


def _first_strengths(
    views: Sequence[View], inputs: Sequence[Matrix], are_kernels: bool
) -> np.ndarray:
    """Where the search starts: words at 1, and the rest share 1/8 beside words or else 1.

    These are for a typical document at distance 1 from the others' mean. A mean would not do for
    typical: in raw counts, one huge document can outweigh all the rest.
    """
    of_words = np.array([has_words([view]) for view in views])
    rest = (1 / 8 if of_words.any() else 1) / max(1, int((~of_words).sum()))
    squares = [
        matrix.diagonal() - 2 * matrix.mean(axis=1) + matrix.mean()
        if are_kernels
        else squared_lengths(matrix)
        for matrix in inputs
    ]
    return np.where(of_words, 1, rest) / np.maximum(np.median(squares, axis=1), 1e-6)


def _as_kernels(
    encoders: Sequence[Encoder], inputs: Sequence[Matrix], trained_on: Sequence[Matrix]
) -> list[np.ndarray]:
    return [
        products(matrix, training) if encoder.columns is None else matrix
        for encoder, matrix, training in zip(encoders, inputs, trained_on, strict=True)
    ]


class _Trial(NamedTuple):
    fit: Fit
    strengths: np.ndarray
    calibration: Calibration
    errors: np.ndarray  # One for each validated document.

    def beats(self, other: _Trial) -> bool:
        """By more than chance would, so that a handful of labels cannot mislead the search."""
        gains = other.errors - self.errors
        return bool(gains.mean() > 5e-4 + gains.std() / len(gains) ** 0.5)


def _tune(
    inputs: Sequence[Matrix],
    are_kernels: bool,
    start: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    random: np.random.Generator,
) -> _Trial:
    """The loss, each input's strength and the calibration, by validation within the rows."""
    fits: list[Fit] = [partial(LinearMachine.fit, loss=loss) for loss in LOSSES]
    fits = [KernelMachine.fit] if are_kernels else fits
    used = np.sort(random.permutation(len(codes))[:_MOST_TUNED_ON])
    splits = [(used[~mask], used[mask]) for mask in enough_held_out(codes[used], random)]
    if not splits:
        return _Trial(fits[0], start, Calibration(), np.empty(0))

    def cut(rows: np.ndarray, training: np.ndarray) -> list[Matrix]:
        return [matrix[np.ix_(rows, training) if are_kernels else rows] for matrix in inputs]

    cuts = [
        (cut(learnt, learnt), codes[learnt], cut(checked, learnt)) for learnt, checked in splits
    ]
    truth = np.concatenate([codes[checked] for _, checked in splits])

    def trial(fit: Fit, strengths: np.ndarray) -> _Trial:
        scores = np.vstack(
            [
                fit(learnt, strengths, known, n_classes).scores(checked)
                for learnt, known, checked in cuts
            ]
        )
        calibration = Calibration.of(scores, truth)
        return _Trial(fit, strengths, calibration, calibration.errors(scores, truth))

    return _climb(trial, min((trial(fit, start) for fit in fits), key=lambda t: t.errors.mean()))


def _climb(trial: Callable[[Fit, np.ndarray], _Trial], best: _Trial) -> _Trial:
    """Weaken, or else strengthen, one input after another for as long as that helps."""
    for is_moved in np.eye(len(best.strengths)):
        for factor in (1 / _STEP, _STEP):
            before = best
            for _ in range(_MOST_STEPS):
                if not (tried := trial(best.fit, best.strengths * factor**is_moved)).beats(best):
                    break
                best = tried
            if best is not before:
                break
    return best
