"""Records: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import orjson

from ccgtool.data.columns import plain_name
from ccgtool.data.streams import OpenFile
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.readers.apart import lines_from_process
from ccgtool.readers.parquet import parquet_batches
from ccgtool.readers.remarks import Remarks
from ccgtool.readers.tables import Columns, Table, batched

# Numbers stay as typed: the id 1.10 is not 1.1. NaN is how pandas writes a gap.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def read_json_lines(opened: OpenFile, remarks: Remarks) -> Table:
    lines = (
        pair for pair in enumerate(opened.lines(), start=1) if pair[1] and not pair[1].isspace()
    )
    batches = (
        _parse_lines(each, opened.name, remarks)
        for each in batched(lines, lambda pair: len(pair[1]))
    )
    return Table(opened.name, _columns(batches, opened.name))


def _parse_lines(lines: list[tuple[int, str]], name: str, remarks: Remarks) -> list[Any]:
    # orjson is several times faster, but respells decimals and refuses what pandas writes.
    with suppress(orjson.JSONDecodeError, TypeError):
        records = [orjson.loads(line) for _, line in lines]
        kinds = set(map(type, chain.from_iterable(map(dict.values, records))))
        if kinds.isdisjoint([float, list, dict]):
            return records
    records = []
    for number, line in lines:
        try:
            records.append(_parse(line, name))
        except json.JSONDecodeError as fault:
            remarks.bad_row(name, number, _invalid(fault))
    return records


def read_json(opened: OpenFile) -> Table:
    """A list of records or texts, perhaps under a key; columns by name; or records by id."""
    blocks = []
    for block in opened.decoded():
        blocks.append(block)
        require_memory(len(blocks) * 5e6, f"Reading {opened.name}", "Save it as JSON Lines.")
    text = "".join(blocks)
    try:
        records = _records(_parse(text, opened.name)) if text.strip() else []
    except json.JSONDecodeError as fault:
        raise CcgError(f"{opened.name}, line {fault.lineno:,}, {_invalid(fault)}") from fault
    size = len(text) // max(len(records), 1)
    return Table(opened.name, _columns(batched(records, lambda _: size), opened.name))


def starts_json(lines: list[str]) -> bool:
    """Whether a file opens as a record or a list does, unlike prose such as '[sic] it was'."""
    return bool(re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"', "".join(lines[:20])))


def is_json_lines(lines: list[str]) -> bool:
    """Whether the first lines of a file start with a whole record, and more follows."""
    filled = [line for line in lines if line.strip()]
    try:
        return len(filled) > 1 and isinstance(_DECODER.decode(filled[0]), dict | list)
    except (ValueError, RecursionError):
        return False


def _parse(text: str, name: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError as fault:
        raise _too_deep(name) from fault


def _invalid(fault: json.JSONDecodeError) -> str:
    cause = fault.msg.removesuffix(" at").lower()
    return f"is not valid JSON at character {fault.colno:,} ({cause}). Mend it there."


def _too_deep(name: str) -> CcgError:
    return CcgError(f"{name} is nested too deeply. Save it as a list of flat records.")


def _records(whole: Any) -> list[Any]:
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    values = list(whole.values())
    lists = [value for value in values if isinstance(value, list)]
    of_records = [each for each in lists if each and isinstance(each[0], dict)]
    has_text = "text" in map(plain_name, whole)
    if of_records and not has_text:
        return max(of_records, key=len)
    if len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(whole, row, strict=True)) for row in zip(*lists, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if has_text or all(key.isdecimal() for key in values[0]):  # pandas' default layout
            return [{name: whole[name].get(row) for name in whole} for row in values[0]]
        return [{"id": key, **record} for key, record in whole.items()]
    return [whole]


def _columns(batches: Iterable[list[Any]], name: str) -> Iterator[Columns]:
    spelling: dict[str, str] = {}  # Records may differ in how they spell a key, or lack it.
    for batch in filter(None, batches):
        records = [each if isinstance(each, dict) else {"text": each} for each in batch]
        try:
            found = dict(_flat_columns(records, "", name))
        except RecursionError as fault:
            raise _too_deep(name) from fault
        columns: Columns = {}
        for key, cells in found.items():
            known = spelling.setdefault(plain_name(key), key)
            others = columns.get(known)
            if others and any(map(all, zip(cells, others, strict=True))):
                columns[key] = cells
            else:
                columns[known] = list(map(max, cells, others)) if others else cells
        yield {key: [""] * len(batch) for key in spelling.values()} | columns


def _flat_columns(
    records: list[dict[str, Any]], prefix: str, name: str
) -> Iterator[tuple[str, list[str]]]:
    """An object inside a record gives columns such as user.name."""
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) > 2000:
        raise CcgError(f"{name} has over 2,000 different keys. Keep only the columns you need.")
    for key in keys:
        values: list[Any] = [record.get(key) for record in records]
        kinds = set(map(type, values))
        if dict in kinds:
            inner = [value if isinstance(value, dict) else {} for value in values]
            yield from _flat_columns(inner, f"{prefix}{key}.", name)
            values = [None if isinstance(value, dict) else value for value in values]
        if dict not in kinds or values.count(None) < len(values):
            yield prefix + key, values if kinds == {str} else list(map(_cell, values))


def _cell(value: Any) -> str:
    """A value of JSON as text."""
    if isinstance(value, dict):
        return _cell(value["text"] if _is_run(value) else list(value.values()))
    if isinstance(value, list):
        return ("" if any(map(_is_run, value)) else ", ").join(map(_cell, value))
    return value if isinstance(value, str) else "" if value is None else str(value).lower()


def _is_run(value: Any) -> bool:
    """A styled piece of a message, as Telegram and Slack have them."""
    return isinstance(value, dict) and "type" in value and "text" in value


def read_parquet(opened: OpenFile) -> Table:
    def records() -> Iterator[dict[str, Any]]:
        fault = f"{opened.name} is damaged or not Parquet. Save it again."
        for line in lines_from_process(parquet_batches, opened.whole(), fault):
            columns = _DECODER.decode(line)
            rows = zip(*columns.values(), strict=True)
            yield from (dict(zip(columns, row, strict=True)) for row in rows)

    batches = batched(records(), lambda record: sum(map(len, map(str, record.values()))))
    return Table(opened.name, _columns(batches, opened.name))
