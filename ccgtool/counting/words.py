"""Splitting text into words, in any script.

A word is a letter followed by one or more letters, marks or digits. Scripts written without spaces
give pairs of neighbouring characters instead, and each Chinese character, which means something
alone.

`split_words` is the definition. `find_words` gives the same words for a large batch of texts many
times faster: NumPy cuts the bytes at ASCII spaces and punctuation, and only the distinct pieces,
of which there are few, ever become Python strings.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress, count, zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np

from ccgtool.data.rows import offsets

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_KATAKANA = r"[\p{Katakana}ー]"
_SPACED = rf"[\p{{L}}--{_UNSPACED}--{_KATAKANA}]"
_ASCII_WORD = re.compile("[a-z][a-z0-9]+")

# ASCII letters in lower case, digits and the bytes of other characters stay; the rest become 0.
_PIECE_BYTES = bytes(
    byte if byte > 127 else ord(chr(byte).lower()) * chr(byte).isalnum() for byte in range(256)
)
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@cache
def _pattern(name: str) -> Any:
    import regex

    patterns = {
        "word": rf"({_SPACED}[{_SPACED}\p{{M}}\p{{Nd}}]+|{_KATAKANA}{{2,}})"
        rf"|((?:[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]]\p{{M}}*)+)",
        "character": r"\P{M}\p{M}*",
        # Soft hyphens, joiners, and the dot that folding leaves on a Turkish İ.
        "invisible": r"[\p{Default_Ignorable_Code_Point}--\u200b]|(?<=i)\u0307",
        "sign": r"[\p{So}\p{Sc}\p{No}]",
    }
    return regex.compile(patterns[name], regex.V1)


def fold(text: str) -> str:
    """One spelling for text that differs only in letter case or in its Unicode form."""
    if text.isascii():
        return text.lower()
    text = _pattern("sign").sub(" ", text)  # Or NFKC would join the letters of ™ to their word.
    return normalize("NFKC", _pattern("invisible").sub("", normalize("NFKC", text).casefold()))


def split_words(text: str) -> list[str]:
    if text.isascii():  # The same words, without the time it takes to load the Unicode tables.
        return _ASCII_WORD.findall(text.lower())
    words = []
    for word, unspaced in _pattern("word").findall(fold(text)):
        if word:
            words.append(word)
        else:
            characters = unspaced if unspaced.isalpha() else _pattern("character").findall(unspaced)
            for character, following in zip_longest(characters, characters[1:]):
                if "\u3400" <= character <= "\u9fff" or len(characters) == 1:
                    words.append(character)
                if following:
                    words.append(character + following)
    return words


@dataclass(frozen=True)
class Found:
    """The words of a batch of texts. The arrays have one entry for each token, in order."""

    words: list[str]  # A word may be listed more than once.
    word: np.ndarray  # An index into `words`.
    text: np.ndarray  # The index of the token's text.
    joined: np.ndarray | None  # Whether just a space or hyphen lies between it and the next token.


def find_words(texts: Sequence[bytes], with_joins: bool = False) -> Found:
    """The words of UTF-8 texts."""
    raw = b"\0".join([b"", *texts, bytes(8)])
    content = raw.translate(_PIECE_BYTES)
    inside = np.frombuffer(content, np.uint8) != 0
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    spelled, piece = _distinct_pieces(content, starts, ends)
    words, sizes, numbers = _words_of_pieces(spelled)

    # Each piece gives way to its words: nearly always one, else none or several.
    size, firsts = sizes.take(piece), offsets(sizes)
    word = np.repeat(numbers.take(firsts[:-1]).take(piece), size)
    places, several = offsets(size), np.flatnonzero(size > 1)
    word[_ranges(places[several], size[several])] = numbers[
        _ranges(firsts[piece[several]], size[several])
    ]
    text_starts = offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    lengths = np.diff(places[np.searchsorted(starts, text_starts)])
    joined = None
    if with_joins:
        gap = np.frombuffer(raw, np.uint8)[ends[:-1]]
        touches = (starts[1:] == ends[:-1] + 1) & ((gap == ord(" ")) | (gap == ord("-")))
        touches &= (size[:-1] == 1) & (size[1:] == 1)
        joined = np.repeat(np.append(touches, False)[: len(size)], size)
    return Found(words, word, np.repeat(np.arange(len(texts), dtype=np.uint32), lengths), joined)


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.repeat(starts - offsets(sizes)[:-1], sizes) + np.arange(sizes.sum())


def _words_of_pieces(spelled: bytes) -> tuple[list[str], np.ndarray, np.ndarray]:
    """For pieces that each end in a space: words, each piece's number of them, and their indices.

    The indices run through all the pieces, and end with a spare one.
    """
    characters = np.frombuffer(spelled, np.uint8)
    spaces = np.flatnonzero(characters == ord(" "))
    # A piece of two or more ASCII letters is a word as it stands.
    is_word = np.diff(spaces, prepend=-1) > 2
    is_odd = (characters > ord("z")) | ((characters < ord("a")) & (characters != ord(" ")))
    is_word[np.searchsorted(spaces, np.flatnonzero(is_odd))] = False
    pieces, others = spelled.decode().split(" "), np.flatnonzero(~is_word)
    words = list(compress(pieces, is_word.tolist()))
    splits = [split_words(pieces[index]) for index in others.tolist()]
    sizes = np.ones(len(spaces), np.intp)
    sizes[others] = list(map(len, splits))
    firsts, numbers = offsets(sizes)[:-1], np.zeros(sizes.sum() + 1, np.int32)
    numbers[firsts[is_word]] = np.arange(len(words))
    number: dict[str, int] = defaultdict(count(len(words)).__next__)
    numbers[_ranges(firsts[others], sizes[others])] = np.fromiter(
        map(number.__getitem__, chain.from_iterable(splits)), np.int32
    )
    return [*words, *number], sizes, numbers


def _distinct_pieces(
    content: bytes, starts: np.ndarray, ends: np.ndarray
) -> tuple[bytes, np.ndarray]:
    """The distinct pieces, each followed by a space, and the index among them of each piece."""
    # Eight bytes of a piece are a 64-bit number, which NumPy can compare.
    eights = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))

    def codes(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return (eights[starts] & _FIRST_BYTES.take(sizes, mode="clip")).byteswap(inplace=True)

    sizes = ends - starts
    heads, piece = _distinct_numbers(codes(starts, sizes))
    long = np.flatnonzero(sizes > 8)
    long, longer = long[sizes[long] <= 16], long[sizes[long] > 16]
    tails, tail = _distinct_numbers(codes(starts[long] + 8, sizes[long] - 8))
    pairs, pair = _distinct_numbers((piece[long] << 32 | tail).view(np.uint64))
    is_whole = np.bincount(piece, minlength=len(heads)) > np.bincount(
        piece[np.concatenate([long, longer])], minlength=len(heads)
    )
    piece = (np.cumsum(is_whole) - 1).take(piece)
    n_short = int(is_whole.sum())
    piece[long] = n_short + pair
    number: dict[bytes, int] = defaultdict(count(n_short + len(pairs)).__next__)
    slices = map(slice, starts[longer].tolist(), ends[longer].tolist())
    piece[longer] = np.fromiter(map(number.__getitem__, map(content.__getitem__, slices)), np.intp)

    table = np.zeros((n_short + len(pairs), 3), ">u8")
    table[:, 0] = np.concatenate([heads[is_whole], heads[pairs >> 32]])
    table[n_short:, 1], table[:, 2] = tails[pairs & 0xFFFFFFFF], ord(" ")
    return table.tobytes().translate(None, b"\0") + b" ".join([*number, b""]), piece


def _distinct_numbers(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As np.unique with return_inverse, but by a hash table, which is several times faster."""
    ordered = np.sort(codes)
    distinct = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    bits = len(distinct).bit_length() + 3

    def slot(values: np.ndarray) -> np.ndarray:
        mixed = (values ^ (values >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(64 - bits)).view(np.int64)

    table = np.zeros(1 << bits, np.intp)
    table[slot(distinct)] = np.arange(len(distinct))
    index = table.take(slot(codes))
    collided = np.flatnonzero(distinct.take(index) != codes)
    index[collided] = np.searchsorted(distinct, codes[collided])
    return distinct, index
