"""The rule that gives a document its topics. It looks at that document alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.data.vectors import cosines
from ccgtool.similarity.algebra import Sparse
from ccgtool.similarity.balance import between
from ccgtool.tasks.topics.grouping import Nearness, pulls_on, word_totals

PURITY_POWER = 0.5  # How much more a word counts for being a topic's own.
SHARPNESS = 12  # Of the softmax over scores as parts of the best: 80% of it gets a tenth as much.
MEANING_IN_SCORES = 0.4, 0.8  # Where meaning helps, and where it leads.
LEAST_SHARE = 0.02  # A smaller share of a document is none.
# A document that fits its best topic less well, as a part of the usual fit, has no topic. The
# more meaning leads, the more any text at all is like some topic.
LEAST_FIT = 0.25
# Where meaning leads. Most rows with no known word say "no", "ok" or the like.
LEAST_FIT_WITH_WORDS, LEAST_FIT_WITHOUT = 0.4, 0.5


@dataclass(frozen=True, eq=False)
class Rule:
    """Scores documents against the topics of some bundles. A usual member scores 1."""

    weights: np.ndarray  # (words, topics)
    meanings: np.ndarray | None = None  # Those of the bundles.
    nearness: Nearness | None = None
    meaning_weight: float = 0
    word_share: float = 1
    lead: float = 0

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
        weight = share / max(float(usual), 1e-3)
        return cls(weights, meanings, nearness, weight, 1 - share, lead)

    def scores(self, words: Sparse, points: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """(documents, topics), from TF-IDF and shortened vectors; and whether each fits any."""
        alone = words @ self.weights
        fits_alone = alone.max(axis=1) >= LEAST_FIT
        if points is None or self.nearness is None or self.meanings is None:
            return alone, fits_alone
        by_words = np.float32(self.word_share) * alone
        by_meaning = self.nearness(points, pulls_on(points, self.meanings))
        # Some bundle is near to almost any text, so the fit goes by the topics' centres.
        fit = (by_words + self.meaning_weight * cosines(points, self.nearness.centres)).max(axis=1)
        lacks_words = (words.rows.lengths == 0) & (self.word_share > 0)
        fits = fit >= np.where(
            lacks_words, self._least_fit(LEAST_FIT_WITHOUT), self._least_fit(LEAST_FIT_WITH_WORDS)
        )
        has_vector = np.any(points, axis=1)
        scores = np.where(has_vector[:, None], by_words + self.meaning_weight * by_meaning, alone)
        return scores, np.where(has_vector, fits, fits_alone)

    def _least_fit(self, where_meaning_leads: float) -> float:
        return max(between(LEAST_FIT, where_meaning_leads, self.lead), LEAST_FIT)


def as_shares(scores: np.ndarray) -> np.ndarray:
    """Rows that sum to 1. A document that is half one topic and half another scores alike."""
    best = scores.max(axis=1, keepdims=True).clip(min=1e-30)
    shares = np.exp(SHARPNESS * (scores / best - 1))
    return shares / shares.sum(axis=1, keepdims=True).clip(min=1e-30)
