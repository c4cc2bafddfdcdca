"""The columns of a corpus, unpacked only as far as they are used. Most commands need few texts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ccgtool.data.archive import unpack_strings
from ccgtool.data.documents import Selection, pick

_QUOTE, _BACKSLASH = b'"\\'
_AT_A_TIME = 1 << 20  # Bytes.
_FEW = 0.25  # Of the rows. Unpacking more than these one by one saves nothing.


class PackedCells:
    """A column as `pack_json` left it."""

    def __init__(self, packed: np.ndarray, length: int, owner: str) -> None:
        self._packed = packed
        self._length = length
        self._owner = owner

    def __call__(self, rows: np.ndarray | None) -> list[str]:
        if rows is None:
            return self._all
        is_few = len(rows) < _FEW * self._length and "_all" not in vars(self)
        if not is_few or len(self._quotes) != 2 * self._length:
            return pick(self._all, rows)
        spans = self._quotes.reshape(-1, 2)[rows].tolist()
        content = b",".join(self._packed[start : end + 1].data for start, end in spans)
        some = np.frombuffer(b"[" + content + b"]", np.uint8)
        return unpack_strings(some, len(rows), self._owner, "cells")

    @cached_property
    def _all(self) -> list[str]:
        return unpack_strings(self._packed, self._length, self._owner, "cells")

    @cached_property
    def _quotes(self) -> np.ndarray:
        """Where each string opens and closes: at a quote after an even number of backslashes."""
        packed = self._packed
        starts = range(0, len(packed) or 1, _AT_A_TIME)
        quotes = np.concatenate(
            [at + np.flatnonzero(packed[at : at + _AT_A_TIME] == _QUOTE) for at in starts]
        )
        is_escaped = np.zeros(len(quotes), bool)
        open_runs = np.arange(len(quotes))
        for back in range(1, 9):
            open_runs = open_runs[packed[(quotes[open_runs] - back).clip(0)] == _BACKSLASH]
            is_escaped[open_runs] ^= True
        return quotes[:0] if len(open_runs) else quotes[~is_escaped]


class LazyColumns(Mapping[str, list[str]]):
    def __init__(
        self, names: Iterable[str], fetch: Callable[[str, np.ndarray | None], list[str]]
    ) -> None:
        """`fetch` gives a column's cells in some rows or, for None, in all."""
        self._cells: dict[str, list[str] | None] = dict.fromkeys(names)
        self._fetch = fetch

    @classmethod
    def taken(cls, columns: Mapping[str, list[str]], rows: Selection, height: int) -> LazyColumns:
        chosen = np.arange(height)[rows]

        def fetch(name: str, some: np.ndarray | None) -> list[str]:
            own = chosen if some is None else chosen[some]
            if isinstance(columns, LazyColumns) and columns._cells[name] is None:
                return columns._fetch(name, own)
            return pick(columns[name], own)

        return cls(columns, fetch)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __getitem__(self, name: str) -> list[str]:
        if (cells := self._cells[name]) is None:
            cells = self._cells[name] = self._fetch(name, None)
        return cells

    def __contains__(self, name: object) -> bool:
        return name in self._cells

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)
