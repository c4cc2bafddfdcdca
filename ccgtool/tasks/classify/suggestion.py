"""Which documents to label next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ccgtool.data.columns import label_key
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular, in_place_of_ids
from ccgtool.data.snippets import snippets
from ccgtool.errors import CcgError
from ccgtool.keywords import public
from ccgtool.reporting import counted, note
from ccgtool.similarity.algebra import Sparse
from ccgtool.similarity.clustering import k_means, spread_out_centres
from ccgtool.similarity.features import squared_lengths
from ccgtool.tasks.classify.calibration import chosen_labels
from ccgtool.tasks.classify.classes import label_cells
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.unlabelled import shortened
from ccgtool.tasks.classify.views import views_of

_MOST_CANDIDATES = 20_000
_LANDMARKS = 2000


class Suggestion(NamedTuple):
    id: str
    guess: str | None  # None until two classes have labels.
    probability: float | None
    stands_for: int  # How many of the unlabelled documents are nearer to it than to the others.
    snippet: str | None
    row: int


class Suggestions(Tabular, list[Suggestion]):
    def __init__(self, problem: Problem, found: Iterable[Suggestion]) -> None:
        super().__init__(found)
        self._problem = problem

    def sheet(self, own_columns: bool = True) -> Sheet:
        columns = Suggestion._fields[: -2 if self._problem.corpus is None else -1]
        sheet = Sheet(columns, [each[: len(columns)] for each in self])
        if (own_rows := self._problem.own_rows) is None or not own_columns:
            return sheet
        return in_place_of_ids(own_rows.take(np.array([each.row for each in self])), sheet)


@public()
def suggest(problem: Problem, count: int) -> Suggestions:
    """Unlabelled documents that are doubtful, typical of many others, and unlike each other.

    They lie at the centres of k-means weighted by doubt. With no labels yet, all are doubtful.
    """
    keys = list(map(label_key, problem.documents.labels))
    is_labelled = np.array(list(map(bool, keys)))
    # A copy of a labelled text would teach nothing.
    copies = np.asarray(
        problem.documents.fingerprints
        if problem.documents.fingerprints is not None
        else problem.families
    )
    is_open = problem.placed & ~np.isin(copies, copies[is_labelled])
    if not is_open.any():
        raise CcgError(
            f"{problem.name} has no unlabelled document with a known word, so there is nothing to "
            "suggest. Vectorize the unlabelled rows too."
        )
    random = problem.random(5)
    candidates = np.sort(random.permutation(np.flatnonzero(is_open))[:_MOST_CANDIDATES])
    found = None
    doubt = np.ones(len(candidates), np.float32)
    if (
        problem.descriptions
        or len({keys[row] for row in np.flatnonzero(problem.placed)} - {""}) > 1
    ):
        labelled = problem.classes.labelled
        calibration = problem.calibration(problem.held_out_of_completion(labelled))
        found = calibration.probabilities(problem.completed(labelled)[candidates])
        doubt = _doubt(found, problem.classes.sizes(labelled), problem.is_multi)
    points = _points(problem, candidates, random)
    count = min(count, len(np.unique(copies[candidates])))
    clusters, centres = k_means(points, spread_out_centres(points, count, random, doubt), 20, doubt)
    sizes = np.bincount(clusters, minlength=count) * is_open.sum() / len(candidates)
    halved_lengths = squared_lengths(points) / 2
    chosen = []
    for cluster in np.argsort(-np.bincount(clusters, doubt, count), kind="stable"):
        at = (points @ centres[cluster] - halved_lengths).argmax()
        row = int(candidates[at])
        halved_lengths[copies[candidates] == copies[row]] = np.inf  # No text is suggested twice.
        guess = probability = text = None
        if found is not None:
            classes = problem.classes
            [guess] = label_cells(
                classes.names, chosen_labels(found[at, None], problem.is_multi), classes.separator
            )
            probability = round(float(found[at].max()), 4)
        if problem.corpus is not None:
            [text] = snippets(problem.corpus.take(slice(row, row + 1)))
        chosen.append(
            Suggestion(
                problem.documents.ids[row], guess, probability, round(sizes[cluster]), text, row
            )
        )
    note(f"{counted(count, 'document')} to label next.")
    return Suggestions(problem, chosen)


def _doubt(found: np.ndarray, sizes: np.ndarray, is_multi: bool) -> np.ndarray:
    """Near calls count most, and so do large classes with few labels, which blur the totals."""
    margins = (
        np.abs(2 * found - 1).min(axis=1)
        if is_multi
        else np.ptp(np.sort(found, axis=1)[:, -2:], axis=1)
    )
    rows_a_label = found.sum(axis=0) / (sizes + 1)
    return ((1.001 - margins) * (found @ rows_a_label / found.sum(axis=1)) ** 0.5).astype(
        np.float32
    )


def _points(problem: Problem, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if (collection := problem.collection) is not None:
        return collection.place[np.searchsorted(collection.rows, rows)]
    [view, *_] = views_of(problem.inputs[:1], problem.inputs[:1], problem.measure)
    block = view.block(view.learnt(random.permutation(rows)[:_LANDMARKS], 2), rows)
    return shortened(Sparse(block) if isinstance(block, Rows) else block, random)
