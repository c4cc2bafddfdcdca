"""Results as rows, and saving them for spreadsheets and scripts."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ccgtool.data.archive import pack_json, write_npz
from ccgtool.data.columns import plain_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.destination import ending_of, refuse_if_source, writing
from ccgtool.data.documents import pick
from ccgtool.data.ownership import ARRAYS_MARK, SHEET_ENDINGS
from ccgtool.data.streams import Source
from ccgtool.data.tab_names import ROWS_TAB
from ccgtool.data.workbook import Tab, write_workbook

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")


@dataclass(frozen=True)
class Sheet:
    """Cells are str, int, float or None. Rows may be a generator, which is read once."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    own_columns: Sequence[str] = ()  # Those of the user's table, if its rows are handed back.

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def arrays(self) -> dict[str, Any]:
        """Numbers as arrays, with NaN for a gap; text as UTF-8 JSON, as in ccg's other files."""
        rows = list(self.rows)
        arrays = {}
        for index, column in enumerate(self.columns):
            cells = [row[index] for row in rows]
            is_text = any(isinstance(cell, str) for cell in cells)
            numbers = [np.nan if cell is None else cell for cell in cells]
            arrays[column] = pack_json(cells) if is_text else np.array(numbers)
        return arrays

    def save(self, path: Source) -> None:
        """As .csv, .tsv, .xlsx, .jsonl or .npz, by the ending."""
        ending = ending_of(path, SHEET_ENDINGS)
        if ending == ".npz":
            return save_arrays(self.arrays(), path)
        if ending == ".xlsx":
            return self.save_workbook(path)
        refuse_if_source(path, self.own_columns)
        with writing(path, ending, self.columns) as stream:
            # Excel reads a .csv file as UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if ending == ".csv" else "utf-8"
            text = io.TextIOWrapper(stream, encoding, "replace", newline="")
            if ending == ".jsonl":
                for row in self.rows:
                    text.write(to_json(dict(zip(self.columns, row, strict=True))) + "\n")
            else:
                writer = csv.writer(text, delimiter="," if ending == ".csv" else "\t")
                writer.writerows(map(neutralised, row) for row in chain([self.columns], self.rows))
            text.detach()

    def tab(self, name: str, **formats: str) -> Tab:
        """As a sheet of a workbook, with Excel's number formats for some columns."""
        return Tab(name, self.columns, map(_plain, self.rows), formats)

    def save_workbook(self, path: Source, before: Sequence[Tab] = ()) -> None:
        refuse_if_source(path, self.own_columns)
        write_workbook(path, [*before, self.tab(ROWS_TAB)])


class Tabular:
    """A result that can be saved as the command's -o saves it."""

    def sheet(self) -> Sheet:
        raise NotImplementedError

    def arrays(self) -> dict[str, Any]:
        return self.sheet().arrays()

    def save(self, path: Source) -> None:
        """Rows as .csv, .tsv, .xlsx or .jsonl, or arrays as .npz."""
        if ending_of(path, SHEET_ENDINGS) == ".npz":
            save_arrays(self.arrays(), path)
        else:
            self.sheet().save(path)


def save_arrays(arrays: Mapping[str, Any], path: Source) -> None:
    with writing(path, ".npz") as stream:
        write_npz(stream, arrays, ARRAYS_MARK)


def to_json(value: object) -> str:
    """Strict JSON: NumPy values become plain ones, and NaN becomes null."""
    # The library escapes C0 codes only; the rest could still act on a terminal.
    text = json.dumps(_plain(value), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda m: f"\\u{ord(m[0]):04x}", text)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, int | float):
        return None if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value


def cell_text(value: Any, float_format: str = ".6g") -> str:
    if isinstance(value, str):
        return value
    value = _plain(value)
    return "" if value is None else format(value, float_format if isinstance(value, float) else "")


def neutralised(value: Any) -> str:
    """A cell that a spreadsheet shows instead of running it."""
    cell = cell_text(value)
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def with_own_columns(parts: Iterable[Corpus], added: Sheet) -> Sheet:
    """The parts' rows, each followed by a row of `added`. `parts` is gone through twice."""
    names = list(dict.fromkeys(name for part in parts for name in _own_columns(part)))
    taken = {name.casefold() for name in names}
    header = list(names)
    for name in added.columns:
        while name.casefold() in taken:
            name = f"ccg_{name}"
        header.append(name)

    def own_rows() -> Iterator[Sequence[Any]]:
        for part in parts:
            own = _own_columns(part)
            yield from zip(*(own.get(name, [""] * len(part)) for name in names), strict=True)

    rows = ([*own, *more] for own, more in zip(own_rows(), added.rows, strict=True))
    return Sheet(header, rows, list(next(iter(parts)).columns))


def _own_columns(part: Corpus) -> dict[str, list[str]]:
    """The user's columns, after the ids and labels if those came from somewhere else."""
    columns, ids, labels = dict(part.columns), part.documents.ids, part.documents.labels
    missing = {"id": ids} | ({"label": labels} if any(labels) else {})
    present = [[cell.strip() for cell in cells] for cells in columns.values()]
    return {
        name: cells
        for name, cells in missing.items()
        if [cell.strip() for cell in cells] not in present
    } | columns


def in_place_of_ids(corpus: Corpus, sheet: Sheet) -> Sheet:
    """A sheet of ids and labels, with the user's own columns instead of its first."""
    unlabelled = replace(corpus.documents, labels=[""] * len(corpus))
    added = Sheet(sheet.columns[1:], (row[1:] for row in sheet.rows))
    return with_own_columns([replace(corpus, documents=unlabelled)], added)


def after_own_columns(corpus: Corpus | None, rows: np.ndarray, sheet: Sheet) -> Sheet:
    """A sheet about some rows that starts with id and label, after the user's other columns."""
    if corpus is None:
        return sheet
    names = [name for name in corpus.columns if plain_name(name) not in ("id", "label")]
    own = zip(*(pick(corpus.columns[name], rows) for name in names), strict=True)
    if not names:
        return sheet
    taken = set(map(plain_name, names))
    added = [f"ccg_{name}" if name in taken else name for name in sheet.columns]
    return Sheet(
        [*names, *added],
        ([*a, *b] for a, b in zip(own, sheet.rows, strict=True)),
        list(corpus.columns),
    )
