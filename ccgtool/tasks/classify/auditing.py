"""Which labels are most likely to be wrong."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ccgtool.data.documents import pick
from ccgtool.data.sheets import Sheet, Tabular, after_own_columns
from ccgtool.data.snippets import snippets
from ccgtool.keywords import public
from ccgtool.reporting import counted, note
from ccgtool.tasks.classify.calibration import chosen_labels
from ccgtool.tasks.classify.classes import label_cells
from ccgtool.tasks.classify.folds import validation_masks
from ccgtool.tasks.classify.problem import Problem

FOLDS = 5


class Suspect(NamedTuple):
    id: str
    label: str
    proposed: str
    probability: float  # Of the proposal.
    snippet: str | None
    row: int


class Suspects(Tabular, list[Suspect]):
    def __init__(self, problem: Problem, found: Iterable[Suspect]) -> None:
        super().__init__(found)
        self._corpus = problem.corpus

    def sheet(self, own_columns: bool = True) -> Sheet:
        sheet = Sheet(Suspect._fields[:-1], [each[:-1] for each in self])
        rows = np.array([each.row for each in self], int)
        return after_own_columns(self._corpus if own_columns else None, rows, sheet)


@public()
def audit(problem: Problem) -> Suspects:
    """The labelled rows that a learner which never saw them labels otherwise, the surest first."""
    classes = problem.classes
    rows = classes.labelled[problem.placed[classes.labelled]]
    masks = validation_masks(classes.codes[rows], problem.families[rows], FOLDS, problem.random(0))
    problem.prepare()
    is_few = len(rows) < problem.placed.sum() / 2 and problem.collection is not None

    def scores(training: np.ndarray, tested: np.ndarray) -> np.ndarray:
        return (
            problem.completed(training)[tested]
            if is_few
            else problem.scores(problem.train(training), tested)
        )

    held_out = problem.held_out(rows, scores, masks)
    found = problem.calibration(held_out).probabilities(held_out.scores)
    members, guesses = classes.members[held_out.rows], chosen_labels(found, problem.is_multi)
    # How far the labels are from what the learner believes.
    gaps = np.abs(found - members)
    doubts = gaps.max(axis=1) if problem.is_multi else (gaps * (members | guesses)).sum(axis=1)
    order = np.argsort(-doubts, kind="stable")
    order = order[(members != guesses).any(axis=1)[order]]
    suspects = held_out.rows[order]
    cells = (
        pick(problem.documents.ids, suspects),
        *(
            label_cells(classes.names, each[order], classes.separator)
            for each in (members, guesses)
        ),
        found.min(axis=1, where=guesses, initial=1)[order].astype(float).round(4).tolist(),
        [None] * len(order) if problem.corpus is None else snippets(problem.corpus.take(suspects)),
        suspects.tolist(),
    )
    problem.note_classes()
    note(f"{counted(len(order), 'label')} to check, the likeliest mistakes first.")
    if unjudged := len(classes.labelled) - len(held_out.rows):
        note(f"{unjudged:,} cannot be judged: they are unplaced, or alone in their class.")
    return Suspects(problem, map(Suspect, *cells))
