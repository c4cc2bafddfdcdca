"""A kernel file: the similarity of each document to each other, or to those of another set."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from ccgtool.data.archive import Archive, pack_rows, write_archive
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows


@dataclass(frozen=True, eq=False)
class Gram:
    matrix: np.ndarray | Rows  # float32; Rows if only each document's top few were kept
    documents: Documents  # Those of the rows.
    against: Documents | None = None  # Those of the columns, if they are another set.
    name: str = "the kernel"  # For messages; never saved.

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        storage = "sparse" if isinstance(self.matrix, Rows) else "dense"
        return f"<Gram of {len(self):,} x {len(self.columns):,} documents, {storage}>"

    @property
    def identified(self) -> Documents:
        return self.documents

    @property
    def columns(self) -> Documents:
        return self.documents if self.against is None else self.against

    @property
    def placed(self) -> np.ndarray:
        """False for the documents that are like none, as those with no known word are."""
        if isinstance(self.matrix, Rows):
            return self.matrix.lengths > 0
        return np.asarray(self.matrix.any(axis=1))

    def take(self, rows: np.ndarray) -> Gram:
        """Some documents' rows and, if the kernel is among them, their columns."""
        columns = rows if self.against is None else np.arange(len(self.against))
        matrix: np.ndarray | Rows
        if isinstance(self.matrix, Rows):
            matrix = Rows.of(self.matrix.csr()[rows][:, columns])
        else:
            matrix = self.matrix[np.ix_(rows, columns)]
        return replace(self, matrix=matrix, documents=self.documents.take(rows))

    def write(self, stream: IO[bytes]) -> None:
        matrix = self.matrix
        arrays = pack_rows(matrix) if isinstance(matrix, Rows) else {"kernel": matrix}
        arrays |= self.documents.pack()
        if self.against is not None:
            arrays |= self.against.pack("against_")
        write_archive(stream, "kernel", {}, arrays)

    @classmethod
    def read(cls, archive: Archive) -> Gram:
        matrix: np.ndarray | Rows
        if "kernel" in archive:
            with np.errstate(over="ignore"):
                matrix = archive.array("kernel", "f", (None, None)).astype(np.float32, copy=False)
            finite = matrix.size and np.isfinite([matrix.min(), matrix.max()]).all()
            archive.check(finite, "its kernel is empty, or holds NaN or infinite values")
        else:
            matrix = archive.rows()
        height, width = matrix.shape
        against = Documents.read(archive, width, "against_") if "against_ids" in archive else None
        archive.check(against is not None or height == width, "its kernel is not square")
        return cls(matrix, Documents.read(archive, height), against, archive.name)


def mean_diagonal(diagonal: np.ndarray) -> float:
    """A kernel's scale. Unplaced documents, whose entries are zero, do not count."""
    return float(diagonal[diagonal > 0].mean(dtype=np.float64)) if (diagonal > 0).any() else 1.0
