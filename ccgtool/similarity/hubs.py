"""Holding back hubs: targets that lie near many queries of another modality, and so crowd lists.

A target's offset is a soft maximum of its scores for the typical queries that `fit --onto` keeps.
It therefore owes nothing to the other queries of a batch.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.pairing import Pairing
from ccgtool.similarity.algebra import Sparse
from ccgtool.similarity.clustering import learnt_codebook, nearest_centres
from ccgtool.similarity.features import Matrix, Measure, Space, Vectorized

MOST_GROUPS = 128
FEWEST_IN_GROUP = 10  # So that no mean shows a document.
SHARPNESS = 10  # How far an offset leans from the mean of a target's scores to their maximum.
# The feature by which a query takes on offsets. At about their size, screening stays tight.
_LEVER = 0.25
_MEASURE = Measure("centred")


def pairing_of(own: Embedding, other: Embedding, random: np.random.Generator) -> Pairing | None:
    """From the two sides of some distinct pairs; None if they are too few."""
    if not (count := min(len(own) // (2 * FEWEST_IN_GROUP), MOST_GROUPS)):
        return None
    sides = [Space.around([b], _MEASURE).features(a) for a, b in ((own, other), (other, own))]
    points = sides[0] - sides[0].mean(axis=0)
    groups = nearest_centres(points, learnt_codebook(points, count, random, on_sphere=True)[0])
    sizes = np.bincount(groups)
    members = Sparse.of_members(groups, len(sizes), 1 / sizes[groups])
    kept = sizes >= FEWEST_IN_GROUP
    return Pairing(np.array([(members @ side)[kept] for side in sides], np.float16), sizes[kept])


@dataclass(frozen=True, eq=False, kw_only=True)
class Across(Space):
    """A space with one more feature, which takes each target's offset from its scores."""

    typical: np.ndarray | None  # (groups, features). None on the side of the queries.
    shares: np.ndarray

    @property
    def of_queries(self) -> Space:
        return replace(self, typical=None)

    def features(self, part: Vectorized, rows: slice = slice(None)) -> Matrix:
        own = super().features(part, rows)
        if self.typical is None:
            return np.column_stack([own, np.full(len(own), _LEVER, np.float32)])
        offsets = np.log(np.exp(SHARPNESS * (own @ self.typical.T)) @ self.shares) / SHARPNESS
        return np.column_stack([own, -offsets / _LEVER])


def without_hubs(space: Space, query: Vectorized, target: Vectorized) -> Space:
    """With offsets, if the two sides are different modalities and the measure is the default."""
    if not (isinstance(query, Embedding) and isinstance(target, Embedding)):
        return space
    pairing = target.pairing or query.pairing
    if pairing is None or query.pairing == target.pairing or space.measure != _MEASURE:
        return space
    typical = pairing.means[1 if target.pairing else 0].astype(np.float32)
    shares = (pairing.sizes / pairing.sizes.sum()).astype(np.float32)
    return Across(**vars(space), typical=typical, shares=shares)
