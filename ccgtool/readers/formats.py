"""Telling what kind of file an input is: by its first bytes, else its name, else its lines."""

import zipfile
from collections.abc import Collection

from ccgtool.data.matrix_market import starts_matrix_market
from ccgtool.data.streams import OpenFile
from ccgtool.errors import UsageError
from ccgtool.readers import count_files, delimited, lines, records, workbooks
from ccgtool.readers.tables import names_any

FORMATS = (
    "csv", "tsv", "json", "jsonl", "xlsx", "parquet", "lines", "mallet", "document",
    "mtx", "npz", "ldac", "uci", "svmlight",
)  # fmt: skip
_OTHER_NAMES = {
    "ndjson": "jsonl", "xls": "xlsx", "ods": "xlsx", "mm": "mtx", "matrixmarket": "mtx",
    "blei": "ldac", "libsvm": "svmlight", "svm": "svmlight", "low": "lines", "tab": "tsv",
}  # fmt: skip
TABLES = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet")


def format_named(name: str) -> str | None:
    """The format that an ending or another usual name stands for."""
    plain = "".join(filter(str.isalnum, name.lower()))
    return plain if plain in FORMATS else _OTHER_NAMES.get(plain)


def check_format(name: str | None) -> str | None:
    if name is not None and not format_named(name):
        raise UsageError(
            f"`--format` cannot be {name!r}, which is unknown. Choose from: {', '.join(FORMATS)}."
        )
    return name and format_named(name)


def binary_format(opened: OpenFile) -> str | None:
    """The format that a file's first bytes show: one of FORMATS, or 'archive' or 'npy'."""
    head = opened.head()
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_format(opened)
    if head.startswith(b"\x93NUMPY"):
        return "npy"
    if head[257:262] == b"ustar" and b"\0" in head:
        return "archive"
    if head.startswith(b"PAR1\x15") or (opened.suffix == ".parquet" and head):
        return "parquet"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "xlsx"
    return "mtx" if starts_matrix_market(head) else None


def text_format(opened: OpenFile, wanted: Collection[str], expects_table: bool) -> str:
    named = format_named(opened.suffix) if opened.head(1) else "lines"
    if named not in (None, "tsv", "json", "jsonl"):
        return named
    start = delimited.first_lines(opened)
    if named == "jsonl" and not "".join(start[:5]).lstrip().startswith("["):
        return named
    if named in ("json", "jsonl") or (not named and records.starts_json(start)):
        return "jsonl" if records.is_json_lines(start) else "json"
    if not named and (counts := count_files.recognise(start)):
        return counts
    _, rows = delimited.sniff(start, wanted)
    if names_any(rows[0], wanted) and (named or _is_header(rows, start, wanted)):
        return "csv"
    if lines.is_mallet(start):
        return "mallet"
    return "csv" if named or expects_table or _is_regular(rows) else "lines"


def has_header(opened: OpenFile, kind: str, wanted: Collection[str]) -> bool:
    """False for a CSV file that is just a list, as a file of labels may be."""
    if kind not in ("csv", "tsv"):
        return True
    header = delimited.sniff(delimited.first_lines(opened), wanted)[1][0]
    return names_any(header, wanted) or (len(header) > 1 and opened.suffix in (".csv", ".tsv"))


def _is_header(rows: list[list[str]], start: list[str], wanted: Collection[str]) -> bool:
    """In a file of lines, one document may well be the word 'text' or 'label'."""
    return (
        _is_regular(rows)
        or names_any([next(filter(str.strip, start))], wanted)
        or (
            len(rows[0]) > 1
            and sum(len(row) == len(rows[0]) for row in rows) > max(len(rows) / 2, 1)
        )
    )


def _is_regular(rows: list[list[str]]) -> bool:
    """Rows of one width under short names are a table. Prose has spaces after its commas."""
    header = rows[0]
    is_names = all(cell == cell.strip() and len(cell.split()) <= 3 for cell in header)
    return is_names and len(rows) > 2 and {len(row) for row in rows} == {len(header)} != {1}


def _zip_format(opened: OpenFile) -> str:
    try:
        zipped = zipfile.ZipFile(opened.whole())
    except (zipfile.BadZipFile, ValueError, OSError, RuntimeError):
        return "archive"  # Its reader words the error.
    names = set(zipped.namelist())
    if "ccg.npy" in names or {"format.npy", "shape.npy"} <= names:
        return "npz"
    return "xlsx" if workbooks.is_workbook(zipped) else "archive"
