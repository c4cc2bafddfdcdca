"""The paper's classifier for the plain counting grid: the nearest neighbour on the torus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.matching import Comparable
from ccgtool.data.torus import Torus, squared_distances
from ccgtool.errors import CcgError
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import validation_masks
from ccgtool.tasks.classify.views import View

_NOWHERE = -1


def positions_view(source: Comparable) -> View:
    """(documents, grids): each document's likeliest position on each grid."""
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
    return View(source, positions)


@dataclass(frozen=True, eq=False)
class Nearest:
    """Training documents that are equally near share the vote, and several grids add theirs."""

    training: list[np.ndarray]  # For each input, the positions of the training rows.
    codes: np.ndarray
    n_classes: int
    calibration: Calibration

    @classmethod
    def train(
        cls,
        views: Sequence[View],
        rows: np.ndarray,
        codes: np.ndarray,
        n_classes: int,
        random: np.random.Generator,
    ) -> Nearest:
        def untuned(kept: np.ndarray | slice, calibration: Calibration) -> Nearest:
            return cls(
                [view.raw[rows[kept]] for view in views], codes[kept], n_classes, calibration
            )

        calibration = Calibration()
        for mask in validation_masks(codes, 4, random)[:1]:
            votes = untuned(~mask, calibration).votes(views, rows[mask])
            calibration = Calibration.of(votes, codes[mask])
        return untuned(slice(None), calibration)

    def votes(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        votes = []
        for view, training in zip(views, self.training, strict=True):
            assert isinstance(view.source, Embedding)
            for known, asked in zip(training.T, view.raw[rows].T, strict=True):
                votes.append(self._votes_on(view.source.torus, known, asked))
        return np.mean(votes, axis=0)

    def _votes_on(self, torus: Torus, known: np.ndarray, asked: np.ndarray) -> np.ndarray:
        occupied, slots = np.unique(known[known != _NOWHERE], return_inverse=True)
        counts = np.zeros((len(occupied), self.n_classes))
        np.add.at(counts, (slots, self.codes[known != _NOWHERE]), 1)

        def vote(position: int) -> np.ndarray:
            if position == _NOWHERE or not len(occupied):
                return np.zeros(self.n_classes)
            distances = squared_distances(torus, position)[occupied]
            nearest = counts[distances == distances.min()].sum(axis=0)
            around = (1 + distances) ** -2 @ counts  # Only settles a tied vote.
            return (nearest + 0.5 * around / around.sum()) / (nearest.sum() + 0.5)

        positions, slots = np.unique(asked, return_inverse=True)
        return np.array(list(map(vote, positions.tolist()))).reshape(-1, self.n_classes)[slots]

    def probabilities(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        return self.calibration.probabilities(self.votes(views, rows))
