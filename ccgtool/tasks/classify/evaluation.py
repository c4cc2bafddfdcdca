"""Measuring a classifier: by folds, on a fixed split, or from a few labels a class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.archive import pack_json
from ccgtool.data.columns import label_key
from ccgtool.data.documents import pick
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, after_own_columns
from ccgtool.errors import CcgError, UsageError
from ccgtool.keywords import checked, public
from ccgtool.machine import in_stream
from ccgtool.reporting import counted, examples, note, progress
from ccgtool.similarity.algebra import Sparse
from ccgtool.tasks.classify.calibration import chosen_labels
from ccgtool.tasks.classify.classes import NO_CLASS, label_cells
from ccgtool.tasks.classify.folds import deal, places_in_class
from ccgtool.tasks.classify.problem import HeldOut, Problem, Trained

USUAL_FOLDS = 10
_TRAIN, _TEST = ("train", "training"), ("test", "testing")


@dataclass(frozen=True, eq=False)
class Run:
    """One fold or draw. An unplaced document is given no class, and so counts as a mistake."""

    rows: np.ndarray  # Those tested.
    members: np.ndarray  # (rows, classes): true for each row's own
    guesses: np.ndarray  # Likewise, for those that it was given.
    probability: np.ndarray  # Of the least sure of those; NaN in the draws of a learning curve.
    chosen: str | None = None  # The input that --choose picked.

    @classmethod
    def of(
        cls, problem: Problem, rows: np.ndarray, found: np.ndarray, chosen: str | None = None
    ) -> Run:
        placed = problem.placed[rows]
        guesses = chosen_labels(found, problem.is_multi) & placed[:, None]
        probability = np.where(placed, found.min(axis=1, where=guesses, initial=1), np.nan)
        return cls(rows, problem.classes.members[rows], guesses, probability.astype(float), chosen)

    @property
    def truth(self) -> np.ndarray:
        return self.members.argmax(axis=1)

    @property
    def predicted(self) -> np.ndarray:
        return np.where(self.guesses.any(axis=1), self.guesses.argmax(axis=1), NO_CLASS)

    @property
    def accuracy(self) -> float:
        """With several labels, a row is right only if all of them are."""
        return float((self.members == self.guesses).all(axis=1).mean())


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

    @classmethod
    def of(
        cls, problem: Problem, held_out: HeldOut, chosen: Mapping[int, str] | None = None
    ) -> Evaluation:
        """Each fold's scores are calibrated on the others', if there are others."""
        runs = []
        for fold in range(held_out.folds.max(initial=-1) + 1):
            own = held_out.folds == fold
            others = ~own & problem.placed[held_out.rows] if not own.all() else own
            found = problem.calibration(held_out, others).probabilities(held_out.scores[own])
            rows = held_out.rows[own]
            runs.append(Run.of(problem, rows, found, (chosen or {}).get(rows[0])))
        return cls(problem, runs)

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
        figures |= {"micro_f1": self.micro_f1} if self.problem.is_multi else {}
        if self.per_class is None:
            return figures | {"folds": len(self.runs)}
        return {"per_class": self.per_class, **figures, "repeats": len(self.runs)}

    @cached_property
    def _all(self) -> Run:
        """The runs, one after another."""
        nothing = Run.of(self.problem, np.zeros(0, int), np.zeros((0, len(self.classes))))
        fields = "rows", "members", "guesses", "probability"
        runs = nothing, *self.runs
        joined: list[Any] = [
            np.concatenate([getattr(run, name) for run in runs]) for name in fields
        ]
        return Run(*joined)

    def sheet(self) -> Sheet:
        whole, problem = self._all, self.problem
        order = np.argsort(whole.rows, kind="stable")
        folds = np.repeat(np.arange(len(self.runs)) + 1, [len(run.rows) for run in self.runs])
        cells = (
            pick(problem.documents.ids, whole.rows[order]),
            *(
                label_cells(self.classes, each[order], problem.classes.separator)
                for each in (whole.members, whole.guesses)
            ),
            whole.probability[order].round(4).tolist(),
            folds[order].tolist(),
        )
        sheet = Sheet(["id", "label", "predicted", "probability", "fold"], zip(*cells, strict=True))
        return after_own_columns(problem.corpus, whole.rows[order], sheet)

    def arrays(self) -> dict[str, Any]:
        whole = self._all
        truth, predicted = (
            (whole.members, whole.guesses)
            if self.problem.is_multi
            else (whole.truth, whole.predicted)
        )
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "classes": pack_json(self.classes),
            "confusion": self.confusion,
            "accuracies": [run.accuracy for run in self.runs],
            "rows": whole.rows,
            "truth": truth,
            "predicted": predicted,
            "probability": whole.probability,
        }

    @cached_property
    def confusion(self) -> np.ndarray:
        """(true class, predicted class), summed over the runs.

        With several labels, a missed one is confused with each that was wrongly given.
        """
        members, guesses = self._all.members, self._all.guesses
        missed = Sparse(Rows.of_dense((members & ~guesses).T))
        mistakes = missed @ (guesses & ~members)
        return mistakes.astype(np.int64) + np.diag(self._hits)

    @cached_property
    def _hits(self) -> np.ndarray:
        return (self._all.members & self._all.guesses).sum(axis=0)

    @cached_property
    def support(self) -> np.ndarray:
        return self._all.members.sum(axis=0)

    @cached_property
    def _mentions(self) -> np.ndarray:
        return self.support + self._all.guesses.sum(axis=0)

    @property
    def accuracy(self) -> float:
        return self._all.accuracy if self.runs else np.nan

    @property
    def spread(self) -> float | None:
        """The standard deviation of accuracy over the runs."""
        accuracies = [run.accuracy for run in self.runs]
        return float(np.std(accuracies, ddof=1)) if len(accuracies) > 1 else None

    @property
    def precision(self) -> np.ndarray:
        return self._hits / np.maximum(self._mentions - self.support, 1)

    @property
    def recall(self) -> np.ndarray:
        return self._hits / np.maximum(self.support, 1)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self._hits / np.maximum(self._mentions, 1)

    @property
    def macro_f1(self) -> float:
        """Over the classes that were tested or predicted."""
        return float(self.f1[self._mentions > 0].mean()) if self.runs else np.nan

    @property
    def micro_f1(self) -> float:
        return float(2 * self._hits.sum() / self._mentions.sum()) if self.runs else np.nan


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

    Every class must reach into all of the `folds` asked for. By default there are up to ten, and a
    rare class is tested in as many as it can be.
    """
    classes = problem.classes
    rows = classes.labelled
    sizes = classes.sizes(rows)
    families = problem.families[rows]
    count = folds or min(USUAL_FOLDS, max(int(np.sort(sizes)[-2]), 2), len(np.unique(families)))
    if np.sort(sizes)[0 if folds and not problem.is_multi else -2] < count:
        remedy = f"Use `--folds {sizes.min()}`, or label" if sizes.min() > 1 else "Label"
        raise CcgError(
            f"{problem.name} has classes with fewer members than the {count} folds: "
            f"{rare_classes(problem, count)}. {remedy} more documents."
        )
    fold_of = deal(classes.codes[rows], families, count, problem.random(0))
    if fold_of.max() + 1 < max(count, 2):
        raise CcgError(
            f"{problem.name} has only {fold_of.max() + 1} different labelled documents for "
            f"{count} folds: the rest are their copies or passages. Label more documents."
        )
    problem.prepare()
    chosen: dict[int, str] = {}

    def scores(training: np.ndarray, tested: np.ndarray) -> np.ndarray:
        trained = problem.train(training)
        chosen[tested[0]] = _chosen(problem, trained)
        return problem.scores(trained, tested)

    held_out = problem.held_out(rows, scores, [fold_of == fold for fold in range(count)])
    _note_left_out(problem)
    if rare := rare_classes(problem, count):
        note(f"Some classes have fewer members than there are folds: {rare}.")
    if repeats := len(rows) - len(np.unique(families)):
        note(
            f"{counted(repeats, 'row')} stay in the fold of an earlier copy, or passage, of theirs."
        )
    return Evaluation.of(problem, held_out, chosen)


def _chosen(problem: Problem, trained: Trained) -> str:
    return problem.inputs[trained.used[0]].name if problem.choose else ""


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
    if crossing := int(np.isin(problem.families[tested], problem.families[training]).sum()):
        note(
            f"{counted(crossing, 'test row')} have a copy, or another passage of theirs, marked "
            "train. That flatters the result."
        )
    trained, held_out = problem.validated(training)
    found = problem.calibration(held_out).probabilities(problem.scores(trained, tested))
    return Evaluation(problem, [Run.of(problem, tested, found, _chosen(problem, trained))])


@public()
def learning_curve(
    problem: Problem, per_class: int | Sequence[int], repeats: int = 20
) -> LearningCurve:
    """For each count, draw that many labels a class, fill in the rest, and test on them."""
    classes = problem.classes
    per_class = sorted(set(checked("per_class", per_class)))
    most = max(per_class, default=0)
    if not problem.is_multi and (rare := rare_classes(problem, most + 1)):
        raise CcgError(
            f"{problem.name} has classes too small to give {most} labels and keep one to test: "
            f"{rare}. Lower `--per-class`, or leave them out with `ccg vectorize --where`."
        )
    rows = classes.labelled[problem.placed[classes.labelled]]
    problem.prepare()
    _ = problem.collection

    def draw(count: int, repeat: int) -> Run:
        families = problem.families
        drawn = rows[
            places_in_class(classes.codes[rows], families[rows], problem.random(3, repeat)) < count
        ]
        tested = classes.labelled[~np.isin(families[classes.labelled], families[drawn])]
        if not len(tested):
            raise CcgError(
                f"{problem.name} has only copies of the drawn documents to test on. "
                "Lower `--per-class`."
            )
        # Each family gives one label.
        drawn = np.sort(drawn[np.unique(families[drawn], return_index=True)[1]])
        found = problem.completed(drawn)[tested]
        if problem.is_multi:
            found = problem.calibration(problem.held_out_of_completion(drawn)).probabilities(found)
        return replace(Run.of(problem, tested, found), probability=np.full(len(tested), np.nan))

    curve = LearningCurve()
    for index, count in enumerate(per_class):
        runs = []
        for run in in_stream(partial(draw, count), range(repeats)):
            runs.append(run)
            progress((index + len(runs) / repeats) / len(per_class))
        curve.append(Evaluation(problem, runs, count))
    _note_left_out(problem)
    return curve
