"""The paper's classifier for the plain counting grid: the nearest neighbour on the torus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.matching import Comparable
from ccgtool.data.torus import Torus, squared_distances
from ccgtool.errors import CcgError

_NOWHERE = -1


class Positions(NamedTuple):
    torus: Torus
    of_document: np.ndarray  # (documents, grids): the likeliest position on each grid


def positions_view(source: Comparable) -> Positions:
    if not isinstance(source, Embedding):
        raise CcgError(
            f"{source.name} is not an embedding, and `--method nearest` needs places on a grid. "
            "Give it a file from `ccg embed`."
        )
    positions = np.full((len(source), source.n_grids), _NOWHERE)
    for grid in range(source.n_grids):
        theta = source.theta_of(grid)
        filled = np.flatnonzero(theta.lengths)
        at_peak = theta.where(theta.data == np.repeat(theta.row_maxima(), theta.lengths))
        positions[filled, grid] = at_peak.indices[at_peak.indptr[filled]]
    return Positions(source.torus, positions)


@dataclass(frozen=True, eq=False)
class Nearest:
    """Training documents that are equally near share the vote, and several grids add theirs."""

    training: list[np.ndarray]  # For each input, the positions of the training rows.
    members: np.ndarray

    @classmethod
    def train(cls, views: Sequence[Positions], rows: np.ndarray, members: np.ndarray) -> Nearest:
        return cls([view.of_document[rows] for view in views], members)

    def scores(self, views: Sequence[Positions], rows: np.ndarray) -> np.ndarray:
        votes = []
        for view, training in zip(views, self.training, strict=True):
            for known, asked in zip(training.T, view.of_document[rows].T, strict=True):
                votes.append(self._votes_on(view.torus, known, asked))
        return np.mean(votes, axis=0)

    def _votes_on(self, torus: Torus, known: np.ndarray, asked: np.ndarray) -> np.ndarray:
        n_classes = self.members.shape[1]
        occupied, slots = np.unique(known[known != _NOWHERE], return_inverse=True)
        counts = np.zeros((len(occupied), n_classes))
        np.add.at(counts, slots, self.members[known != _NOWHERE])

        def vote(position: int) -> np.ndarray:
            if position == _NOWHERE or not len(occupied):
                return np.zeros(n_classes)
            distances = squared_distances(torus, position)[occupied]
            nearest = counts[distances == distances.min()].sum(axis=0)
            around = (1 + distances) ** -2 @ counts  # Only settles a tied vote.
            return (nearest + 0.5 * around / around.sum()) / (nearest.sum() + 0.5)

        positions, slots = np.unique(asked, return_inverse=True)
        return np.array(list(map(vote, positions.tolist()))).reshape(-1, n_classes)[slots]
