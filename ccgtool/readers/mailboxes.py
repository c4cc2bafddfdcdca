"""Mail: an mbox of many messages, or one message in a file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from ccgtool.data.streams import MAX_DOCUMENT_BYTES, OpenFile
from ccgtool.readers.markup import MAIL_FAULTS, mail_body
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table, batch_rows

_ENVELOPE = re.compile(rb"From \S+ +(\w{3} \w{3} +\d+ \d\d:\d\d.*\d{4}.*)")
MAIL_COLUMNS = ("date", "sender", "recipient", "subject", "body")


def starts_mailbox(head: bytes) -> bool:
    return bool(_ENVELOPE.match(head))


def mail_cells(content: bytes) -> list[str]:
    """The MAIL_COLUMNS of a message. Malformed headers raise one of MAIL_FAULTS."""
    from email import message_from_bytes, policy

    message = message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default
    )
    cells = []
    for name in ("date", "from", "to", "subject"):
        header = None
        with suppress(*MAIL_FAULTS):
            header = message[name]
        sent: datetime | None = getattr(header, "datetime", None)
        cells.append(sent.isoformat(" ") if sent else str(header or ""))
    if not cells[0] and (envelope := _ENVELOPE.match(content)):
        cells[0] = envelope[1].decode("ascii", "replace").strip()
    return [*cells, mail_body(message, is_decoded=False)]


def read_mailbox(opened: OpenFile, remarks: Remarks) -> Table:
    def rows() -> Iterator[list[str]]:
        for line, content in _messages(opened):
            try:
                yield mail_cells(content)
            except MAIL_FAULTS:
                remarks.bad_row(opened.name, line, "starts a malformed message. Remove it.")

    return Table(opened.name, batch_rows(MAIL_COLUMNS, rows()), text=("subject", "body"))


def _messages(opened: OpenFile) -> Iterator[tuple[int, bytes]]:
    """Each message after its line number. The mailbox module reads no pipe or packed file."""
    message, start = bytearray(), 1
    for number, line in enumerate(opened.whole(), start=1):
        if line.startswith(b"From ") and _ENVELOPE.match(line):
            if message.strip():
                yield start, bytes(message)
            message, start = bytearray(), number
        if len(message) < MAX_DOCUMENT_BYTES:  # Only attachments reach so far.
            message += line[1:] if line.startswith(b">From ") else line
    if message.strip():
        yield start, bytes(message)
