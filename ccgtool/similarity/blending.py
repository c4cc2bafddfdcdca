"""Comparing documents by their meaning as well as by their words or places."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.vectors import centre_of
from ccgtool.similarity.balance import between, lead_in
from ccgtool.similarity.features import Matrix, Space, Vectorized

# Meaning's part of a similarity, where it helps and where it leads.
BESIDE_A_GRID, BESIDE_WORDS = (0.75, 0.85), (0.75, 0.95)


@dataclass(frozen=True, eq=False)
class Both:
    own: Matrix
    meaning: np.ndarray

    def __getitem__(self, rows: Any) -> Both:
        return Both(self.own[rows], self.meaning[rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend(Space):
    """A space, beside the cosines of vectors around the targets' centre."""

    meaning_centre: np.ndarray
    share: float

    def features(self, part: Vectorized, rows: slice = slice(None)) -> Matrix:
        assert part.vectors is not None
        own = super().features(part, rows)
        meaning = part.vectors.take(rows).around(self.meaning_centre)
        if isinstance(own, np.ndarray) and not self.intersects:
            return np.hstack([(1 - self.share) ** 0.5 * own, self.share**0.5 * meaning])
        return Both(own, meaning)

    def comparer(self, targets: Matrix) -> Callable[[Matrix], np.ndarray]:
        if not isinstance(targets, Both):
            return super().comparer(targets)
        compare_own = super().comparer(targets.own)

        def compare(queries: Both) -> np.ndarray:
            scores = queries.meaning @ targets.meaning.T
            scores *= self.share
            scores += np.float32(1 - self.share) * compare_own(queries.own)
            return scores

        return compare


def blended(space: Space, query: Vectorized, targets: Iterable[Vectorized]) -> Space:
    """With meaning, if both sides have vectors of one origin."""
    if query.vectors is None:
        return space
    total = np.zeros(query.vectors.origin.width)
    count = 0
    lead = None
    for part in targets:
        if part.vectors is None or not part.vectors.origin.suits(query.vectors.origin):
            return space
        total += part.vectors.values.sum(axis=0, dtype=np.float32)
        count += int(part.vectors.filled.sum())
        lead = lead or lead_in(part)
    share = between(*(BESIDE_A_GRID if isinstance(query, Embedding) else BESIDE_WORDS), lead or 0)
    return Blend(**vars(space), meaning_centre=centre_of(total, count), share=share)
