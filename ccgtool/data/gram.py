"""A kernel file: the similarity of each document to each other, or to those of another set."""

from __future__ import annotations

from dataclasses import dataclass
from typing import IO

import numpy as np

from ccgtool.data.archive import Archive, write_archive
from ccgtool.data.documents import Documents


@dataclass(frozen=True, eq=False)
class Gram:
    matrix: np.ndarray
    documents: Documents
    name: str = "the kernel"  # For messages; never saved.

    def write(self, stream: IO[bytes]) -> None:
        write_archive(stream, "kernel", {}, {"kernel": self.matrix, **self.documents.pack()})

    @classmethod
    def read(cls, archive: Archive) -> Gram:
        matrix = archive.array("kernel", "f", (None, None))
        return cls(matrix, Documents.read(archive, len(matrix)), archive.name)
