"""Learning from the unlabelled rows as well, which is what makes a few labels go far.

They add two inputs. One is the grid's features averaged over each document's neighbours. The
other is the verdict of naive Bayes on the words, learnt from the current guesses for all rows.
The machine itself only ever fits true labels, so it can discount either when classes are not the
clusters that the documents form. The constants were set on eleven corpora together.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.features import Matrix, unit_rows
from ccgtool.similarity.graph import neighbour_graph, smoothed
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import enough_held_out
from ccgtool.tasks.classify.svm import ABSENT, LinearMachine
from ccgtool.tasks.classify.views import View, encoded, encoders_of

_ROUNDS = 4
_SMOOTH_RANK = 128
_GRID_IN_GRAPH = 0.05  # Beside words, whose cosines are far smaller and find replies and copies.
_SMOOTH, _GRID, _WORDS, _VERDICT = 0.25, 0.15, 0.35, 0.4  # Strengths, as in svm.py.
_GUESSES = Calibration(2.5)  # For standardised scores.
_WORD_PRIOR = 0.05


@dataclass(frozen=True, eq=False)
class Collection:
    """What can be known of the placed documents without any label."""

    rows: np.ndarray
    smooth: np.ndarray  # (rows, features)
    grids: list[np.ndarray]
    words: list[Matrix]
    graph: Matrix

    @staticmethod
    def suits(views: Sequence[View]) -> bool:
        """It takes a grid. A corpus alone stays the plain TF-IDF baseline."""
        kinds = {type(view.source) for view in views}
        return Embedding in kinds and kinds <= {Embedding, Corpus}

    @classmethod
    def of(cls, views: Sequence[View], rows: np.ndarray, random: np.random.Generator) -> Collection:
        inputs = list(map(unit_rows, encoded(encoders_of(views, rows, random), views, rows)))
        grids = [matrix for matrix in inputs if isinstance(matrix, np.ndarray)]
        words = [matrix for matrix in inputs if not isinstance(matrix, np.ndarray)]
        layout = np.hstack(grids) / len(grids) ** 0.5
        if min(layout.shape) > _SMOOTH_RANK:
            layout = layout @ main_directions(layout, _SMOOTH_RANK, random)[0]
        weights = [_GRID_IN_GRAPH] + [1 / len(words) for _ in words]
        graph = neighbour_graph([layout, *words], weights, layout, random)
        return cls(rows, unit_rows(smoothed(graph, layout, 0.8, 10)), grids, words, graph)

    def scores(self, labelled: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
        """(rows, classes), given the classes of some of the rows."""
        known = np.searchsorted(self.rows, labelled)
        present, codes = np.unique(codes, return_inverse=True)
        truth = np.eye(len(present), dtype=np.float32)[codes]
        fixed = [self.smooth, *self.grids, *self.words]
        strengths = [_SMOOTH] + [_GRID / len(self.grids) for _ in self.grids]
        strengths += [_WORDS / len(self.words) for _ in self.words]

        def learn(inputs: list[Matrix], strengths: list[float]) -> np.ndarray:
            training = [matrix[known] for matrix in inputs]
            machine = LinearMachine.fit(training, np.array(strengths), codes, len(present))
            return _standardised(machine.scores(inputs))

        scores = learn(fixed, strengths)
        for _ in range(_ROUNDS if self.words else 0):
            guesses = _GUESSES.probabilities(scores).astype(np.float32)
            guesses[known] = truth
            verdict = np.sum([_word_verdict(words, guesses) for words in self.words], axis=0)
            verdict = unit_rows(smoothed(self.graph, _standardised(verdict), 0.5, 4))
            scores = learn([*fixed, verdict], [*strengths, _VERDICT])
            # People label a few of each class, however common it is: lean toward the true shares.
            scores += 0.5 * np.log(guesses.mean(axis=0) / truth.mean(axis=0)) / _GUESSES.sharpness
        every_class = np.full((len(self.rows), n_classes), ABSENT)
        every_class[:, present] = scores
        return every_class

    def calibration(
        self, labelled: np.ndarray, codes: np.ndarray, n_classes: int, random: np.random.Generator
    ) -> Calibration:
        """A label colours its neighbours' guesses, so it is held out of all the learning."""
        scores, truth = [np.empty((0, n_classes))], [codes[:0]]
        for mask in enough_held_out(codes, random):
            found = self.scores(labelled[~mask], codes[~mask], n_classes)
            scores.append(found[np.searchsorted(self.rows, labelled[mask])])
            truth.append(codes[mask])
        return Calibration.of(np.vstack(scores), np.concatenate(truth))


def _standardised(scores: np.ndarray) -> np.ndarray:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return centred / (centred.std() or 1)


def _word_verdict(words: Matrix, guesses: np.ndarray) -> np.ndarray:
    """(documents, classes): naive Bayes log-likelihoods, each less the document's own part."""
    counts = words.T @ guesses
    totals = counts.sum(axis=0) + 1e-6
    # A prior in proportion to the class, or else rare words would favour rare classes.
    counts += _WORD_PRIOR * totals / totals.mean()
    own_part = guesses * (words.power(2) @ (1 / counts))  # To first order.
    return words @ np.log(counts / counts.sum(axis=0)) - own_part
