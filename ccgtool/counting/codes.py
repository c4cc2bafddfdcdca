"""Many words as numbers, which loops and NumPy can sort and look up without the GIL."""

from collections.abc import Sequence

import numpy as np

from ccgtool.loops.compiled import run_loop


def _codes_and_heads(words: Sequence[str]) -> np.ndarray:
    content = np.frombuffer("\0".join([*words, ""]).encode(errors="replace"), np.uint8)
    if len(content) - np.count_nonzero(content) > len(words):  # Another tool's word holds a zero.
        return _codes_and_heads([word.replace("\0", "\1") for word in words])
    codes, heads = both = np.empty((2, len(words)), np.uint64)
    run_loop("hash_words", content, len(words), codes, heads)
    return both


def word_codes(words: Sequence[str]) -> np.ndarray:
    """A 64-bit hash of each word, the same on every machine."""
    return _codes_and_heads(words)[0]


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


def sorted_distinct(keys: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct keys, and the index among them of each key; -1 for the empty string."""
    codes, heads = _codes_and_heads(keys)
    # Python's sort is quick on what is nearly in order.
    order = np.array(sorted(np.argsort(heads).tolist(), key=keys.__getitem__), np.intp)
    is_new = np.diff(codes[order], prepend=np.uint64(0)) != 0  # The empty string's code is 0.
    index = np.empty(len(keys), np.int32)
    index[order] = np.cumsum(is_new) - 1
    return list(map(keys.__getitem__, order[is_new].tolist())), index


class Lexicon:
    """Words, numbered as they arrive."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._codes = np.zeros(0, np.uint64)  # Sorted.
        self._numbers = np.array([-1])  # For each code, and then for none.

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number, or -1."""
        return self._numbers[places_among(self._codes, word_codes(words))]

    def add(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number."""
        codes = word_codes(words)
        numbers = self._numbers[places_among(self._codes, codes)]
        missing = np.flatnonzero(numbers < 0)
        new, firsts, index = np.unique(codes[missing], return_index=True, return_inverse=True)
        numbers[missing] = len(self.words) + index
        places = np.searchsorted(self._codes, new)
        self._codes = np.insert(self._codes, places, new)
        self._numbers = np.insert(self._numbers, places, len(self.words) + np.arange(len(new)))
        self.words += map(words.__getitem__, missing[firsts].tolist())
        return numbers
