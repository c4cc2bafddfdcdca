"""Bibliographic records: RIS, PubMed, Web of Science and BibTeX."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ccgtool.data.streams import OpenFile
from ccgtool.readers.document_files import importing_extra
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Table, batch_rows

_COLUMNS = ("title", "abstract", "year", "journal", "authors", "keywords", "doi", "type")
# For each column, its tags in order of preference.
_TAGS = {
    "ris": ("TI T1 CT", "AB N2", "PY Y1 DA", "JF T2 JO JA J2", "AU A1", "KW", "DO", "TY"),
    "pubmed": ("TI BTI", "AB OAB", "DP", "JT TA", "FAU AU", "OT MH", "AID LID", "PT", "PMID"),
    "wos": ("TI", "AB", "PY EY", "SO", "AF AU", "DE ID", "DI", "DT PT", "UT"),
    "bibtex": (
        "title", "abstract", "year date", "journal journaltitle booktitle", "author",
        "author_keywords keywords", "doi", "@type", "@key",
    ),
}  # fmt: skip
_NUMBER_COLUMN = {"pubmed": ["pmid"], "wos": ["accession"], "bibtex": ["key"]}
_ONE_A_LINE = {"AU", "A1", "AF", "FAU", "KW", "OT", "MH", "PT"}
_FIRST_LINE = {
    "ris": re.compile(r"^TY +- ", re.MULTILINE),
    "pubmed": re.compile(r"^PMID- ", re.MULTILINE),
    "wos": re.compile(r"^PT [A-Z]\s*$", re.MULTILINE),
    "bibtex": re.compile(r"^\s*@\w+\s*\{[^\n=]*,\s*[\w-]+\s*=", re.MULTILINE),
}
CITATIONS = tuple(_TAGS)


def citation_format(lines: list[str]) -> str | None:
    """Some databases put a few lines of their own before the first record."""
    start = "".join(line[:200].rstrip() + "\n" for line in lines[:30])
    return next((kind for kind, first in _FIRST_LINE.items() if first.search(start)), None)


def read_citations(opened: OpenFile, kind: str, remarks: Remarks) -> Table:
    records = _bibtex(opened, remarks) if kind == "bibtex" else _tagged(opened.lines(), kind)
    names = [*_COLUMNS, *_NUMBER_COLUMN.get(kind, ())]
    choices = dict(zip(names, map(str.split, _TAGS[kind]), strict=True))

    def row(record: Mapping[str, list[str]]) -> list[str]:
        cells = {}
        for name, tags in choices.items():
            tag = next((tag for tag in tags if any(record.get(tag, ()))), "")
            cells[name] = ("; " if tag in _ONE_A_LINE else " ").join(record.get(tag, ()))
        for name, pattern in ("year", r"\d{4}"), ("doi", r"\b10\.\d+/\S+"):
            cells[name] = found[0] if (found := re.search(pattern, cells[name])) else ""
        return list(cells.values())

    return Table(opened.name, batch_rows(names, map(row, records)), text=("title", "abstract"))


def _tagged(lines: Iterable[str], kind: str) -> Iterator[dict[str, list[str]]]:
    """The library gets one record at a time: it would drop or merge those with no closing tag."""
    import rispy

    class PubMedParser(rispy.RisParser):
        START_TAG = "PMID"

        def parse_line(self, line: str) -> tuple[Any, str]:
            tag, dash, content = line.partition("-")
            is_tagged = dash and tag.rstrip().isalnum()
            return (tag.rstrip(), content.strip()) if is_tagged else (None, line.strip())

    parsers = {"ris": rispy.RisParser, "wos": rispy.WokParser, "pubmed": PubMedParser}
    tags = " ".join(_TAGS[kind]).split()
    parser = parsers[kind](
        mapping={tag: tag for tag in tags},
        list_tags=tags,
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    for record in _split(lines, _FIRST_LINE[kind]):
        for parsed in parser.parse_lines(iter([*record, "ER  - "])):
            yield {tag: [each] if isinstance(each, str) else each for tag, each in parsed.items()}


def _split(lines: Iterable[str], first: re.Pattern[str]) -> Iterator[list[str]]:
    record: list[str] = []
    for line in lines:
        line = line.removeprefix("\ufeff")  # Exports that were joined keep their marks.
        if first.match(line):
            yield record
            record = []
        if line.strip():
            record.append(line)
    yield record


def _bibtex(opened: OpenFile, remarks: Remarks) -> Iterator[dict[str, list[str]]]:
    with importing_extra("BibTeX"):
        import bibtexparser
        from bibtexparser.model import Entry, ParsingFailedBlock
        from pylatexenc.latex2text import LatexNodes2Text

    for name in ("bibtexparser", "pylatexenc"):  # With no handler, their warnings are printed.
        logging.getLogger(name).handlers = logging.getLogger(name).handlers or [
            logging.NullHandler()
        ]
    latex = LatexNodes2Text()

    def plain(value: str) -> str:
        # Exports leave % and & bare, which LaTeX takes for a comment and a table's tab.
        if "\\" in value:
            value = latex.latex_to_text(re.sub(r"(?<!\\)([%&$])", r"\\\1", value))
        return " ".join(re.sub("[{}]", "", value).split())

    for block in bibtexparser.parse_string("\n".join(opened.lines())).blocks:
        entry: Any = block
        if isinstance(block, ParsingFailedBlock):
            entry = block.ignore_error_block  # There is one if only a key or a field is repeated.
            if entry is None:
                line = (block.start_line or 0) + 1
                remarks.bad_row(opened.name, line, "starts a malformed entry. Check its braces.")
        if isinstance(entry, Entry):
            fields = {field.key.lower(): [plain(str(field.value))] for field in entry.fields}
            yield fields | {"@type": [entry.entry_type], "@key": [entry.key]}
