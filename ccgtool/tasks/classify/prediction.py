"""Labels for new documents, and for the rows that have none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.matching import Comparable, in_same_order
from ccgtool.data.sheets import Sheet, Tabular, in_place_of_ids
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import CorpusLike, Given, ModelLike, corpus_of, listed, opened
from ccgtool.keywords import public
from ccgtool.machine import one_blas_thread
from ccgtool.reporting import counted, note
from ccgtool.tasks.classify.classes import NO_CLASS
from ccgtool.tasks.classify.explanation import Explainer
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.views import in_columns_of, placed_in_any


class Answer(NamedTuple):
    id: str
    label: str | None
    probability: float | None
    runner_up: str | None
    runner_up_probability: float | None
    status: str  # "predicted"; "given" if the user labelled it; "unplaced" if no word is known.


@dataclass(frozen=True, eq=False)
class Predictions(Tabular):
    inputs: Sequence[Comparable]
    documents: Documents
    classes: list[str]
    probabilities: np.ndarray  # (documents, classes); NaN for the given and the unplaced
    given: np.ndarray  # (documents,): the user's own class, or NO_CLASS
    own_rows: Corpus | None = None  # The user's rows, to hand back with the answers.
    explainer: Explainer | None = None
    are_learnt_from: bool = False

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

    def sheet(self, own_columns: bool = True) -> Sheet:
        sheet = Sheet(Answer._fields, self)
        if self.explainer is not None:
            reasons = self.explainer.behind(
                [*self.inputs, self.own_rows], self.codes, self.are_learnt_from
            )
            rows = ([*answer, *reason] for answer, reason in zip(self, reasons, strict=True))
            sheet = Sheet([*Answer._fields, "words", "regions"], rows)
        return (
            sheet
            if self.own_rows is None or not own_columns
            else in_place_of_ids(self.own_rows, sheet)
        )


class Batches(Tabular, Iterator[Predictions]):
    """The predictions for each shard, made as they are asked for."""

    def __init__(self, batches: Iterator[Predictions]) -> None:
        self._first = next(batches)
        self._batches = chain([self._first], batches)
        self.explainer = self._first.explainer

    def __reduce__(self) -> tuple[Any, ...]:
        rest = list(self._batches)
        self._batches = chain(rest)
        return object.__new__, (Batches,), vars(self) | {"_batches": iter(rest)}

    def __next__(self) -> Predictions:
        return next(self._batches)

    def sheet(self, own_columns: bool = True) -> Sheet:
        rows = (row for batch in self for row in batch.sheet(own_columns).rows)
        return replace(self._first.sheet(own_columns), rows=rows)
        return Sheet(self._first.sheet().columns, rows)


@public()
def fill(problem: Problem, *, explain: bool = False, model: ModelLike | None = None) -> Predictions:
    """Label the rows that have no label, learning from the unlabelled rows as well."""
    classes = problem.classes
    if len(classes.labelled) == len(problem.documents):
        raise CcgError(
            f"Every document of {problem.name} has a label, so there is nothing to fill. "
            "Leave some labels empty, or use `--predict` for new documents."
        )
    if explain:
        Explainer.of(problem, model)  # Any refusal comes before the work.
    found = problem.complete(classes.labelled)
    found[(classes.codes != NO_CLASS) | ~problem.placed] = np.nan
    filled = Predictions(
        problem.inputs, problem.documents, classes.names, found, classes.codes, problem.own_rows
    )
    _note_labelled(problem, Counter(answer.status for answer in filled))
    explainer = Explainer.of(problem, model, filled.codes) if explain else None
    return replace(filled, explainer=explainer, are_learnt_from=True)


def _note_labelled(problem: Problem, statuses: Counter[str]) -> None:
    problem.note_classes()
    note(f"Labelled {counted(statuses['predicted'], 'document')}.")
    Coverage(unplaced=statuses["unplaced"]).note()


@public()
def predict(
    problem: Problem,
    new: Given | Sequence[Given],
    *,
    explain: bool = False,
    model: ModelLike | None = None,
    corpus: CorpusLike = None,
) -> Batches:
    """Label new documents, each on its own, a shard at a time.

    `new` has one file for each input, and `corpus` is that of the new documents.
    """
    files = [opened(each, "embedding", "corpus", "kernel") for each in listed(new)]
    if len(files) != len(problem.inputs):
        raise UsageError("Give one `--predict` for each input, in the same order.")
    files += [] if corpus is None else [corpus_of(corpus)]
    sides = [file if isinstance(file, Shards) else [file] for file in files]
    if len({len(side) for side in sides}) > 1:
        raise CcgError(
            f"{' and '.join(file.name for file in files)} are not cut into the same shards. "
            "Give a folder of shards together with the folder that `ccg embed` made from it."
        )
    explainer = Explainer.of(problem, model) if explain else None
    # Unrelated files are refused before the work of learning.
    trained = cache(lambda: problem.train(problem.classes.labelled))

    def batches() -> Iterator[Predictions]:
        statuses = Counter[str]()
        for parts in zip(*sides, strict=True):
            own_rows = None if corpus is None else parts[-1]
            inputs, documents = in_same_order(
                list(map(in_columns_of, parts, problem.inputs)), own_rows
            )
            with one_blas_thread():
                found = trained().probabilities(problem.views_of(inputs), np.arange(len(documents)))
            found[~placed_in_any(inputs)] = np.nan
            given = np.full(len(documents), NO_CLASS)
            batch = Predictions(
                inputs, documents, problem.classes.names, found, given, own_rows, explainer
            )
            statuses.update(answer.status for answer in batch)
            yield batch
        _note_labelled(problem, statuses)

    return Batches(batches())
