"""Bare count matrices from other tools, which work wherever a corpus does."""

import io
import re
from collections.abc import Iterable
from typing import IO

import numpy as np

from ccgtool.data.archive import Archive, check_amounts, check_shape, checked_rows
from ccgtool.data.rows import Rows
from ccgtool.data.streams import Input
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory

_BANNER = re.compile(rb"(\xef\xbb\xbf)?\s*%%MatrixMarket", re.IGNORECASE)
_HEADER = re.compile(
    rb"[ \t]+matrix[ \t]+(coordinate|array)[ \t]+(real|double|integer|pattern)[ \t]+"
    rb"(general|symmetric)\s*?\n((?:[ \t\r]*+(?:%[^\n]*+)?\n)*+)"
    rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t\r]*\n",
    re.IGNORECASE,
)


def is_matrix_market(stream: IO[bytes], name: str = "the input") -> bool:
    """Whether a seekable stream, packed or not, starts as Matrix Market does. It is rewound."""
    try:
        return starts_matrix_market(Input(name, file=stream).head())
    finally:
        stream.seek(0)


def starts_matrix_market(head: bytes) -> bool:
    return bool(_BANNER.match(head))


def read_matrix_market(stream: IO[bytes], name: str) -> Rows:
    content = read_numbers(Input(name, file=stream))
    header = (banner := _BANNER.match(content)) and _HEADER.match(content, banner.end())
    if not header or (header[1].lower() == b"coordinate") != bool(header[7]):
        raise CcgError(
            f"{name} does not start as a Matrix Market file of counts does: '%%MatrixMarket matrix "
            "coordinate real general', then the numbers of rows, columns and entries."
        )
    layout, field, symmetry = (part.lower().decode() for part in header.group(1, 2, 3))
    sizes = [int(size) for size in header.group(5, 6, 7) if size]
    # As 'integer', SciPy would read 1.5 as 1.
    kind = f"{layout} {field if field == 'pattern' else 'real'} {symmetry}"
    return parse_entries(content, header.end(), kind, sizes, name)


def read_numbers(opened: Input) -> bytearray:
    """All of a file of numbers, with a last line end."""
    content = bytearray()
    for block in opened.blocks():
        content += block
        require_memory(5 * len(content), f"Reading {opened.name}", "Split it into several files.")
    content += b"\n"
    return content


def parse_entries(content: bytearray, start: int, kind: str, sizes: list[int], name: str) -> Rows:
    """The lines of `content` from `start` on, as the entries of that kind of Matrix Market."""
    from scipy.io import mmread
    from scipy.sparse import coo_array

    height, width, *declared = sizes
    check_shape(height, width, name)
    header_lines, body = content.count(b"\n", 0, start), content[start:]
    # SciPy stops reading a line at the first character that it does not expect, and says nothing.
    if strays := body.translate(None, b"0123456789.eE+- \t\r\n"):
        line = header_lines + body.count(b"\n", 0, body.index(strays[0])) + 1
        raise CcgError(
            f"{name}, line {line:,}, holds NaN, an infinity or something else that is not a count. "
            "Counts must be finite numbers, with a point for decimals."
        )
    is_symmetric = kind.endswith("symmetric")
    if (declared or [height * width // 2])[0] > len(body) or (is_symmetric and height != width):
        raise CcgError(f"{name} is cut short, or its sizes are wrong. Make the file again.")
    if not height * width and not body.strip():
        return Rows.of(coo_array((height, width)))
    padding = "%\n" * (header_lines - 2)  # So that SciPy's line numbers are the file's.
    header = f"%%MatrixMarket matrix {kind}\n{padding}{' '.join(map(str, sizes))}\n"
    try:
        if not height * width:
            raise ValueError("It has entries outside its sizes.")
        return checked_rows(coo_array(mmread(io.BytesIO(header.encode() + body))), name)
    except CcgError:
        raise
    except (ValueError, OverflowError) as fault:
        cause = str(fault).rstrip(".")
        raise CcgError(f"{name} is damaged: {cause}. Make the file again.") from fault


def write_matrix_market(
    stream: IO[bytes], parts: Iterable[Rows], shape: tuple[int, int], n_entries: int
) -> None:
    """Write the rows of all parts as one matrix, holding one part at a time."""
    from scipy.io import mmwrite
    from scipy.sparse import coo_array

    banner = "%%MatrixMarket matrix coordinate real general"
    stream.write(f"{banner}\n{shape[0]} {shape[1]} {n_entries}\n".encode())
    first_row = 0
    for part in parts:
        whole = (part.data % 1 == 0).all() and part.data.max(initial=0) < 2**31
        values = part.data.astype(np.int64) if whole else part.data
        entries = coo_array((values, (part.entry_rows() + first_row, part.indices)), shape)
        mmwrite(text := io.BytesIO(), entries, symmetry="general")
        text.seek(0)
        while text.readline().startswith(b"%"):  # Its own header ends with the line of sizes.
            pass
        stream.write(text.read())
        first_row += len(part)


def read_scipy_matrix(archive: Archive) -> Rows:
    """A matrix in any layout of scipy.sparse.save_npz. SciPy's own loader trusts the indices."""
    layout = archive.array("format", "SU", ()).tobytes().replace(b"\0", b"").decode("latin-1")
    archive.check(layout in ("csr", "csc", "coo", "bsr", "dia"), "its sparse format is unknown")
    height, width = map(int, archive.array("shape", "iu", (2,)))
    check_shape(height, width, archive.name)
    if layout == "csr":
        return archive.rows()
    from scipy.sparse import coo_array

    def indices(key: str, *shape: int | None) -> np.ndarray:
        return archive.array(key, "iu", shape).astype(np.int64)

    def expand(n_runs: int, n_entries: int) -> np.ndarray:
        indptr = indices("indptr", n_runs + 1)
        sound = indptr[0] == 0 and indptr[-1] == n_entries and (indptr[1:] >= indptr[:-1]).all()
        archive.check(sound, "its offsets are inconsistent")
        return np.repeat(np.arange(n_runs), np.diff(indptr))

    data = archive.array("data", "fiub", (None,) * {"bsr": 3, "dia": 2}.get(layout, 1))
    count = len(data)
    if layout == "csc":
        rows, columns = indices("indices", count), expand(width, count)
    elif layout == "coo" and "coords" in archive:
        rows, columns = indices("coords", 2, count)
    elif layout == "coo":
        rows, columns = indices("row", count), indices("col", count)
    elif layout == "bsr":
        _, tall, wide = data.shape
        archive.check(tall and wide, "its blocks are empty")
        block, down, across = np.nonzero(data)
        rows = expand(height // tall, count)[block] * tall + down
        columns, data = indices("indices", count)[block] * wide + across, data[block, down, across]
    else:
        diagonal, columns = np.nonzero(data[:, :width])
        rows = columns - indices("offsets", count)[diagonal]
        inside = (rows >= 0) & (rows < height)  # The ends of a diagonal are padding.
        rows, columns, data = rows[inside], columns[inside], data[diagonal, columns][inside]
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    archive.check(inside.all(), "it has entries outside its shape")
    check_amounts(data, archive.name)
    matrix = coo_array((data.astype(np.float64), (rows, columns)), (height, width))
    return checked_rows(matrix, archive.name)
