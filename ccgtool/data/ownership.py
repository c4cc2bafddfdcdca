"""Telling a file that ccg wrote from one of the user's, which must never be replaced.

A kind is that of an archive, such as "model", or else an ending, such as ".csv".
"""

import csv
import gzip
import hashlib
import json
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ccgtool.data.streams import Source
from ccgtool.errors import CcgError

ROW_ENDINGS = (".csv", ".tsv", ".jsonl", ".xlsx")
SHEET_ENDINGS = (*ROW_ENDINGS, ".npz")
REPORT_ENDINGS = (*SHEET_ENDINGS, ".svg")
MATRIX_ENDINGS = (".mtx", ".mtx.gz")
ARRAYS_MARK = b"ccg report"
_WORKBOOK_MARK = b"ccg workbook "
MATRIX_MARK = b"% Written by ccg"

# How the header of each of our sheets ends. The user's own columns come before these.
_HEADER_ENDS = [
    *("runner_up_name runner_up_share", "runner_up_probability status", "words regions"),
    *("predicted probability fold", "draw accuracy macro_f1", "probability stands_for"),
    *("stands_for snippet", "target score label", "score label snippet", "inspected error"),
    *("island_words rank snippet", "grid_in_use held_out", "capacity accuracy"),
    *(
        "capacity perplexity",
        "fact value",
        "proposed probability snippet",
        "word idf",
        "word documents tokens",
    ),
]
_MARKS = {
    ".html": b'id="block-about"',
    ".htm": b'id="block-about"',
    ".svg": b'font-family="Helvetica, Arial, sans-serif">\n<rect width="100%"',
    ".mtx": MATRIX_MARK,
    ".mtx.gz": MATRIX_MARK,
}


def zip_comment(path: Path) -> bytes:
    with (
        suppress(OSError, zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(path) as archive,
    ):
        return archive.comment
    return b""


def stamp_of(path: Source) -> dict[str, Any]:
    """The stamp of one of our archives or of a folder's first, and nothing for any other file."""
    from ccgtool.data.archive import Archive

    first = min(Path(path).glob("*.npz"), default=Path(path))
    if first.is_file():
        with suppress(OSError, CcgError), first.open("rb") as stream:
            return Archive(stream, str(path)).header
    return {}


def workbook_mark(header: Sequence[str]) -> bytes:
    """The zip comment of a workbook whose rows have this header.

    A spreadsheet drops it on saving, and so an edited workbook is the user's.
    """
    return _WORKBOOK_MARK + hashlib.sha256(json.dumps(list(header)).encode()).hexdigest().encode()


def is_headed(path: Path, columns: Sequence[str]) -> bool:
    if (ending := path.suffix.lower()) == ".xlsx":
        return zip_comment(path) == workbook_mark(columns)
    return header_of(path, ending) == list(columns)


def header_of(path: Path, ending: str) -> list[str]:
    """The columns of a sheet as ccg would have written it."""
    with (
        suppress(ValueError, TypeError, csv.Error),
        path.open(encoding="utf-8-sig", newline="") as lines,
    ):
        if ending == ".jsonl":
            return list(map(str, json.loads(lines.readline())))
        return next(csv.reader(lines, delimiter="," if ending == ".csv" else "\t"), [])
    return []


def is_ours(path: Path, kind: str, header: Sequence[str] = ()) -> bool:
    """Whether an existing file is one that we write as this kind, or under this very `header`."""
    if not path.stat().st_size:
        return True
    if kind == ".xlsx":
        return zip_comment(path).startswith(_WORKBOOK_MARK)
    if kind in ROW_ENDINGS:
        found = header_of(path, kind)
        names = " ".join(name.rpartition("ccg_")[2] for name in found)
        return (bool(header) and found == list(header)) or names.endswith(tuple(_HEADER_ENDS))
    if kind in _MARKS:
        with (
            suppress(OSError, EOFError),
            (gzip.open if kind.endswith(".gz") else open)(path, "rb") as stream,
        ):
            return _MARKS[kind] in stream.read(1 << 20)
        return False
    if path.suffix == ".npz" and not zipfile.is_zipfile(path):
        return True  # An archive that was cut short.
    return (
        zip_comment(path) == ARRAYS_MARK if kind == ".npz" else stamp_of(path).get("kind") == kind
    )
