"""A linear support vector machine for all classes at once, each against the rest.

It has liblinear's squared hinge loss and solver, but takes eight classes in each pass.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.rows import Rows
from ccgtool.grid.strips import aligned, in_pieces
from ccgtool.loops import LANES
from ccgtool.loops.compiled import run_loop
from ccgtool.machine import in_parallel

Block = Rows | np.ndarray  # (documents, features)

OFFSET = 0.5  # The value of a feature that every document has.
_TOLERANCE, _MOST_PASSES = 0.15, 40  # It stops when a pass moves margins this part of the first.
_DENSE_AT_A_TIME = 4


@dataclass(frozen=True, eq=False)
class _Dense:
    values: np.ndarray
    width: int


@dataclass(frozen=True, eq=False)
class _State:
    signs: np.ndarray  # (documents, LANES): 1 in a document's classes, and -1 in the others
    duals: np.ndarray
    squares: np.ndarray  # (documents,): the squared lengths of the features
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Features:
    sparse: Rows
    dense: _Dense

    @classmethod
    def of(cls, blocks: Sequence[Block], strengths: Sequence[float]) -> Features:
        """A block's strength is the machine's C for it, if its rows are of length 1."""
        height = len(blocks[0])
        width = 1 + sum(block.shape[1] for block in blocks if isinstance(block, np.ndarray))
        dense = np.zeros((height, -(-width // _DENSE_AT_A_TIME) * _DENSE_AT_A_TIME), np.float32)
        dense[:, 0] = OFFSET
        start = 1
        sparse = []
        for block, root in zip(blocks, np.sqrt(strengths, dtype=np.float32), strict=True):
            if isinstance(block, Rows):
                sparse.append(block if root == 1 else block.with_data(block.data * root))
            else:
                np.multiply(block, root, out=dense[:, start : start + block.shape[1]])
                start += block.shape[1]
        return cls(
            Rows.side_by_side(sparse or [Rows.empty(height, 0)]), _Dense(dense, dense.shape[1])
        )

    @property
    def width(self) -> int:
        return self.sparse.width + self.dense.width

    def take(self, rows: np.ndarray) -> Features:
        return Features(self.sparse.take(rows), _Dense(self.dense.values[rows], self.dense.width))

    def fitted(self, members: np.ndarray) -> np.ndarray:
        """(strips of classes, features, LANES): the weights, from (documents, classes) booleans."""
        height, n_strips = len(members), -(-members.shape[1] // LANES)
        weights = aligned(n_strips * self.width).reshape(n_strips, self.width, LANES)
        values = self.dense.values
        squares = self.sparse.sum_entries(self.sparse.data**2) + np.vecdot(values, values)

        def fit(strip: int) -> None:
            own = members[:, strip * LANES : (strip + 1) * LANES]
            signs = np.zeros((height, LANES), np.float32)
            signs[:, : own.shape[1]] = np.where(own, 1, -1)
            weights[strip] = 0
            state = _State(signs, np.zeros_like(signs), squares, weights[strip])
            random = np.random.default_rng(0)
            moves = np.zeros((_MOST_PASSES, LANES), np.float32)
            for moved in moves:
                order = random.permutation(height)
                run_loop("descend", self.sparse, self.dense, order, height, state, moved)
                if moved.sum() <= _TOLERANCE**2 * moves[0].sum():
                    break

        in_parallel(fit, range(n_strips))
        return weights

    def scores(self, weights: np.ndarray, n_classes: int) -> np.ndarray:
        """(documents, classes). Each row's depend on that document alone."""
        n_strips = len(weights)
        if weights.shape != (-(-n_classes // LANES), self.width, LANES):
            raise ValueError(f"weights of shape {weights.shape} do not fit these features")
        scores = np.empty((len(self.sparse), n_strips * LANES), np.float32)

        def score(start: int, stop: int) -> None:
            run_loop("score_rows", self.sparse, self.dense, start, stop, weights, n_strips, scores)

        entries = self.sparse.indptr + self.dense.width * np.arange(len(scores) + 1)
        in_pieces(score, entries * n_strips)
        return scores[:, :n_classes]

    def beside(self, block: np.ndarray, strength: float) -> Features:
        """With one more dense block."""
        dense = Features.of([self.dense.values[:, 1:], block], [1, strength]).dense
        return Features(self.sparse, dense)


def by_class(weights: np.ndarray) -> np.ndarray:
    """(features, classes), from strips. The last of each are padding."""
    return weights.transpose(1, 0, 2).reshape(weights.shape[1], -1)


def in_strips(weights: np.ndarray, n_sparse: int) -> np.ndarray:
    """The reverse of `by_class`, for weights without their padding."""
    height, width = weights.shape
    padding = (0, -(height - n_sparse) % _DENSE_AT_A_TIME), (0, -width % LANES)
    padded = np.pad(weights, padding)
    return np.ascontiguousarray(
        padded.reshape(len(padded), -1, LANES).transpose(1, 0, 2), np.float32
    )
