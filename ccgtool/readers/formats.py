"""Telling what kind of file an input is: by its first bytes, else its name, else its lines."""

import zipfile
from collections.abc import Collection, Sequence

from ccgtool.data.matrix_market import starts_matrix_market
from ccgtool.data.streams import ARCHIVE_FAULTS, OpenFile
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers import count_files, delimited, lines, records, workbooks
from ccgtool.readers.citations import CITATIONS, citation_format, read_citations
from ccgtool.readers.document_files import BINARY_ENDINGS, kind_of_document
from ccgtool.readers.headers import names_any
from ccgtool.readers.mailboxes import read_mailbox, starts_mailbox
from ccgtool.readers.markup import starts_page
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table
from ccgtool.readers.transcripts import read_chat, read_subtitles, transcript_format
from ccgtool.readers.unread import HEAD_BYTES, unread_kind

FORMATS = (
    "csv", "tsv", "json", "jsonl", "xlsx", "parquet", "lines", "mallet", "document",
    "mbox", "ris", "pubmed", "wos", "bibtex", "subtitles", "chat",
    "mtx", "npz", "ldac", "uci", "svmlight",
)  # fmt: skip
_OTHER_NAMES = {
    "ndjson": "jsonl", "xls": "xlsx", "ods": "xlsx", "mm": "mtx", "matrixmarket": "mtx",
    "blei": "ldac", "libsvm": "svmlight", "svm": "svmlight", "low": "lines", "tab": "tsv",
    "xlsm": "xlsx", "xlsb": "xlsx", "nbib": "pubmed", "medline": "pubmed", "ciw": "wos",
    "bib": "bibtex", "srt": "subtitles", "vtt": "subtitles", "sbv": "subtitles",
}  # fmt: skip
_DOCUMENT_ENDINGS = (
    *BINARY_ENDINGS, ".rtf", ".html", ".htm", ".xhtml", ".eml", ".md", ".markdown", ".rst", ".tex",
)  # fmt: skip
TABLES = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet")
COLLECTIONS = (*TABLES, "mbox", *CITATIONS)  # In a folder, these are not one document each.


def format_named(name: str) -> str | None:
    """The format that an ending or another usual name stands for."""
    if name in _DOCUMENT_ENDINGS:
        return "document"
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
    if kind_of_document(head, None):
        return "document"
    if head.startswith(b"\x93NUMPY"):
        return "npy"
    if head[257:262] == b"ustar" and b"\0" in head:
        return "archive"
    if head.startswith(b"PAR1\x15") or (opened.suffix == ".parquet" and head):
        return "parquet"
    if head.startswith(b"\xd0\xcf\x11\xe0") and not unread_kind(b"", opened.suffix):
        return "xlsx"
    return "mtx" if starts_matrix_market(head) else None


def text_format(opened: OpenFile, wanted: Collection[str], expects_table: bool) -> str:
    head = opened.head(HEAD_BYTES)
    named = format_named(opened.suffix) if head else "lines"
    if named in (None, "document"):
        refuse_unread(opened)
    if not named and (starts_mailbox(head) or starts_page(head)):
        return "mbox" if starts_mailbox(head) else "document"
    if named not in (None, "tsv", "json", "jsonl"):
        return named
    start = delimited.first_lines(opened)
    if named == "jsonl" and not "".join(start[:5]).lstrip().startswith("["):
        return named
    if named in ("json", "jsonl") or (not named and records.starts_json(start)):
        return "jsonl" if records.is_json_lines(start) else "json"
    if not named and (known := format_of_lines(start) or count_files.recognise(start)):
        return known
    _, rows = delimited.sniff(start, wanted)
    if names_any(rows[0], wanted) and (named or _is_header(rows, start, wanted)):
        return "csv"
    if lines.is_mallet(start):
        return "mallet"
    return "csv" if named or expects_table or _is_regular(rows) else "lines"


def format_of_lines(start: list[str]) -> str | None:
    """The format of records or of speech that a file's first lines are in, if any."""
    return citation_format(start) or transcript_format(start)


def refuse_unread(opened: OpenFile) -> None:
    if unread := unread_kind(opened.head(HEAD_BYTES), opened.suffix):
        raise CcgError(
            f"Cannot read {opened.name}: ccg reads no {unread.kind} files. {unread.remedy}."
        )


def read_table(
    opened: OpenFile, kind: str, wanted: Sequence[str], sheet: str | None, remarks: Remarks
) -> Table:
    if kind in CITATIONS:
        return read_citations(opened, kind, remarks)
    readers = {
        "csv": lambda: delimited.read_delimited(opened, wanted, remarks),
        "xlsx": lambda: workbooks.read_sheet(opened, sheet, wanted, remarks),
        "json": lambda: records.read_json(opened),
        "jsonl": lambda: records.read_json_lines(opened, remarks),
        "parquet": lambda: records.read_parquet(opened),
        "lines": lambda: lines.read_plain(opened),
        "mallet": lambda: lines.read_mallet(opened, delimited.first_lines(opened), remarks),
        "mbox": lambda: read_mailbox(opened, remarks),
        "subtitles": lambda: read_subtitles(opened),
        "chat": lambda: read_chat(opened, delimited.first_lines(opened)),
    }
    return readers["csv" if kind == "tsv" else kind]()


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
        if kind_of_document(b"", zipped):
            return "document"
    except ARCHIVE_FAULTS:
        return "archive"  # Its reader words the error.
    names = set(zipped.namelist())
    if "ccg.npy" in names or {"format.npy", "shape.npy"} <= names:
        return "npz"
    refuse_unread(opened)
    return "xlsx" if workbooks.is_workbook(zipped) else "archive"
