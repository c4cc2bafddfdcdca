"""Documents as vectors, and the similarities between them (Eq. 11 and 12).

`raw_features` of a document depend on it alone. A `Space` adds what comes from the training or
target side: the IDF, the centre, and the scale that makes the kernel's mean diagonal 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ccgtool.counting.rereading import read_as
from ccgtool.data.corpus import Corpus, inverse_document_frequency, weigh
from ccgtool.data.embedding import Embedding
from ccgtool.data.rows import Rows, offsets
from ccgtool.errors import CcgError
from ccgtool.machine import in_parallel
from ccgtool.similarity.sparse import SparseProducts

BLOCK = 1024  # Documents in one piece of work.

Vectorized = Corpus | Embedding
Matrix = Any  # (documents, features), float32: a NumPy array, or for words SciPy's csr_array


@dataclass(frozen=True)
class Measure:
    """How documents are compared: `similarity` and `of` on a grid, `weighting` in a corpus."""

    similarity: str = "hellinger"
    of: str = "cells"  # "cells" compares Λ, "windows" θ.
    weighting: str = "log"  # "log" is sublinear TF-IDF, "raw" the paper's bag of words.


def comparable(part: Vectorized, reference: Vectorized) -> Vectorized:
    """`part` in the columns of `reference`, or a refusal if the two cannot be compared."""
    if isinstance(part, Corpus) and isinstance(reference, Corpus):
        origin = reference.vectors.origin if reference.vectors else None
        return read_as(reference.vocabulary, origin, reference.name, part)
    if isinstance(part, Embedding) and isinstance(reference, Embedding):
        part.require_same_grid(reference)
        return part
    raise CcgError(
        f"{part.name} and {reference.name} are different kinds of file and cannot be compared. "
        "Give two embeddings, or two corpora."
    )


def blocks(part: Vectorized, size: int = BLOCK) -> list[slice]:
    """Runs of rows; shorter ones on a grid so large that its dense features would fill memory."""
    if isinstance(part, Embedding):
        size = max(1, min(size, (size << 13) // part.theta.width))
    return [slice(start, min(start + size, len(part))) for start in range(0, len(part), size)]


def raw_features(
    part: Vectorized, measure: Measure, rows: slice = slice(None), cells: np.ndarray | None = None
) -> Matrix:
    """Weighted counts; or Λ or θ on each grid side by side, or their square roots.

    Of the latter, only the columns `cells` are kept, if given.
    """
    if isinstance(part, Corpus):
        return weigh(part.counts.take(rows), measure.weighting).csr()
    theta = part.theta.take(rows)
    if measure.of == "windows" or part.torus.area == 1:
        usage = theta.dense()
    else:
        from ccgtool.grid.windows import cell_usage

        usage = cell_usage(_row_for_each_grid(theta, part.n_grids), part.torus).reshape(theta.shape)
    usage = usage if cells is None else usage.take(cells, axis=1)
    return np.sqrt(usage, out=usage) if measure.similarity in ("hellinger", "centred") else usage


def _row_for_each_grid(theta: Rows, n_grids: int) -> Rows:
    """(documents, grids × positions) as (documents × grids, positions)."""
    if n_grids == 1:
        return theta
    size = theta.width // n_grids
    grids = theta.indices // size
    lengths = np.bincount(theta.entry_rows() * n_grids + grids, minlength=len(theta) * n_grids)
    return Rows(offsets(lengths), theta.indices - grids * size, theta.data, size)


def squared_lengths(matrix: Matrix) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return np.einsum("ij,ij->i", matrix, matrix)
    return matrix.astype(np.float64).power(2).sum(axis=1)


def unit_rows(matrix: Matrix, in_place: bool = False) -> Matrix:
    """Each row scaled to length 1; a row of zeros stays."""
    lengths = np.sqrt(squared_lengths(matrix))
    factors = (1 / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    if isinstance(matrix, np.ndarray):
        return np.multiply(matrix, factors[:, None], out=matrix if in_place else None)
    return _with_data(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def _with_data(matrix: Matrix, data: np.ndarray) -> Matrix:
    return type(matrix)((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def products(left: Matrix, right: Matrix) -> np.ndarray:
    """(left rows, right rows): every dot product, dense."""
    result = left @ right.T
    return result if isinstance(result, np.ndarray) else result.toarray()


@dataclass(frozen=True, eq=False)
class Space:
    """A measure, with the statistics of the documents that others are compared with."""

    measure: Measure
    idf: np.ndarray | None = None
    centre: np.ndarray | None = None
    scale: float = 1.0  # Of the features.
    intersects: bool = False

    @classmethod
    def around(cls, parts: Iterable[Vectorized], measure: Measure) -> Space:
        """From a corpus or an embedding, in any number of parts with the same columns."""

        def tallies() -> Iterator[_Tally]:
            for part in parts:
                yield sum(over_blocks(part, measure, _Tally.of), _Tally())

        return cls._from(sum(tallies(), _Tally()), measure)

    @classmethod
    def of(cls, raw: Matrix, measure: Measure) -> Space:
        """From raw features."""
        return cls._from(_Tally.of(raw), measure)

    @classmethod
    def _from(cls, tally: _Tally, measure: Measure) -> Space:
        count = max(tally.placed, 1)
        if tally.of_words and measure.weighting == "log":
            return cls(measure, idf=inverse_document_frequency(tally.columns, tally.documents))
        if not tally.of_words and measure.similarity == "centred":
            return cls(measure, centre=np.asarray(tally.columns / count, np.float32))
        if not tally.of_words and measure.similarity == "intersection":
            return cls(measure, scale=count / float(np.sum(tally.columns) or 1), intersects=True)
        return cls(measure, scale=(count / (tally.squares or 1)) ** 0.5)

    @property
    def of_queries(self) -> Space:
        """What gives the features of queries, where those are not made as the targets' are."""
        return self

    def finish(self, raw: Matrix) -> Matrix:
        """Raw features as the vectors that are compared. An unplaced document's is zero."""
        if self.idf is not None:
            return unit_rows(_with_data(raw, raw.data * self.idf[raw.indices]))
        if self.centre is not None:
            centred = raw - self.centre
            centred[raw.max(axis=1) == 0] = 0
            return unit_rows(centred, in_place=True)
        return raw * np.float32(self.scale)

    def features(self, part: Vectorized, rows: slice = slice(None)) -> Matrix:
        return self.finish(raw_features(part, self.measure, rows))

    def comparer(self, targets: Matrix) -> Callable[[Matrix], np.ndarray]:
        """A function from the features of queries to the (queries, targets) similarities."""
        if not isinstance(targets, np.ndarray):
            return SparseProducts(targets)
        return partial(_intersections if self.intersects else products, right=targets)


def over_blocks(part: Vectorized, measure: Measure, function: Callable[[Matrix], Any]) -> list[Any]:
    """`function` of the raw features of each block of documents, on all threads."""
    return in_parallel(lambda rows: function(raw_features(part, measure, rows)), blocks(part))


@dataclass(frozen=True)
class _Tally:
    """Sums over raw features, which add up across blocks."""

    documents: int = 0
    placed: int = 0
    squares: float = 0.0
    columns: Any = 0  # Each word's document frequency, or each cell's sum.
    of_words: bool = False

    @classmethod
    def of(cls, raw: Matrix) -> _Tally:
        squares, of_words = squared_lengths(raw), not isinstance(raw, np.ndarray)
        columns = np.bincount(raw.indices, minlength=raw.shape[1]) if of_words else raw.sum(axis=0)
        filled, total = int(np.count_nonzero(squares)), float(squares.sum(dtype=np.float64))
        return cls(raw.shape[0], filled, total, columns.astype(np.float64), of_words)

    def __add__(self, other: _Tally) -> _Tally:
        return _Tally(
            self.documents + other.documents,
            self.placed + other.placed,
            self.squares + other.squares,
            self.columns + other.columns,
            self.of_words or other.of_words,
        )


def _intersections(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Σ min(a, b) for every pair, over runs of `right` that stay in the processor's cache."""
    result = np.empty((len(left), len(right)), np.float32)
    ones, step = np.ones(left.shape[1], np.float32), max(1, (1 << 16) // left.shape[1])
    for start in range(0, len(right), step):
        run = right[start : start + step]
        least = np.empty_like(run)
        for index, row in enumerate(left):
            result[index, start : start + step] = np.minimum(run, row, out=least) @ ones
    return result
