"""Files with one document a line: plain, or after an id and a label as MALLET has them."""

import re
from collections.abc import Iterator
from itertools import chain, islice, repeat

from ccgtool.data.streams import OpenFile
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table, batch_rows

_MALLET = re.compile(r"(\S+?)[\s,]+(\S+?)(?:[\s,]+(.*))?", re.DOTALL)


def read_plain(opened: OpenFile) -> Table:
    """A blank line is an empty document, so that rows keep the numbers of their lines."""

    def rows() -> Iterator[tuple[str]]:
        blanks = 0  # Those at the end of the file are no documents.
        # GibbsLDA++ starts with the number of documents.
        for line in islice(opened.lines(), opened.suffix == ".low", None):
            if line.strip():
                yield from chain(repeat(("",), blanks), [(line,)])
            blanks = 0 if line.strip() else blanks + 1

    return Table(opened.name, batch_rows(["text"], rows()), is_users=False)


def is_mallet(lines: list[str]) -> bool:
    """Whether there are three cells to a line and no header: an id, a label and a longer text."""
    rows = [line.split("\t", 2) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != 3 for row in rows):
        return False
    ids, labels, texts = zip(*rows, strict=True)
    is_data = labels[0] in labels[1:] or (ids[0].isdecimal() and ids[1].isdecimal())
    longest = max((ids, labels, texts), key=lambda cells: sum(map(len, cells)))
    return is_data and longest is texts and len(set(ids)) > len(ids) / 2


def read_mallet(opened: OpenFile, start: list[str], remarks: Remarks) -> Table:
    # Only where tabs part the cells of every line may an id or a label hold a space.
    is_tabbed = all(line.count("\t") >= 2 for line in start if line.strip())

    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(opened.lines(), start=1):
            if is_tabbed and line.count("\t") >= 2:
                yield line.split("\t", 2)
            elif match := _MALLET.fullmatch(line.strip()):
                yield list(match.groups(""))
            elif line.strip():
                fault = "is not an id, a label and a text. Mend it, or name another `--format`."
                remarks.bad_row(opened.name, number, fault)

    return Table(opened.name, batch_rows(["id", "label", "text"], rows()), is_users=False)
