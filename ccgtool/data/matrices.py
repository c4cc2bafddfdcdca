"""Bare count matrices from other tools, which work wherever a corpus does."""

from typing import IO

from ccgtool.data.archive import Archive
from ccgtool.data.rows import Rows


def is_matrix_market(stream: IO[bytes]) -> bool:
    """Whether a seekable stream starts as Matrix Market does. It is left at its start."""
    start = stream.read(14)
    stream.seek(0)
    return start == b"%%MatrixMarket"


def read_matrix_market(stream: IO[bytes], name: str) -> Rows:
    from scipy.io import mmread

    return Rows.of(mmread(stream))


def read_scipy_matrix(archive: Archive) -> Rows:
    return archive.rows()
