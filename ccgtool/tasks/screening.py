"""Skipping most of an exact search, by cheap upper bounds on the scores.

Λ is smooth, so sums over small blocks of cells hold nearly all of a document's features. What they
miss of a dot product is at most the product of the two missing lengths (Cauchy-Schwarz). Only the
pairs whose bound could still enter a query's list are scored in full.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.tasks.features import Matrix, Part, Space, half_window, squared_lengths

_FEWEST_QUERIES = 200  # With fewer, making the targets' sketches costs more than it saves.
_MOST_RESCORED = 0.01  # Of a tile. Beyond that, one matrix product is quicker.
_ROUNDING = 2e-5


@dataclass(frozen=True, eq=False)
class Screen:
    queries: np.ndarray
    sketches: np.ndarray
    grid: tuple[int, ...]
    block: tuple[int, ...]

    @classmethod
    def of(cls, queries: Matrix, part: Part, space: Space) -> Screen | None:
        """For the features of `part`; None where screening would not pay."""
        if not isinstance(part, Embedding) or space.intersects or space.measure.of != "cells":
            return None
        grid, block = part.torus.grid, half_window(part)
        if len(queries) < _FEWEST_QUERIES or prod(block) < 3:
            return None
        return cls(queries, _sketches(queries, grid, block), grid, block)

    def scores(self, targets: np.ndarray, floors: np.ndarray) -> np.ndarray:
        """(queries, targets): the dot products, or -inf for some below their query's floor."""
        if (floors > 0).mean() > 0.5:
            bounds = self.sketches @ _sketches(targets, self.grid, self.block).T
            pairs = np.flatnonzero(bounds > floors[:, None])
            if len(pairs) <= _MOST_RESCORED * bounds.size:
                scores = np.full_like(bounds, -np.inf)
                for some in np.array_split(pairs, len(pairs) * targets.shape[1] // 200_000 + 1):
                    rows, columns = np.divmod(some, len(targets))
                    scores[rows, columns] = np.vecdot(self.queries[rows], targets[columns])
                return scores
        return self.queries @ targets.T


def _sketches(features: np.ndarray, grid: tuple[int, ...], block: tuple[int, ...]) -> np.ndarray:
    """Short vectors whose dot products are at least those of the features."""
    sums = features.reshape(-1, *grid)
    for axis, side in enumerate(block, start=1):
        along = np.moveaxis(sums, axis, 0)
        pooled = along[::side].copy(order="K")
        for offset in range(1, side):
            pooled[: len(along[offset::side])] += along[offset::side]
        sums = np.moveaxis(pooled, 0, axis)
    kept = sums.reshape(len(features), -1) / np.float32(prod(block) ** 0.5)
    missing = (1 + _ROUNDING) * squared_lengths(features) - squared_lengths(kept)
    return np.column_stack([kept, np.sqrt(missing.clip(0))])
