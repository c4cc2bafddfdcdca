"""Documents with their labels: a batch in memory, or a stream of batches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccgtool.comparing import Comparison, compare
from ccgtool.comparing.measures import Items
from ccgtool.comparing.question import Question
from ccgtool.data.classifier import Mistakes
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, in_place_of_ids
from ccgtool.errors import UsageError
from ccgtool.reporting import counted, note
from ccgtool.tasks.classify.calibration import chosen_labels
from ccgtool.tasks.classify.classes import NO_CLASS, label_cells
from ccgtool.tasks.classify.totals import Share, shares_of, votes


class Answer(NamedTuple):
    id: str
    label: str | None  # Several are joined by their separator.
    probability: float | None  # Of several, that of the least sure.
    runner_up: str | None
    runner_up_probability: float | None
    status: str  # "predicted"; "given" if the user labelled it; "unplaced" if no word is known.


class Scheme(NamedTuple):
    """The classes, and how well they are told apart."""

    classes: list[str]
    separator: str | None
    mistakes: Mistakes


class _Sums(NamedTuple):
    said: Any = 0
    n_predicted: int = 0
    given: Any = 0
    n_given: int = 0
    n_unplaced: int = 0

    def plus(self, other: _Sums) -> _Sums:
        return _Sums(*(a + b for a, b in zip(self, other, strict=True)))

    def shares(self, scheme: Scheme) -> dict[str, Share]:
        return dict(
            zip(
                scheme.classes,
                shares_of(*self[:4], scheme.mistakes, bool(scheme.separator)),
                strict=True,
            )
        )

    def note(self) -> None:
        note(f"Labelled {counted(self.n_predicted, 'document')}.")
        if self.n_unplaced:
            note(f"{self.n_unplaced:,} unplaced, with no known word.")


@dataclass(frozen=True, eq=False)
class Predictions(Tabular):
    """A sequence of each document's `Answer`."""

    documents: Documents
    scheme: Scheme
    probabilities: np.ndarray  # (documents, classes); NaN for the given and the unplaced
    given: np.ndarray | None = None  # (documents, classes): true for the user's own labels
    own_rows: Corpus | None = None  # The user's rows, to hand back with the answers.
    explainer: Any = None
    reasons: Sequence[tuple[str, str]] = ()  # Each document's words and regions.
    question: Question = field(default_factory=Question)

    def __repr__(self) -> str:
        return f"<Predictions for {len(self):,} documents in {len(self.classes)} classes>"

    @property
    def classes(self) -> list[str]:
        return self.scheme.classes

    @property
    def is_predicted(self) -> np.ndarray:
        return ~np.isnan(self.probabilities[:, 0])

    @cached_property
    def members(self) -> np.ndarray:
        """(documents, classes): true for each label, given or predicted."""
        guesses = chosen_labels(self.probabilities, bool(self.scheme.separator))
        return np.where(self.is_predicted[:, None], guesses, self.given is not None and self.given)

    @property
    def codes(self) -> np.ndarray:
        """Each document's class, or its likeliest; NO_CLASS for the unplaced."""
        best = np.where(self.is_predicted[:, None], self.probabilities, self.members).argmax(axis=1)
        return np.where(self.members.any(axis=1), best, NO_CLASS)

    @cached_property
    def _answers(self) -> list[Answer]:
        others = np.where(self.members, -1, self.probabilities)
        chances = np.column_stack(
            [self.probabilities.min(axis=1, where=self.members, initial=1), others.max(axis=1)]
        )
        cells = label_cells(self.classes, self.members, self.scheme.separator)
        rows = (
            self.documents.ids,
            cells,
            others.argmax(axis=1).tolist(),
            chances.astype(float).round(4).tolist(),
        )
        answers = []
        for is_predicted, id, label, second, (high, low) in zip(
            self.is_predicted.tolist(), *rows, strict=True
        ):
            if is_predicted:
                runner_up, low = (self.classes[second], low) if low >= 0 else (None, None)
                answers.append(Answer(id, label, high, runner_up, low, "predicted"))
            else:
                answers.append(
                    Answer(id, label, None, None, None, "given" if label else "unplaced")
                )
        return answers

    def __len__(self) -> int:
        return len(self.documents)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self._answers)

    def __getitem__(self, row: int) -> Answer:
        return self._answers[row]

    @property
    def sums(self) -> _Sums:
        given = self.members[~self.is_predicted]
        n_given = int(given.any(axis=1).sum())
        said = votes(self.probabilities[self.is_predicted], bool(self.scheme.separator)).sum(axis=0)
        return _Sums(said, len(self) - len(given), given.sum(axis=0), n_given, len(given) - n_given)

    @property
    def shares(self) -> dict[str, Share]:
        """Each class's part of the placed documents, with an interval of 90%."""
        return self.sums.shares(self.scheme)

    @cached_property
    def comparison(self) -> Comparison:
        """Of the labels as they stand, across the groups that were asked for."""
        unit = "passage" if self.documents.are_passages else "document"
        items = Items(self.classes, self.classes, "label", unit)
        return compare(Rows.of_dense(self.members), items, self.documents.families(), self.question)

    def sheet(self, own_columns: bool = True) -> Sheet:
        sheet = Sheet(Answer._fields, self)
        if self.explainer is not None:
            rows = ([*answer, *reason] for answer, reason in zip(self, self.reasons, strict=True))
            sheet = Sheet([*Answer._fields, "words", "regions"], rows)
        return (
            in_place_of_ids(self.own_rows, sheet)
            if self.own_rows is not None and own_columns
            else sheet
        )

    def save(self, path: Any) -> None:
        """As `Tabular` does; and a comparison as a workbook or a chart."""
        return self.comparison.save(path, self.sheet()) if self.question else super().save(path)


class Batches(Tabular, Iterator[Predictions]):
    """The predictions for each part of the input, made as they are asked for."""

    def __init__(self, batches: Iterator[Predictions]) -> None:
        self._first = next(batches)
        self._batches = chain([self._first], batches)
        self._sums = _Sums()
        self.explainer = self._first.explainer

    def __reduce__(self) -> tuple[Any, ...]:
        rest = list(self._batches)
        self._batches = chain(rest)
        return object.__new__, (Batches,), vars(self) | {"_batches": iter(rest)}

    def __next__(self) -> Predictions:
        if (batch := next(self._batches, None)) is None:
            self._sums.note()
            raise StopIteration
        self._sums = self._sums.plus(batch.sums)
        return batch

    @property
    def shares(self) -> dict[str, Share]:
        """Those of all the batches. Any that are left are gone through for it."""
        for _ in self:
            pass
        return self._sums.shares(self._first.scheme)

    def sheet(self, own_columns: bool = True) -> Sheet:
        first = self._first.sheet(own_columns)

        def rows() -> Iterator[Sequence[Any]]:
            for batch in self:
                sheet = batch.sheet(own_columns)
                if sheet.columns != first.columns:
                    raise UsageError("The inputs' rows have different columns. Label them apart.")
                yield from sheet.rows

        return replace(first, rows=rows())

    def whole(self, ask: Callable[[list[Corpus]], Question] | None = None) -> Predictions:
        """All that are left, in memory, with the question that `ask` makes of their rows."""
        parts = list(self)
        tables = [part.own_rows for part in parts if part.own_rows is not None]
        return replace(
            self._first,
            documents=Documents.stack([part.documents for part in parts]),
            probabilities=np.vstack([part.probabilities for part in parts]),
            own_rows=Corpus.stack(tables) if tables else None,
            reasons=[reason for part in parts for reason in part.reasons],
            question=ask(tables) if ask else Question(),
        )
