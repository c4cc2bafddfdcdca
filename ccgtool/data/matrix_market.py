"""Matrix Market files of counts, which work wherever a corpus does."""

import io
import re
from collections.abc import Iterable
from typing import IO

import numpy as np

from ccgtool.data.gate import check_shape, checked_rows
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError

_BANNER = re.compile(rb"(\xef\xbb\xbf)?\s*%%MatrixMarket", re.IGNORECASE)
_COMMENTS = re.compile(rb"(?:[ \t\r]*+(?:%[^\n]*+)?\n)*+")


def starts_matrix_market(head: bytes) -> bool:
    return bool(_BANNER.match(head))


def read_matrix_market(content: bytes, name: str) -> Rows:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    banner, _, body = content.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")
    # Told that they are integers, SciPy would read 1.5 as 1.
    kind = re.sub(rb"\S*integer|double", b"real", banner.lower()).partition(b" ")[2]
    content = b"%%MatrixMarket " + kind + b"\n" + body + b"\n"
    numbers = _COMMENTS.sub(b"", body, count=1)
    # SciPy stops reading a line at the first character that it does not expect, and says nothing.
    if strays := numbers.translate(None, b"0123456789.eE+- \t\r\n"):
        line = body.count(b"\n", 0, len(body) - len(numbers) + numbers.index(strays[0])) + 2
        raise CcgError(
            f"{name}, line {line:,}, holds NaN, an infinity or something else that is not a count. "
            "Counts must be finite numbers, with a point for decimals."
        )
    try:
        height, width, entries, _, _, symmetry = mminfo(io.BytesIO(content))
        check_shape(height, width, name)
        if entries > 2 * len(numbers) or (symmetry != "general" and height != width):
            raise ValueError("it is cut short, or its sizes are wrong")
        matrix = mmread(io.BytesIO(content)) if height * width else coo_array((height, width))
    except CcgError:
        raise
    except (ValueError, OverflowError) as fault:
        raise CcgError(
            f"{name} is damaged: {str(fault).rstrip('.')}. Make the file again."
        ) from fault
    return checked_rows(matrix, name)


def write_matrix_market(
    stream: IO[bytes], parts: Iterable[Rows], shape: tuple[int, int], n_entries: int, comment: bytes
) -> None:
    """Write the rows of all parts as one matrix, holding one part at a time."""
    from scipy.io import mmwrite
    from scipy.sparse import coo_array

    stream.write(b"%%MatrixMarket matrix coordinate real general\n" + comment + b"\n")
    stream.write(f"{shape[0]} {shape[1]} {n_entries}\n".encode())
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
