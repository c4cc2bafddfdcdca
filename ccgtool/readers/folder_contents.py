"""What the files of a folder or an archive hold: tables, or one document each."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from ccgtool.data import streams
from ccgtool.data.dates import dates_in_names
from ccgtool.data.streams import ARCHIVE_FAULTS
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.readers import formats
from ccgtool.readers.citations import CITATIONS
from ccgtool.readers.document_files import BINARY_ENDINGS, PAGE_BREAK, TEXT_OF, kind_of_document
from ccgtool.readers.folders import Member
from ccgtool.readers.mailboxes import mail_cells
from ccgtool.readers.markup import starts_page, strip_html
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Columns, Table, batch_rows, rows_in
from ccgtool.readers.transcripts import all_said
from ccgtool.readers.unread import HEAD_BYTES, unread_kind
from ccgtool.reporting import note

_BESIDE_TABLES = re.compile(
    r"(readme|licen[cs]e|codebook)\b.*|.*\.(jpe?g|png|gif|webp|mp[34]|m4a|opus|ogg|wav|vcf)",
    re.IGNORECASE,
)
_NOT_ONE_DOCUMENT = {
    **dict.fromkeys(formats.COLLECTIONS, "table"),
    **dict.fromkeys(CITATIONS, "bibliography"),
    "mbox": "mbox",
}
_CONTROL_CODES = bytes([*range(1, 9), *range(14, 32)])
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".xml")


def _format_of_text(text: str) -> str | None:
    return formats.format_of_lines(text[:HEAD_BYTES].split("\n", 30)[:30])


def tables_among(members: list[Member], owner: str, expects_table: bool) -> list[Member]:
    """The files to read as tables: none, if the folder holds documents."""
    if {"channels.json", "users.json"} <= {member.path for member in members}:  # From Slack.
        return [member for member in members if member.label and member.suffix == ".json"]
    files = [member for member in members if not _BESIDE_TABLES.fullmatch(member.parts[-1])]
    tables, has_documents = [], False
    for member in files:
        kind = "mbox" if member.parts[-1] == "mbox" else formats.format_named(member.suffix)
        if member.suffix == ".txt" and (expects_table or not has_documents):
            head = member.read(owner, HEAD_BYTES).decode(errors="ignore").lstrip("\ufeff")
            kind = _format_of_text(head) or ("csv" if expects_table else None)
        if kind in formats.COLLECTIONS or (kind == "chat" and len(files) == 1):
            tables.append(member)
        else:
            has_documents = True
    return tables if expects_table or not has_documents else []


def with_folder_columns(table: Table, member: Member) -> Table:
    """Folders named as in label=a give their tables a column. Any other gives `folder`."""
    pairs = (part.partition("=") for part in member.parts[:-1])
    cells = {
        unquote(name): unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
        for name, equals, value in pairs
        if equals
    }

    def extended(batch: Columns) -> Columns:
        added = cells
        # Beside a text column of another name, one more column would leave it in doubt.
        if member.label and not cells and (table.text or "text" in batch):
            added = {"folder": member.label}
        size = rows_in(batch)
        return batch | {name: [cell] * size for name, cell in added.items() if name not in batch}

    return replace(table, batches=map(extended, table.batches))


class DocumentFiles:
    """One document a file. With `takes_any`, so is a file that could be read as many."""

    def __init__(self, owner: str, encoding: str | None, takes_any: bool, remarks: Remarks) -> None:
        self._owner, self._encoding = owner, encoding
        self._takes_any, self._remarks = takes_any, remarks

    def table(self, members: list[Member]) -> Table:
        has_mail = any(member.suffix == ".eml" for member in members)
        dates = {} if has_mail else dates_in_names([member.path for member in members])
        if dates:
            note("The column date holds the dates in the files' names, for `--by date`.")
        names = ["id", "label", "text", "date", "sender"][: 5 if has_mail else 4 if dates else 3]
        found = ((member, self._cells(member)) for member in members)
        rows = (
            [member.path, member.label, *cells, dates.get(member.path, ""), ""][: len(names)]
            for member, cells in found
            if cells
        )
        return Table(self._owner, batch_rows(names, rows), is_users=False, are_files=True)

    def _cells(self, member: Member) -> list[str]:
        """The text and, for mail, the date and the sender. Nothing for a file that is skipped."""
        name = (
            self._owner if self._owner.endswith(member.path) else f"{member.path} in {self._owner}"
        )
        is_long = member.size > streams.MAX_DOCUMENT_BYTES
        content = member.read(self._owner, 1 << 16 if is_long else streams.MAX_DOCUMENT_BYTES)
        named = formats.format_named(member.suffix)
        if is_long and (named == "document" or kind_of_document(content, None)):
            require_memory(3 * member.size, f"Reading {name}", "Split it into parts.")
            content = member.read(self._owner, member.size)  # Pictures make such files large.
        try:
            if kind := kind_of_document(content, _as_zip(content)):
                return [self._text_of(kind, content, name)]
            if member.suffix == ".eml":
                date, sender, _, subject, body = mail_cells(content)
                return [f"{subject}\n{body}", date, sender]
            if content and member.suffix in BINARY_ENDINGS:
                raise ValueError
        except (CcgError, MemoryError):
            raise
        except Exception:  # The libraries raise whatever their parsers happen to meet.
            self._remarks.bad_file(name, "is damaged or has a password. Save it again.")
            return []
        unread = unread_kind(content, member.suffix)
        if not self._takes_any and unread and unread.kind != "XML":
            return self._skip(unread.kind)
        if not self._takes_any and named in _NOT_ONE_DOCUMENT:
            return self._skip(_NOT_ONE_DOCUMENT[named])
        if b"\0" in content:
            found = streams.detect_encoding(content)
        else:  # Only a zero byte marks a file as binary. Old mail has other control codes.
            plain = content.translate(None, _CONTROL_CODES)
            found = self._encoding or (
                "ascii" if plain.isascii() else streams.detect_encoding(plain)
            )
        if not found:
            return self._skip("binary")
        if is_long:
            raise streams.too_long(name)
        self._remarks.decoded(name, None if self._encoding else found)
        try:
            text = content.decode(self._encoding or found).removeprefix("\ufeff")
        except UnicodeError as fault:
            raise streams.undecodable(name, self._encoding or found) from fault
        if member.suffix in _PAGE_ENDINGS or starts_page(content):
            return [strip_html(text)]
        kind = named or (_format_of_text(text) if member.suffix == ".txt" else None)
        if kind in ("subtitles", "chat"):
            return [all_said(text, kind)]
        if kind in _NOT_ONE_DOCUMENT and not self._takes_any:
            return self._skip(_NOT_ONE_DOCUMENT[kind])
        return [text]

    def _text_of(self, kind: str, content: bytes, name: str) -> str:
        text = TEXT_OF[kind](content)
        pages = text.split(PAGE_BREAK)
        if kind == "PDF" and 2 * sum(not page.strip() for page in pages) > len(pages):
            self._remarks.scans.append(name)
            self._remarks.blank_scans += not text.strip()
        return re.sub(r"\n\s*\n", "\n\n", "\n".join(pages)).strip()

    def _skip(self, kind: str) -> list[str]:
        self._remarks.skipped[kind] += 1
        return []


def _as_zip(content: bytes) -> zipfile.ZipFile | None:
    with suppress(*ARCHIVE_FAULTS):
        return zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK\3\4") else None
    return None
