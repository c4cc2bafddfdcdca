"""The rule that gives a document its topics. It looks at that document alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.similarity.algebra import Sparse
from ccgtool.tasks.topics.grouping import word_totals

PURITY_POWER = 0.5  # How much more a word counts for being a topic's own.
SHARPNESS = 12  # Of the softmax over scores as parts of the best: 80% of it gets a tenth as much.
LEAST_SHARE = 0.02  # A smaller share of a document is none.
LEAST_FIT = 0.25  # A document whose best score is below this part of the usual one has no topic.


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores documents against the topics of some bundles. A usual member scores 1."""

    weights: np.ndarray  # (words, topics)

    @classmethod
    def of(cls, bundles: Bundles, members: np.ndarray, topics: np.ndarray) -> Rule:
        totals = word_totals(bundles.words.take(members), topics, int(topics.max()) + 1)
        shares = totals / totals.sum(axis=0).clip(min=1e-30)
        purity = shares / shares.sum(axis=1, keepdims=True).clip(min=1e-30)
        weights = np.sqrt(shares) * purity**PURITY_POWER
        usual = (totals * weights).sum() / bundles.sizes[members].sum()
        return cls(weights / max(usual, np.float32(1e-30)))

    def scores(self, words: Sparse) -> np.ndarray:
        """(documents, topics), from TF-IDF."""
        return words @ self.weights


def as_shares(scores: np.ndarray) -> np.ndarray:
    """Rows that sum to 1. A document that is half one topic and half another scores alike."""
    best = scores.max(axis=1, keepdims=True).clip(min=1e-30)
    shares = np.exp(SHARPNESS * (scores / best - 1))
    return shares / shares.sum(axis=1, keepdims=True).clip(min=1e-30)
