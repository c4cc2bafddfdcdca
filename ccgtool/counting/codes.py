"""Many words as numbers, which loops and NumPy can sort and look up without the GIL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ccgtool.data.rows import Rows, scrambled
from ccgtool.loops.compiled import run_loop

_START, _SIZE, _CODE, _HEAD = range(4)


@dataclass(frozen=True, eq=False)
class Words(Sequence[str]):
    """Words that become Python strings only if they are looked at."""

    content: np.ndarray  # UTF-8, with a zero after each word.
    facts: np.ndarray  # (words, 4) uint64: start, size, code, and the first bytes as a number.

    @classmethod
    def of(cls, words: Sequence[str]) -> Words:
        if isinstance(words, Words):
            return words
        content = "\0".join([*words, ""]).encode(errors="replace")
        if content.count(0) > len(words):  # Another tool's word can hold anything.
            return cls.of([word.replace("\0", "\1") for word in words])
        return cls.packed(content, len(words))

    @classmethod
    def packed(cls, content: bytes, count: int) -> Words:
        words = cls(np.frombuffer(content, np.uint8), np.empty((count, 4), np.uint64))
        run_loop("hash_words", words.content, count, words.facts)
        return words

    @property
    def codes(self) -> np.ndarray:
        """A 64-bit hash of each word, the same on every machine."""
        return self.facts[:, _CODE]

    def take(self, chosen: np.ndarray) -> Words:
        """By indices or by a mask."""
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Words(self.content, self.facts.take(rows, axis=0))

    def __add__(self, other: Words) -> Words:
        facts = np.concatenate([self.facts, other.facts])
        facts[len(self) :, _START] += np.uint64(len(self.content))
        return Words(np.append(self.content, other.content), facts)

    def replaced(self, places: np.ndarray, others: Words) -> Words:
        index = np.arange(len(self))
        index[places] = len(self) + np.arange(len(others))
        return (self + others).take(index)

    def to_bytes(self) -> bytes:
        out = np.empty(int(self.facts[:, _SIZE].sum()), np.uint8)
        run_loop("gather_words", self.content, len(self), self.facts.view(np.int64), out)
        return out.tobytes()

    @cached_property
    def strings(self) -> list[str]:
        return self.to_bytes().decode().split("\0")[:-1]

    def __len__(self) -> int:
        return len(self.facts)

    def __getitem__(self, index: Any) -> Any:
        return self.strings[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.strings)

    @property
    def beginnings(self) -> np.ndarray:
        """A code for about the first four letters of each word, or 0 if it is shorter.

        That is four bytes of a Latin word, and eight of any other.
        """
        heads = self.facts[:, _HEAD]
        n_bytes = np.where(heads >> np.uint64(56) < 0xCC, 4, 8).astype(np.uint64)
        codes = scrambled(heads >> (np.uint64(8) * (np.uint64(8) - n_bytes)))
        return codes * (self.facts[:, _SIZE] > n_bytes)


def merged_codes(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Distinct and sorted."""
    codes = np.sort(np.concatenate(parts))
    return np.delete(codes, np.flatnonzero(codes[1:] == codes[:-1]))


def places_among(codes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted code is among sorted ones, or -1."""
    if not len(codes):
        return np.full(len(wanted), -1)
    order, places = np.argsort(wanted), np.empty(len(wanted), np.intp)
    places[order] = np.searchsorted(codes, wanted[order])  # In order, it stays in the cache.
    return np.where(codes.take(places, mode="clip") == wanted, places, -1)


def moved_columns(counts: Rows, targets: np.ndarray, width: int) -> Rows:
    """As `Rows.move_columns`, in one pass where the columns keep their order."""
    if (np.diff(targets[targets >= 0]) <= 0).any():
        return counts.move_columns(targets, width)
    room = len(counts.data) + 1
    indices, data = np.empty(room, np.int32), np.empty(room, np.float32)
    out = Rows(np.empty_like(counts.indptr), indices, data, width)
    run_loop("move_entries", counts, len(counts), targets.astype(np.int32), out)
    return Rows(out.indptr, indices[: out.indptr[-1]], data[: out.indptr[-1]], width)


def sorted_distinct(keys: Words, is_kept: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The distinct keys of those that are kept, and each key's index among them, or -1."""
    kept = np.flatnonzero(is_kept)
    codes, inverse = np.unique(keys.codes[kept], return_inverse=True)
    some = np.empty(len(codes), np.intp)
    some[inverse] = kept
    # Python's sort is quick on what is nearly in order.
    nearly = np.argsort(keys.facts[some, _HEAD])
    strings = keys.take(some[nearly]).strings
    order = sorted(range(len(strings)), key=strings.__getitem__)
    ranks, index = np.empty(len(order), np.int32), np.full(len(keys), -1, np.int32)
    ranks[nearly[order]] = np.arange(len(order))
    index[kept] = ranks[inverse]
    return list(map(strings.__getitem__, order)), index


class WordTable:
    """Fixed words, to look for among others."""

    def __init__(self, words: Sequence[str]) -> None:
        codes = Words.of(words).codes
        self._order = np.argsort(codes)
        self._codes = codes[self._order]

    def find(self, words: Words) -> tuple[np.ndarray, np.ndarray]:
        """The places of the words that are in the table, and their places in it."""
        if not len(self._codes):
            return self._order, self._order
        places = np.searchsorted(self._codes[:-1], words.codes)
        found = np.flatnonzero(self._codes[places] == words.codes)
        return found, self._order[places[found]]


class Lexicon:
    """Words, numbered as they arrive."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._codes = np.zeros(0, np.uint64)  # Sorted.
        self._numbers = np.array([-1])  # For each code, and then for none.

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number, or -1."""
        return self._numbers[places_among(self._codes, Words.of(words).codes)]

    def add(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number."""
        words = Words.of(words)
        codes = words.codes
        numbers = self._numbers[places_among(self._codes, codes)]
        missing = np.flatnonzero(numbers < 0)
        new, firsts, index = np.unique(codes[missing], return_index=True, return_inverse=True)
        numbers[missing] = len(self.words) + index
        places = np.searchsorted(self._codes, new)
        self._codes = np.insert(self._codes, places, new)
        self._numbers = np.insert(self._numbers, places, len(self.words) + np.arange(len(new)))
        self.words += words.take(missing[firsts])
        return numbers
