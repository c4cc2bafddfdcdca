"""Quick linear algebra on documents, without the time it takes to import SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ccgtool.data.corpus import weigh
from ccgtool.data.rows import Rows, offsets
from ccgtool.grid.batches import tally, transpose, wanted_rows
from ccgtool.grid.strips import aligned, blank_rows, filled, in_pieces
from ccgtool.loops import LANES
from ccgtool.loops.compiled import run_loop

_PAIR = 2 * LANES  # The loop takes the columns of a dense matrix this many at a time.


@dataclass(frozen=True, eq=False)
class Sparse:
    """Rows that multiply a dense matrix with `@`, on all threads."""

    rows: Rows

    @classmethod
    def of_members(
        cls, groups: np.ndarray, count: int, weights: np.ndarray | None = None
    ) -> Sparse:
        """(groups, members): multiplying by it adds up each group's rows. Group -1 is none."""
        order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :].astype(np.int32)
        data = (
            np.ones(len(order), np.float32)
            if weights is None
            else weights[order].astype(np.float32)
        )
        return cls(
            Rows(offsets(np.bincount(groups[order], minlength=count)), order, data, len(groups))
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.shape

    @cached_property
    def T(self) -> Sparse:
        return Sparse(transpose(self.rows, tally(self.rows)[0]))

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        height, width = dense.shape
        if height != self.rows.width:
            raise ValueError(f"cannot multiply {self.shape} by {dense.shape}")
        padded_width = -(-width // _PAIR) * _PAIR
        right = aligned(height * padded_width // LANES).reshape(height, padded_width)
        right[:, :width] = dense
        right[:, width:] = 0
        out = np.empty((len(self.rows), padded_width), np.float32)

        def work(start: int, stop: int) -> None:
            run_loop("multiply_dense", self.rows, start, stop, right, padded_width // LANES, out)

        in_pieces(work, self.rows.indptr * (padded_width // LANES))
        return out[:, :width]


@dataclass(frozen=True, eq=False)
class Chained:
    """The product of matrices, which is never formed."""

    factors: Sequence[Any]

    @property
    def shape(self) -> tuple[int, int]:
        return self.factors[0].shape[0], self.factors[-1].shape[1]

    @property
    def T(self) -> Chained:
        return Chained([factor.T for factor in reversed(self.factors)])

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        return reduce(lambda right, factor: factor @ right, reversed(self.factors), dense)


def main_directions(
    matrix: Any, rank: int, random: np.random.Generator, passes: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """About the leading right singular vectors, as (columns, rank), and their singular values.

    There are fewer if the matrix has no more.
    """
    size = matrix.shape[0], min(rank, *matrix.shape)
    basis = matrix.T @ (random.random(size, np.float32) - np.float32(0.5))
    for _ in range(passes):
        basis = matrix.T @ (matrix @ _orthonormal(basis))
    basis = _orthonormal(basis)
    turn, strengths = _axes(matrix @ basis)
    return basis @ turn, strengths


def _axes(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The right singular vectors and values of a narrow matrix, less mere rounding."""
    squares, vectors = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(squares > 1e-7 * squares.max(initial=0))[::-1]
    return vectors[:, kept].astype(np.float32), np.sqrt(squares[kept]).astype(np.float32)


def _orthonormal(tall: np.ndarray) -> np.ndarray:
    turn, strengths = _axes(tall)
    return tall @ (turn / strengths)


def sums_by_group(rows: Rows, groups: np.ndarray, count: int) -> tuple[Rows, np.ndarray]:
    """(groups, columns): the sums of each group's rows, and how many entries went into each."""
    order = Sparse.of_members(groups, count).rows.indices
    columns = Sparse(wanted_rows(rows, order.astype(np.int64), np.ones(rows.width, bool))).T.rows
    out = blank_rows(len(columns), len(columns.data), count)
    lengths = np.empty_like(out.data)
    run_loop("sum_runs", columns, len(columns), groups[order].astype(np.int32), out, lengths)
    sums = filled(out)
    return Sparse(sums).T.rows, Sparse(sums.with_data(lengths[: len(sums.data)])).T.rows.data


def tf_idf(counts: Rows, idf: np.ndarray) -> Rows:
    """Sublinear TF-IDF, with each row at length 1."""
    weighted = weigh(counts, "log")
    weighted = weighted.with_data(weighted.data * idf[weighted.indices])
    return weighted.scaled(1 / np.sqrt(weighted.sum_entries(weighted.data**2)).clip(min=1e-30))
