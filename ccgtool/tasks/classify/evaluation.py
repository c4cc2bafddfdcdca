"""Measuring a classifier: by folds, on a fixed split, or from a few labels a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.columns import label_key
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.errors import CcgError, UsageError
from ccgtool.keywords import checked, public
from ccgtool.reporting import counted, examples, note, progress
from ccgtool.tasks.classify.classes import NO_CLASS, deal, places_in_class
from ccgtool.tasks.classify.problem import Problem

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


class ClassScore(NamedTuple):
    label: str
    tested: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, eq=False)
class Evaluation(Tabular):
    """Going through it gives each class's `ClassScore`, and `sheet()` each document's outcome."""

    problem: Problem
    runs: list[Run]
    per_class: int | None = None  # The labels a class that each run learnt from, if few.

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%} over {len(self.runs)} runs>"

    @property
    def classes(self) -> list[str]:
        return self.problem.classes.names

    def __iter__(self) -> Iterator[ClassScore]:
        figures = self.support, self.precision, self.recall, self.f1
        return map(ClassScore, self.classes, *(column.tolist() for column in figures))

    @property
    def figures(self) -> dict[str, Any]:
        figures = {"accuracy": self.accuracy, "spread": self.spread, "macro_f1": self.macro_f1}
        if self.per_class is None:
            return figures | {"folds": len(self.runs)}
        return {"per_class": self.per_class, **figures, "repeats": len(self.runs)}

    def sheet(self) -> Sheet:
        names = dict(enumerate(self.classes)) | {NO_CLASS: None}
        outcomes = sorted(
            (*outcome, fold)
            for fold, run in enumerate(self.runs, start=1)
            for outcome in zip(
                run.rows, run.truth, run.predicted, run.probability.round(4), strict=True
            )
        )
        ids = self.problem.documents.ids
        rows = (
            [ids[row], names[truth], names[guess], *rest] for row, truth, guess, *rest in outcomes
        )
        return Sheet(["id", "label", "predicted", "probability", "fold"], rows)

    def arrays(self) -> dict[str, Any]:
        fields = ("rows", "truth", "predicted", "probability")
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "classes": pack_json(self.classes),
            "confusion": self.confusion,
            "accuracies": [run.accuracy for run in self.runs],
            **{name: np.concatenate([getattr(run, name) for run in self.runs]) for name in fields},
        }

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


class LearningCurve(Tabular, list[Evaluation]):
    """An evaluation for each number of labels a class."""

    def sheet(self) -> Sheet:
        rows = [
            [point.per_class, draw, run.accuracy, Evaluation(point.problem, [run]).macro_f1]
            for point in self
            for draw, run in enumerate(point.runs, start=1)
        ]
        return Sheet(["per_class", "draw", "accuracy", "macro_f1"], rows)

    def arrays(self) -> dict[str, Any]:
        last = self[-1].arrays()
        return {name: last[name] for name in ("accuracy", "macro_f1", "classes", "confusion")} | {
            "per_class": [point.per_class for point in self],
            "accuracies": [[run.accuracy for run in point.runs] for point in self],
        }


def _note_left_out(problem: Problem) -> None:
    problem.note_classes()
    labelled = problem.classes.labelled
    if unlabelled := len(problem.documents) - len(labelled):
        note(f"{unlabelled:,} more have no label.")
    if unplaced := int((~problem.placed[labelled]).sum()):
        note(f"{unplaced:,} unplaced, with no known word, count as mistakes.")


def _run(problem: Problem, training: np.ndarray, tested: np.ndarray) -> Run:
    classifier = problem.train(training)
    chosen = problem.inputs[classifier.used[0]].name if problem.choose else None
    return Run.of(problem, tested, classifier.probabilities(problem.views, tested), chosen)


def rare_classes(problem: Problem, least: int) -> str:
    """The classes with fewer than `least` members, for a message; empty if there is none."""
    classes = problem.classes
    sizes = classes.sizes(classes.labelled)
    rare = [code for code in np.argsort(sizes, kind="stable") if sizes[code] < least]
    shown = ", ".join(f"{classes.names[code][:60]!r} has {sizes[code]}" for code in rare[:3])
    return shown + (f", and {len(rare) - 3:,} more are as small" if len(rare) > 3 else "")


@public()
def cross_validate(problem: Problem, folds: int | None = None) -> Evaluation:
    """Stratified folds of the labelled rows. Each fold learns from its training rows alone.

    Every class must reach into all of the `folds` asked for. By default there are ten, and a rare
    class is tested in as many as it can be, provided that most classes are not rare.
    """
    classes = problem.classes
    rows, sizes = classes.labelled, classes.sizes(classes.labelled)
    count = folds or USUAL_FOLDS
    if (sizes.min() if folds else np.median(sizes)) < count:
        remedy = f"Use `--folds {sizes.min()}`, or label" if sizes.min() > 1 else "Label"
        raise CcgError(
            f"{problem.name} has classes with fewer members than the {count} folds: "
            f"{rare_classes(problem, count)}. {remedy} more documents."
        )
    fold_of, runs = deal(classes.codes[rows], count, problem.random(0)), []
    for fold in range(count):
        runs.append(_run(problem, rows[fold_of != fold], rows[fold_of == fold]))
        progress((fold + 1) / count)
    _note_left_out(problem)
    if rare := rare_classes(problem, count):
        note(f"Some classes have fewer members than there are folds: {rare}.")
    return Evaluation(problem, runs)


@public(split=lambda cells: cells)
def evaluate_split(problem: Problem, split: str | Sequence[str]) -> Evaluation:
    """Learn from the rows marked train, and test on those marked test, in a column or a list."""
    if isinstance(split, str):
        if problem.corpus is None:
            raise UsageError("`--split` reads a column of the corpus. Add `--corpus FILE`.")
        split = problem.corpus.column(split)
    if len(split) != len(problem.documents):
        raise UsageError("`--split` needs one value for each document.")
    rows = problem.classes.labelled
    values = [label_key(split[row]) for row in rows]
    training, tested = (rows[[value in side for value in values]] for side in (_TRAIN, _TEST))
    if not len(training) or not len(tested):
        raise CcgError(
            f"The split of {problem.name} has no labelled {'test' if len(training) else 'train'} "
            f"rows; it holds {examples(list(Counter(values)), 5)}. "
            "Name a column whose values are train and test."
        )
    _note_left_out(problem)
    note(f"Tested on the {counted(len(tested), 'row')} marked test.")
    return Evaluation(problem, [_run(problem, training, tested)])


@public()
def learning_curve(
    problem: Problem, per_class: int | Sequence[int], repeats: int = 20
) -> LearningCurve:
    """For each count, draw that many labels a class, fill in the rest, and test on them."""
    classes = problem.classes
    per_class = sorted(set(checked("per_class", per_class)))
    most = max(per_class, default=0)
    if rare := rare_classes(problem, most + 1):
        raise CcgError(
            f"{problem.name} has classes too small to give {most} labels and keep one to test: "
            f"{rare}. Lower `--per-class`, or leave them out with `ccg vectorize --where`."
        )
    rows = problem.learnable(classes.labelled)
    curve = LearningCurve()
    for index, count in enumerate(per_class):
        runs = []
        for repeat in range(repeats):
            drawn = rows[places_in_class(classes.codes[rows], problem.random(3, repeat)) < count]
            tested = np.setdiff1d(classes.labelled, drawn)
            run = Run.of(problem, tested, problem.complete(drawn, calibrated=False)[tested])
            runs.append(replace(run, probability=np.full(len(tested), np.nan)))
            progress((index + (repeat + 1) / repeats) / len(per_class))
        curve.append(Evaluation(problem, runs, count))
    _note_left_out(problem)
    return curve
