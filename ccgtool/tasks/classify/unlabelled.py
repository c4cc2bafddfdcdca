"""Learning from the unlabelled rows as well, which is what makes a few labels go far.

They add two inputs. One is each document's place averaged over its neighbours. The other is the
verdict of naive Bayes on the terms, learnt from the current guesses for all rows. The machine
itself only ever fits true labels, so it can discount either when classes are not the clusters
that the documents form.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.similarity.algebra import Sparse, main_directions
from ccgtool.similarity.balance import between
from ccgtool.similarity.features import unit_rows
from ccgtool.similarity.graph import neighbour_graph, smoothed
from ccgtool.tasks.classify.calibration import Calibration, chosen_labels
from ccgtool.tasks.classify.linear import Block, Features
from ccgtool.tasks.classify.supervised import blocks_of
from ccgtool.tasks.classify.views import GridView, MeaningView, TermView, View

ROUNDS = 3
PLACE_RANK = 128
GRID_IN_GRAPH = 0.05  # Beside terms, whose cosines are far smaller and find replies and copies.
PLACE, GRID, TERMS, VERDICT = 0.25, 0.3, 0.7, 0.8  # Strengths, as in linear.py.
# These are for where meaning helps, and for where it leads.
MEANING = 0.1, 1.0
MEANING_IN_GRAPH = 0.1, 3.0
MEANING_IN_PLACE = 0.3, 0.8
MEANING_IN_VERDICT = 0.35, 0.2
PLACE_GAIN = 0.0, 1.4  # Of its strength and the verdict's.
NEIGHBOURS_IN_VERDICT, NEIGHBOURS_IN_SCORES = 0.2, 0.35
RELEARNING, RELEARNT_SHARE = 0.2, 0.8  # A strength; and the result's part, if few rows have labels.
LEANING = 1.2  # How far the guesses lean toward the shares that they give.
_GUESSES = Calibration(False, 2.5)  # For standardised scores.
_TERM_PRIOR = 0.05


@dataclass(frozen=True, eq=False)
class Collection:
    """What can be known of the placed documents without any label."""

    rows: np.ndarray
    place: np.ndarray  # (rows, features)
    terms: Sparse | None
    meaning: np.ndarray | None
    lead: float
    graph: Sparse
    blocks: list[Block]
    strengths: list[float]

    @staticmethod
    def suits(views: Sequence[View]) -> bool:
        return all(isinstance(view, TermView | GridView | MeaningView) for view in views)

    @classmethod
    def of(
        cls,
        views: Sequence[View],
        rows: np.ndarray,
        n_classes: int,
        lead: float,
        random: np.random.Generator,
    ) -> Collection:
        blocks = blocks_of(views, [view.learnt(rows, n_classes) for view in views], rows)

        def joined(kind: type) -> Any:
            own: list[Any] = [
                block for view, block in zip(views, blocks, strict=True) if isinstance(view, kind)
            ]
            if own and kind is TermView:
                return Rows.side_by_side(own).scaled(np.full(len(rows), len(own) ** -0.5))
            return unit_rows(np.hstack(list(map(unit_rows, own)))) if own else None

        terms, grid, meaning = map(joined, (TermView, GridView, MeaningView))
        sparse = None if terms is None else Sparse(terms)
        share = between(*MEANING_IN_PLACE, lead)
        layout = shortened(
            sparse if grid is None and sparse else meaning if grid is None else grid, random
        )
        place = layout
        if meaning is not None:
            place = np.hstack(
                [(1 - share) ** 0.5 * layout, share**0.5 * shortened(meaning, random)]
            )
        nearness = [
            (layout, GRID_IN_GRAPH),
            (terms, 1),
            (meaning, between(*MEANING_IN_GRAPH, lead)),
        ]
        graph = neighbour_graph([each for each in nearness if each[0] is not None], place, random)
        place = unit_rows(smoothed(graph, place, 0.8, 10))
        inputs = [
            (place, PLACE * (1 + between(*PLACE_GAIN, lead))),
            (grid, GRID),
            (terms, TERMS),
            (meaning, between(*MEANING, lead)),
        ]
        kept, strengths = zip(*(each for each in inputs if each[0] is not None), strict=True)
        return cls(rows, place, sparse, meaning, lead, graph, list(kept), list(strengths))

    @cached_property
    def _fixed(self) -> Features:
        return Features.of(self.blocks, self.strengths)

    def scores(self, labelled: np.ndarray, members: np.ndarray, is_multi: bool) -> np.ndarray:
        """(rows, classes), given the classes of some of the rows."""
        known = np.searchsorted(self.rows, labelled)
        present = members.sum(axis=0) > 0
        members = members[:, present]
        truth = members / members.sum(axis=1, keepdims=True, dtype=np.float32)

        def learn(features: Features) -> np.ndarray:
            weights = features.take(known).fitted(members)
            return features.scores(weights, members.shape[1])

        scores = learn(self._fixed)
        strength = VERDICT * (1 + between(*PLACE_GAIN, self.lead))
        leaning = np.zeros(members.shape[1], np.float32)
        for _ in range(ROUNDS if self.terms else 0):
            guesses = _GUESSES.probabilities(standardised(scores) + leaning)
            guesses[known] = truth
            scores = learn(self._fixed.beside(self._verdict(guesses), strength))
            # People label a few of each class, however common it is: lean toward the true shares.
            ratios = guesses.mean(axis=0) / truth.mean(axis=0)
            leaning = (not is_multi) * LEANING * np.log(ratios) / _GUESSES.sharpness
        if not is_multi:
            scores = smoothed(self.graph, standardised(scores) + leaning, NEIGHBOURS_IN_SCORES, 4)
            scores = self._relearnt(scores, known, members)
        every_class = np.full((len(self.rows), len(present)), scores.min() - 1, np.float32)
        every_class[:, present] = scores
        return every_class

    @cached_property
    def _own(self) -> Features:
        """Each document's terms and meaning, without its neighbours'."""
        assert self.terms is not None
        if self.meaning is None:
            return Features.of([self.terms.rows], [RELEARNING])
        strengths = [RELEARNING, RELEARNING * between(*MEANING, self.lead)]
        return Features.of([self.terms.rows, self.meaning], strengths)

    def _relearnt(self, scores: np.ndarray, known: np.ndarray, members: np.ndarray) -> np.ndarray:
        """A weak machine learns all the guesses, and overrules those that go against the rest."""
        if self.terms is None:
            return scores
        guesses = chosen_labels(scores, False)
        guesses[known] = members
        relearnt = self._own.scores(self._own.fitted(guesses), members.shape[1])
        share = RELEARNT_SHARE * (1 - len(known) / len(scores))
        return (1 - share) * standardised(scores) + share * standardised(relearnt)

    def _verdict(self, guesses: np.ndarray) -> np.ndarray:
        assert self.terms is not None
        verdict = standardised(_naive_bayes(self.terms, self._squares, guesses))
        if self.meaning is not None:
            sums = guesses.T @ self.meaning
            nearness = (self.meaning @ sums.T - guesses) / np.linalg.norm(sums, axis=1).clip(
                min=1e-9
            )
            share = between(*MEANING_IN_VERDICT, self.lead)
            verdict = (1 - share) * verdict + share * standardised(nearness)
        return unit_rows(smoothed(self.graph, verdict, NEIGHBOURS_IN_VERDICT, 4))

    @cached_property
    def _squares(self) -> Sparse:
        assert self.terms is not None
        return Sparse(self.terms.rows.with_data(self.terms.rows.data**2))


def shortened(matrix: Sparse | np.ndarray, random: np.random.Generator) -> np.ndarray:
    points = matrix @ main_directions(matrix, PLACE_RANK, random)[0]
    return unit_rows(points - points.mean(axis=0))


def standardised(scores: np.ndarray) -> np.ndarray:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return centred / (centred.std() or np.float32(1))


def _naive_bayes(terms: Sparse, squares: Sparse, guesses: np.ndarray) -> np.ndarray:
    """(documents, classes): log-likelihoods, each less the document's own part."""
    counts = terms.T @ guesses
    totals = counts.sum(axis=0) + np.float32(1e-6)
    # A prior in proportion to the class, or else rare terms would favour rare classes.
    counts += _TERM_PRIOR * totals / totals.mean()
    own_part = guesses * (squares @ (1 / counts))  # To first order.
    return terms @ np.log(counts / counts.sum(axis=0)) - own_part
