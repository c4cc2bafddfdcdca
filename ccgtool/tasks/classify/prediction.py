"""Labels for new documents, and for the rows that have none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.errors import CcgError, UsageError
from ccgtool.tasks.classify.labels import NO_CLASS
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.views import in_columns_of, placed_in_any
from ccgtool.tasks.pairs import Input, aligned


class Answer(NamedTuple):
    id: str
    label: str | None
    probability: float | None
    runner_up: str | None
    runner_up_probability: float | None
    status: str  # "predicted"; "given" if the user labelled it; "unplaced" if no word is known.


@dataclass(frozen=True, eq=False)
class Predictions:
    inputs: Sequence[Input]
    documents: Documents
    classes: list[str]
    probabilities: np.ndarray  # (documents, classes); NaN for the given and the unplaced
    given: np.ndarray  # (documents,): the user's own class, or NO_CLASS

    def __repr__(self) -> str:
        return f"<Predictions for {len(self.documents):,} documents in {len(self.classes)} classes>"

    @property
    def is_predicted(self) -> np.ndarray:
        return ~np.isnan(self.probabilities[:, 0])

    @property
    def codes(self) -> np.ndarray:
        """Each document's class, given or predicted; NO_CLASS for the unplaced."""
        return np.where(self.is_predicted, self.probabilities.argmax(axis=1), self.given)

    def __iter__(self) -> Iterator[Answer]:
        best = np.argsort(-self.probabilities, axis=1, kind="stable")[:, :2]
        chances = np.take_along_axis(self.probabilities, best, axis=1).round(4)
        rows = zip(self.documents.ids, self.given, best.tolist(), chances.tolist(), strict=True)
        for is_predicted, (key, given, (first, second), (high, low)) in zip(
            self.is_predicted, rows, strict=True
        ):
            if is_predicted:
                yield Answer(key, self.classes[first], high, self.classes[second], low, "predicted")
            elif given != NO_CLASS:
                yield Answer(key, self.classes[given], None, None, None, "given")
            else:
                yield Answer(key, None, None, None, None, "unplaced")


def fill(problem: Problem) -> Predictions:
    """Label the rows that have no label, learning from the unlabelled rows as well."""
    classes = problem.classes
    if len(classes.labelled) == len(problem.documents):
        raise CcgError(
            f"Every document of {problem.name} has a label, so there is nothing to fill. "
            "Leave some labels empty, or use --predict for new documents."
        )
    found = problem.complete(classes.labelled)
    found[(classes.codes != NO_CLASS) | ~problem.placed] = np.nan
    return Predictions(problem.inputs, problem.documents, classes.names, found, classes.codes)


def predict(problem: Problem, new: Sequence[Input | Shards[Any]]) -> Iterator[Predictions]:
    """Label new documents, each on its own, a shard at a time. `new` has one for each input."""
    if len(new) != len(problem.inputs):
        raise UsageError("Give one --predict for each input, in the same order.")
    sides: list[Any] = [side if isinstance(side, Shards) else [side] for side in new]
    if len({len(side) for side in sides}) > 1:
        raise CcgError(
            f"{' and '.join(side.name for side in new)} are not cut into the same shards. "
            "Give a folder of shards together with the folder that 'ccg embed' made from it."
        )
    shards = (
        aligned([in_columns_of(*pair) for pair in zip(parts, problem.inputs, strict=True)])
        for parts in zip(*sides, strict=True)
    )
    first = next(shards)  # Unrelated files are refused before the work of learning.
    classifier = problem.train(problem.classes.labelled)

    def predictions(inputs: list[Input], documents: Documents) -> Predictions:
        found = classifier.probabilities(problem.views_of(inputs), np.arange(len(documents)))
        found[~placed_in_any(inputs)] = np.nan
        given = np.full(len(documents), NO_CLASS)
        return Predictions(inputs, documents, problem.classes.names, found, given)

    return (predictions(*shard) for shard in chain([first], shards))
