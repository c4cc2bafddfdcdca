"""Compressed sparse rows. Importing SciPy takes longer than a small fit, so it loads on demand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ccgtool.machine import in_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WORTH_THREADS = 500_000  # Entries to copy.
_APART_FROM_HEAP = 1 << 23  # Entries. A block this large grows without being copied.
_IN_CACHE = 1 << 18  # Entries.


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive runs of these lengths start, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True, eq=False)
class Rows:
    """A sparse matrix with positive entries, each column at most once in a row, in order."""

    indptr: np.ndarray  # int64
    indices: np.ndarray  # int32
    data: np.ndarray  # float32
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Rows:
        """From any SciPy sparse matrix or 2-D array, which is left unchanged."""
        from scipy.sparse import csr_array

        csr = csr_array(matrix, dtype=np.float32, copy=True)
        csr.sum_duplicates()
        csr.eliminate_zeros()
        indices = csr.indices.astype(np.int32, copy=False)
        return cls(csr.indptr.astype(np.int64), indices, csr.data, int(csr.shape[1]))

    @classmethod
    def stack(cls, parts: Sequence[Rows]) -> Rows:
        """The rows of all parts, which have one width."""
        if len(parts) == 1:
            return parts[0]
        indptr = offsets(np.concatenate([part.lengths for part in parts]))
        indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], parts[0].data.dtype)
        starts = offsets(np.array([len(part.data) for part in parts]))

        def copy(at: int) -> None:
            span = slice(starts[at], starts[at + 1])
            indices[span], data[span] = parts[at].indices, parts[at].data

        list((in_parallel if len(data) > _WORTH_THREADS else map)(copy, range(len(parts))))
        return cls(indptr, indices, data, parts[0].width)

    @classmethod
    def grown(cls, parts: Iterable[Rows]) -> Rows:
        """As `stack`, for one or more parts that need not all be in memory beside the result."""
        lengths = []
        indices = np.empty(_APART_FROM_HEAP, np.int32)
        data = np.empty(_APART_FROM_HEAP, np.float32)
        end = 0
        for part in parts:
            lengths.append(part.lengths)
            start, end = end, end + len(part.data)
            for whole, more in ((indices, part.indices), (data, part.data)):
                whole.resize(max(end, len(whole)), refcheck=False)
                whole[start:end] = more
        for whole in indices, data:
            whole.resize(end, refcheck=False)
        return cls(offsets(np.concatenate(lengths)), indices, data, part.width)

    @classmethod
    def one_each(cls, columns: np.ndarray, width: int) -> Rows:
        """A 1 in each row's column, or an empty row where that is -1."""
        kept = columns[columns >= 0].astype(np.int32)
        return cls(offsets(columns >= 0), kept, np.ones(len(kept), np.float32), width)

    @classmethod
    def empty(cls, height: int, width: int) -> Rows:
        return cls(
            np.zeros(height + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32), width
        )

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def lengths(self) -> np.ndarray:
        """The number of entries in each row."""
        return np.diff(self.indptr)

    def csr(self) -> csr_array:
        """A SciPy matrix over the same memory: copy it before changing it in place."""
        from scipy.sparse import csr_array

        indptr = self.indptr.astype(np.int32) if len(self.data) < 2**31 else self.indptr
        return csr_array((self.data, self.indices, indptr), shape=self.shape)

    def dense(self) -> np.ndarray:
        matrix = np.zeros(self.shape, np.float32)
        matrix[self.entry_rows(), self.indices] = self.data
        return matrix

    def row(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """One row's columns and values."""
        entries = slice(self.indptr[index], self.indptr[index + 1])
        return self.indices[entries], self.data[entries]

    def entry_rows(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def sum_entries(self, values: np.ndarray) -> np.ndarray:
        """Each row's sum of `values`, which holds one value for each entry."""
        sums, filled = np.zeros(len(self), values.dtype), self.lengths > 0
        sums[filled] = np.add.reduceat(values, self.indptr[:-1][filled])
        return sums

    def row_maxima(self) -> np.ndarray:
        """Each row's largest value, and 0 for an empty row."""
        maxima = np.zeros(len(self), self.data.dtype)
        filled = self.lengths > 0
        maxima[filled] = np.maximum.reduceat(self.data, self.indptr[:-1][filled])
        return maxima

    def row_sums(self) -> np.ndarray:
        return self.sum_entries(self.data)

    def column_sums(self) -> np.ndarray:
        sums = np.zeros(self.width)
        step = max(self.width, _IN_CACHE)  # bincount copies its inputs.
        for start in range(0, len(self.data), step):
            run = slice(start, start + step)
            sums += np.bincount(self.indices[run], self.data[run], self.width)
        return sums

    def column_lengths(self) -> np.ndarray:
        """The number of entries in each column: for counts, document frequencies."""
        return np.bincount(self.indices, minlength=self.width)

    def with_data(self, data: np.ndarray) -> Rows:
        return replace(self, data=data.astype(np.float32, copy=False))

    def scaled(self, by_row: np.ndarray) -> Rows:
        return self.with_data(self.data * by_row.astype(np.float32).repeat(self.lengths))

    def take(self, rows: np.ndarray | slice) -> Rows:
        """Rows by index, by mask, or by a slice, which without a step copies nothing."""
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(len(self))
            indptr = self.indptr[start : max(start, stop) + 1]
            span = slice(indptr[0], indptr[-1])
            return Rows(indptr - indptr[0], self.indices[span], self.data[span], self.width)
        starts = self.indptr[:-1][rows]
        lengths = self.indptr[1:][rows] - starts
        indptr = offsets(lengths)
        entries = np.repeat(starts - indptr[:-1], lengths) + np.arange(indptr[-1])
        return Rows(indptr, self.indices[entries], self.data[entries], self.width)

    def where(self, kept: np.ndarray) -> Rows:
        """Only the entries that a mask over the entries keeps."""
        if 8 * np.count_nonzero(kept) > 7 * len(kept):  # Listing the others is far quicker.
            indptr = self.indptr - np.searchsorted(np.flatnonzero(~kept), self.indptr)
        else:
            kept = np.flatnonzero(kept)
            indptr = np.searchsorted(kept, self.indptr)
        return Rows(indptr, self.indices[kept], self.data[kept], self.width)

    def move_columns(self, targets: np.ndarray, width: int) -> Rows:
        """Send column i to targets[i], or drop it where that is -1. Columns that meet add up."""
        moved = replace(self, indices=targets.astype(np.int32)[self.indices], width=width)
        if (targets < 0).any():
            moved = moved.where(moved.indices >= 0)
        in_order = (np.diff(targets[targets >= 0]) > 0).all()
        return moved if in_order else Rows.of(moved.csr())

    def columns(self, start: int, stop: int) -> Rows:
        """A block of columns, numbered from zero."""
        if (start, stop) == (0, self.width):
            return self
        block = self.where((self.indices >= start) & (self.indices < stop))
        return replace(block, indices=block.indices - np.int32(start), width=stop - start)

    @classmethod
    def side_by_side(cls, blocks: Sequence[Rows]) -> Rows:
        """The columns of all blocks, which have one height."""
        if len(blocks) == 1:
            return blocks[0]
        indptr = offsets(np.sum([block.lengths for block in blocks], axis=0))
        indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
        starts = indptr[:-1]
        width = 0
        for block in blocks:
            places = (starts - block.indptr[:-1]).repeat(block.lengths) + np.arange(len(block.data))
            indices[places] = block.indices + width
            data[places] = block.data
            starts = starts + block.lengths
            width += block.width
        return cls(indptr, indices, data, width)

    @classmethod
    def of_dense(cls, matrix: np.ndarray) -> Rows:
        """The positive entries of an array."""
        rows, columns = np.nonzero(matrix > 0)
        starts = offsets(np.bincount(rows, minlength=len(matrix)))
        return cls(
            starts,
            columns.astype(np.int32),
            matrix[rows, columns].astype(np.float32),
            matrix.shape[1],
        )


def scrambled(bits: np.ndarray) -> np.ndarray:
    """Mixes 64-bit numbers, so that each bit of a result depends on all of the input."""
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(32))


def in_range(counts: Rows) -> Rows:
    """Counts within the range in which float32 arithmetic on them stays finite."""
    if counts.data.min(initial=1) >= 1e-9 and counts.data.max(initial=1) <= 1e9:
        return counts
    return counts.with_data(np.clip(counts.data, 1e-9, 1e9))
