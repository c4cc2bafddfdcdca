"""Measuring a classifier: by folds, on a fixed split, or from a few labels a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ccgtool.errors import CcgError, UsageError
from ccgtool.tasks.classify.labels import NO_CLASS, deal, places_in_class
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.pairs import examples, label_key

Progress = Callable[[float], None]

USUAL_FOLDS = 10
_TRAIN, _TEST = ("train", "training"), ("test", "testing")


@dataclass(frozen=True, eq=False)
class Run:
    """One fold or draw. An unplaced document is given no class, and so counts as a mistake."""

    rows: np.ndarray  # Those tested.
    truth: np.ndarray
    predicted: np.ndarray
    probability: np.ndarray  # Of the predicted class; NaN in the draws of a learning curve.
    chosen: str | None = None  # The input that --choose picked.

    @classmethod
    def of(
        cls, problem: Problem, rows: np.ndarray, found: np.ndarray, chosen: str | None = None
    ) -> Run:
        placed = problem.placed[rows]
        predicted = np.where(placed, found.argmax(axis=1), NO_CLASS)
        probability = np.where(placed, found.max(axis=1), np.nan)
        return cls(rows, problem.classes.codes[rows], predicted, probability, chosen)

    @property
    def accuracy(self) -> float:
        return float((self.truth == self.predicted).mean())


@dataclass(frozen=True, eq=False)
class Evaluation:
    classes: list[str]
    runs: list[Run]
    per_class: int | None = None  # The labels a class that each run learnt from, if few.

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%} over {len(self.runs)} runs>"

    @cached_property
    def _outcomes(self) -> np.ndarray:
        counts = np.zeros((len(self.classes), len(self.classes) + 1), np.int64)
        for run in self.runs:
            np.add.at(counts, (run.truth, run.predicted), 1)  # NO_CLASS lands in the last column.
        return counts

    @property
    def confusion(self) -> np.ndarray:
        """(true class, predicted class), summed over the runs."""
        return self._outcomes[:, :-1]

    @property
    def support(self) -> np.ndarray:
        return self._outcomes.sum(axis=1)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.support.sum())

    @property
    def spread(self) -> float | None:
        """The standard deviation of accuracy over the runs."""
        accuracies = [run.accuracy for run in self.runs]
        return float(np.std(accuracies, ddof=1)) if len(accuracies) > 1 else None

    @property
    def precision(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.confusion.sum(axis=0), 1)

    @property
    def recall(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.support, 1)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.confusion.diagonal() / np.maximum(self._mentions, 1)

    @property
    def macro_f1(self) -> float:
        """Over the classes that were tested or predicted."""
        return float(self.f1[self._mentions > 0].mean())

    @property
    def _mentions(self) -> np.ndarray:
        return self.support + self.confusion.sum(axis=0)


def _run(problem: Problem, training: np.ndarray, tested: np.ndarray) -> Run:
    classifier = problem.train(training)
    chosen = problem.inputs[classifier.used[0]].name if problem.settings.choose else None
    return Run.of(problem, tested, classifier.probabilities(problem.views, tested), chosen)


def rare_classes(problem: Problem, least: int) -> str:
    """The classes with fewer than `least` members, for a message; empty if there is none."""
    classes = problem.classes
    sizes = classes.sizes(classes.labelled)
    rare = [code for code in np.argsort(sizes, kind="stable") if sizes[code] < least]
    shown = ", ".join(f"{classes.names[code][:60]!r} has {sizes[code]}" for code in rare[:3])
    return shown + (f", and {len(rare) - 3:,} more are as small" if len(rare) > 3 else "")


def cross_validate(
    problem: Problem, folds: int | None = None, progress: Progress = lambda share: None
) -> Evaluation:
    """Stratified folds of the labelled rows. Each fold learns from its training rows alone.

    Every class must reach into all of the `folds` asked for. By default there are ten, and a rare
    class is tested in as many as it can be, provided that most classes are not rare.
    """
    classes = problem.classes
    rows, sizes = classes.labelled, classes.sizes(classes.labelled)
    if folds is not None and folds < 2:
        raise UsageError("Cross-validation needs at least 2 folds.")
    count = folds or USUAL_FOLDS
    if (sizes.min() if folds else np.median(sizes)) < count:
        remedy = f"Use --folds {sizes.min()}, or label" if sizes.min() > 1 else "Label"
        raise CcgError(
            f"{problem.name} has classes with fewer members than the {count} folds: "
            f"{rare_classes(problem, count)}. {remedy} more documents."
        )
    fold_of, runs = deal(classes.codes[rows], count, problem.random(0)), []
    for fold in range(count):
        runs.append(_run(problem, rows[fold_of != fold], rows[fold_of == fold]))
        progress((fold + 1) / count)
    return Evaluation(classes.names, runs)


def evaluate_split(problem: Problem, split: Sequence[str]) -> Evaluation:
    """Learn from the rows whose `split` says train, and test on those where it says test."""
    rows = problem.classes.labelled
    values = [label_key(split[row]) for row in rows]
    training, tested = (rows[[value in side for value in values]] for side in (_TRAIN, _TEST))
    if not len(training) or not len(tested):
        raise CcgError(
            f"The split of {problem.name} has no labelled {'test' if len(training) else 'train'} "
            f"rows; it holds {examples(list(Counter(values)), 5)}. "
            "Name a column whose values are train and test."
        )
    return Evaluation(problem.classes.names, [_run(problem, training, tested)])


def learning_curve(
    problem: Problem,
    per_class: Sequence[int],
    repeats: int = 20,
    progress: Progress = lambda share: None,
) -> list[Evaluation]:
    """For each count, draw that many labels a class, fill in the rest, and test on them."""
    classes, most = problem.classes, max(per_class)
    if min(per_class) < 1 or repeats < 1:
        raise UsageError("--per-class and --repeats must be at least 1.")
    if rare := rare_classes(problem, most + 1):
        raise CcgError(
            f"{problem.name} has classes too small to give {most} labels and keep one to test: "
            f"{rare}. Lower --per-class, or leave them out with 'ccg vectorize --where'."
        )
    rows, curve = problem.learnable(classes.labelled), []
    for index, count in enumerate(per_class):
        runs = []
        for repeat in range(repeats):
            drawn = rows[places_in_class(classes.codes[rows], problem.random(3, repeat)) < count]
            tested = np.setdiff1d(classes.labelled, drawn)
            run = Run.of(problem, tested, problem.complete(drawn, calibrated=False)[tested])
            runs.append(replace(run, probability=np.full(len(tested), np.nan)))
            progress((index + (repeat + 1) / repeats) / len(per_class))
        curve.append(Evaluation(classes.names, runs, count))
    return curve
