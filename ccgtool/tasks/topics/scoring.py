"""The rule that gives a document its topics. It looks at that document alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.similarity.algebra import Sparse
from ccgtool.similarity.balance import between
from ccgtool.tasks.topics.grouping import Nearness, pulls_on, word_totals

PURITY_POWER = 0.5  # How much more a word counts for being a topic's own.
SHARPNESS = 12  # Of the softmax over scores as parts of the best: 80% of it gets a tenth as much.
MEANING_IN_SCORES = 0.4, 0.8  # Where meaning helps, and where it leads.
LEAST_SHARE = 0.02  # A smaller share of a document is none.
LEAST_FIT = 0.25  # A document whose best score is below this part of the usual one has no topic.


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores documents against the topics of some bundles. A usual member scores 1."""

    weights: np.ndarray  # (words, topics)
    meanings: np.ndarray | None = None  # Those of the bundles.
    nearness: Nearness | None = None
    meaning_weight: float = 0

    @classmethod
    def of(cls, bundles: Bundles, members: np.ndarray, topics: np.ndarray, lead: float) -> Rule:
        count = int(topics.max()) + 1
        totals = word_totals(bundles.words.take(members), topics, count)
        shares = totals / totals.sum(axis=0).clip(min=1e-30)
        purity = shares / shares.sum(axis=1, keepdims=True).clip(min=1e-30)
        weights = np.sqrt(shares) * purity**PURITY_POWER
        sizes = bundles.sizes[members]
        weights /= max((totals * weights).sum() / sizes.sum(), np.float32(1e-30))
        if bundles.meanings is None:
            return cls(weights)
        meanings = bundles.meanings[members].astype(np.float32)
        nearness = Nearness.of(meanings * sizes[:, None], topics, count, lead)
        usual = sizes @ np.vecdot(meanings, nearness.centres[topics]) / sizes.sum()
        share = between(*MEANING_IN_SCORES, lead) if len(weights) else 1
        return cls((1 - share) * weights, meanings, nearness, share / max(float(usual), 1e-3))

    def scores(self, words: Sparse, points: np.ndarray | None) -> np.ndarray:
        """(documents, topics), from TF-IDF and shortened vectors."""
        scores = words @ self.weights
        if points is None or self.nearness is None or self.meanings is None:
            return scores
        by_meaning = self.meaning_weight * self.nearness(points, pulls_on(points, self.meanings))
        return np.where(np.any(points, axis=1, keepdims=True), scores + by_meaning, scores)


def as_shares(scores: np.ndarray) -> np.ndarray:
    """Rows that sum to 1. A document that is half one topic and half another scores alike."""
    best = scores.max(axis=1, keepdims=True).clip(min=1e-30)
    shares = np.exp(SHARPNESS * (scores / best - 1))
    return shares / shares.sum(axis=1, keepdims=True).clip(min=1e-30)
