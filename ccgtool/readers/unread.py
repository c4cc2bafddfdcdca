"""Kinds of file that we know and do not read. Taken for lines of text, they would give nonsense."""

import re
from typing import NamedTuple


class Unread(NamedTuple):
    kind: str
    endings: str
    start: bytes  # A pattern for the first bytes.
    remedy: str


_AS_TABLE = "Export it as CSV or .xlsx"
_AS_RIS = "Export the records as RIS"
_UNREAD = (
    Unread("Word 97", ".doc .dot", b"", "Save it as .docx"),
    Unread("PowerPoint 97", ".ppt .pps", b"", "Save it as .pptx"),
    Unread("Outlook", ".msg .pst .ost .olm", b"!BDN", "Export the mail as .eml or mbox"),
    Unread("Apple iWork", ".pages .numbers .key", b"", "Export it as .docx, .xlsx or PDF"),
    Unread("OneNote", ".one", b"", "Export it as .docx"),
    Unread("Kindle", ".mobi .azw .azw3", b"", "Convert it to EPUB"),
    Unread("web archive", ".mht .mhtml .warc", rb"WARC/1", "Save the pages as .html"),
    Unread("PostScript", "", b"%!PS", "Convert it to PDF"),
    Unread("SPSS", ".sav .zsav", rb"\$FL[23]@", _AS_TABLE),
    Unread("Stata", ".dta", b"<stata_dta>", _AS_TABLE),
    Unread("SAS", ".sas7bdat .xpt", b"", _AS_TABLE),
    Unread("R data", ".rds .rda .rdata", b"", _AS_TABLE),
    Unread("pickle", ".pkl .pickle", b"", _AS_TABLE),
    Unread("database", ".sql .mdb .accdb", b"SQLite format 3\0", _AS_TABLE),
    Unread("Arrow", ".arrow .feather", b"ARROW1\0", "Save it as Parquet"),
    Unread("Avro or ORC", ".avro .orc", b"Obj\1", "Save it as Parquet"),
    Unread("ARFF", ".arff", rb"(?i:(%.*\n|\s)*+@relation\s)", _AS_TABLE),
    Unread("YAML or TOML", ".yaml .yml .toml", b"", "Save it as JSON"),
    Unread("CoNLL", ".conll .conllu", rb"# (newdoc|sent_id)\b", _AS_TABLE),
    Unread("7z or RAR", ".7z .rar", b"7z\xbc\xaf|Rar!\x1a", "Unpack it first"),
    Unread("Zstandard", ".zst", rb"\x28\xb5\x2f\xfd", "Unpack it first"),
    Unread("calendar or vCard", ".ics .vcf", b"BEGIN:(VCALENDAR|VCARD)", _AS_TABLE),
    Unread("SubStation subtitle", ".ass .ssa", rb"\[Script Info\]", "Convert it to .srt"),
    Unread("EndNote", ".enw", rb"%0 \w.*\n%\w ", _AS_RIS),
    Unread("RefWorks", "", rb"RT \w.*\n[A-Z][A-Z\d] ", _AS_RIS),
    Unread("Scopus plain text", "", rb"Scopus\s+EXPORT DATE:.*\n\s*[^@\s]", _AS_RIS),
    Unread("PubMed summary", "", rb"1[.:] (?s:.*)\bPMID:\s+\d", "Save it in the PubMed format"),
    Unread("Telegram HTML", "", rb"<!DOC(?s:.*)<title>Exported Data<", "Export the chat as JSON"),
    Unread("XML", ".xml .rss .atom .tei", rb"<\?xml(?!(?is:.*)<html)", _AS_TABLE),
)
_BY_ENDING = {ending: each for each in _UNREAD for ending in each.endings.split()}
_STARTS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:%b)"
    % b"|".join(b"(?P<n%d>%b)" % (at, each.start) for at, each in enumerate(_UNREAD) if each.start)
)
HEAD_BYTES = 8192


def unread_kind(head: bytes, suffix: str) -> Unread | None:
    found = _STARTS.match(head, 0, HEAD_BYTES)
    return _BY_ENDING.get(suffix) or (_UNREAD[int(str(found.lastgroup)[1:])] if found else None)
