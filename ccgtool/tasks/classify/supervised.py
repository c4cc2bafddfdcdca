"""Learning from labelled rows alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccgtool.similarity.balance import between
from ccgtool.tasks.classify.linear import Block, Features
from ccgtool.tasks.classify.views import GridView, MeaningView, TermView, View

# Strengths, as in linear.py. Inputs of one kind share theirs.
WORDS = 1.0
GRID_BESIDE_WORDS, GRID_ALONE = 0.04, 1.0
MEANING = 0.3, 0.6  # Where it helps, and where it leads,
MEANING_WITHOUT_WORDS = 3  # and how many times that with no words beside it.


def strengths_of(views: Sequence[View], lead: float) -> list[float]:
    kinds = list(map(type, views))
    has_words = TermView in kinds
    by_kind = {
        GridView: GRID_BESIDE_WORDS if has_words else GRID_ALONE,
        MeaningView: between(*MEANING, lead) * (1 if has_words else MEANING_WITHOUT_WORDS),
    }
    return [by_kind.get(kind, WORDS) / kinds.count(kind) for kind in kinds]


def blocks_of(views: Sequence[View], learnt: Sequence[Any], rows: np.ndarray) -> list[Block]:
    return [view.block(own, rows) for view, own in zip(views, learnt, strict=True)]


@dataclass(frozen=True, eq=False)
class Linear:
    learnt: list[Any]  # For each view.
    strengths: list[float]
    weights: np.ndarray
    n_classes: int

    @classmethod
    def train(
        cls, views: Sequence[View], rows: np.ndarray, members: np.ndarray, lead: float
    ) -> Linear:
        """`members` is (rows, classes), true for each row's own."""
        learnt = [view.learnt(rows, members.shape[1]) for view in views]
        strengths = strengths_of(views, lead)
        weights = Features.of(blocks_of(views, learnt, rows), strengths).fitted(members)
        return cls(learnt, strengths, weights, members.shape[1])

    def scores(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        features = Features.of(blocks_of(views, self.learnt, rows), self.strengths)
        return features.scores(self.weights, self.n_classes)

    def familiarity(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        """From 0, if no term of a row is known, to 1."""
        pairs = zip(views, self.learnt, strict=True)
        each = [
            view.counted.features(own, rows)[1] for view, own in pairs if isinstance(view, TermView)
        ]
        return np.max(each, axis=0) if each else np.ones(len(rows))
