"""Which documents to label next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ccgtool.data.columns import label_key
from ccgtool.data.sheets import Sheet, Tabular, in_place_of_ids
from ccgtool.data.snippets import snippets
from ccgtool.errors import CcgError
from ccgtool.keywords import public
from ccgtool.reporting import counted, note
from ccgtool.similarity.features import products, squared_lengths
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.svm import solved
from ccgtool.tasks.classify.views import RANK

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
    from sklearn.cluster import KMeans

    keys = list(map(label_key, problem.documents.labels))
    is_open = problem.placed & np.array([not key for key in keys])
    if not is_open.any():
        raise CcgError(
            f"{problem.name} has no unlabelled document with a known word, so there is nothing to "
            "suggest. Vectorize the unlabelled rows too."
        )
    candidates = np.sort(problem.random(5).permutation(np.flatnonzero(is_open))[:_MOST_CANDIDATES])
    found, doubt = None, np.ones(len(candidates))
    if len({keys[row] for row in np.flatnonzero(problem.placed)} - {""}) > 1:
        found = problem.complete(problem.classes.labelled)[candidates]
        doubt = 1.001 - np.diff(np.sort(found, axis=1)[:, -2:], axis=1).ravel()
    if (collection := problem.collection) is not None:
        features = collection.smooth[np.searchsorted(collection.rows, candidates)]
    else:
        view, some = problem.views[0], problem.random(6).permutation(candidates)[:_LANDMARKS]
        features = view.encoder(some, RANK, problem.random(7))(view, candidates)
    count = min(count, len(candidates))
    means = KMeans(count, n_init=1, max_iter=20, random_state=problem.seed)
    solved(lambda: means.fit(features, sample_weight=doubt))
    sizes = np.bincount(means.labels_, minlength=count) * is_open.sum() / len(candidates)
    halved_lengths, chosen = squared_lengths(features) / 2, []
    for cluster in np.argsort(-np.bincount(means.labels_, doubt, count), kind="stable"):
        nearness = (
            products(features, means.cluster_centers_[cluster, None]).ravel() - halved_lengths
        )
        at = nearness.argmax()
        halved_lengths[at] = np.inf  # No document is suggested twice.
        guess = None if found is None else problem.classes.names[found[at].argmax()]
        probability = None if found is None else round(float(found[at].max()), 4)
        row = int(candidates[at])
        text = (
            None
            if problem.corpus is None
            else snippets(problem.corpus.take(slice(row, row + 1)))[0]
        )
        chosen.append(
            Suggestion(
                problem.documents.ids[row], guess, probability, round(sizes[cluster]), text, row
            )
        )
    note(f"{counted(count, 'document')} to label next.")
    return Suggestions(problem, chosen)
