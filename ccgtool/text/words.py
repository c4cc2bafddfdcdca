"""Splitting text into words, in any script.

A word is a letter followed by one or more letters, marks or digits. Scripts written without spaces
give pairs of neighbouring characters instead.

`split_words` is the definition. `find_words` gives the same words for a large batch of texts many
times faster: NumPy cuts the bytes at ASCII spaces and punctuation, and only the distinct pieces,
of which there are few, ever become Python strings.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, pairwise
from typing import Any
from unicodedata import normalize

import numpy as np

from ccgtool.data.rows import offsets

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_KATAKANA = r"[\p{Katakana}ー]"
_SPACED = rf"[\p{{L}}--{_UNSPACED}--{_KATAKANA}]"

# ASCII letters in lower case, digits and the bytes of other characters stay; the rest become 0.
_PIECE_BYTES = bytes(
    byte if byte > 127 else ord(chr(byte).lower()) * chr(byte).isalnum() for byte in range(256)
)
_FIRST_BYTES = np.array([(1 << 64) - (1 << (64 - 8 * size)) for size in range(9)], np.uint64)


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
    words = []
    for word, unspaced in _pattern("word").findall(fold(text)):
        if word:
            words.append(word)
        else:
            characters = unspaced if unspaced.isalpha() else _pattern("character").findall(unspaced)
            words += list(map("".join, pairwise(characters))) or [unspaced]
    return words


@dataclass(frozen=True)
class Found:
    """The words of a batch of texts. The arrays have one entry for each token, in order."""

    words: list[str]  # Distinct.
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
    pieces, piece = _distinct_pieces(content, starts, ends)
    text_starts = offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    pieces_in_text = np.diff(np.searchsorted(starts, text_starts))
    text = np.repeat(np.arange(len(texts), dtype=np.uint32), pieces_in_text)

    # Nearly every piece is one word as it stands. The others hold none, one or several.
    is_word = [len(each) > 1 and each.isascii() and each.isalpha() for each in pieces]
    others = np.flatnonzero(np.logical_not(is_word))
    words = np.array(pieces, object)[np.array(is_word, bool)].tolist()
    splits = [split_words(pieces[index]) for index in others.tolist()]
    number = defaultdict(count(len(words)).__next__, zip(words, count()))
    split_numbers = np.fromiter(map(number.__getitem__, chain.from_iterable(splits)), np.int64)
    numbers = np.concatenate([np.arange(len(words)), split_numbers]).astype(np.int32)
    sizes = np.ones(len(pieces), np.int64)
    sizes[others] = list(map(len, splits))
    firsts = np.cumsum(is_word, dtype=np.int64) - 1
    firsts[others] = len(words) + offsets(sizes[others])[:-1]

    size = sizes.take(piece)
    origin = np.repeat(np.arange(len(piece)), size)  # The piece of each token.
    place = (firsts.take(piece) - offsets(size)[:-1]).take(origin) + np.arange(len(origin))
    joined = None
    if with_joins:
        gap = np.frombuffer(raw, np.uint8)[ends[:-1]]
        touches = (starts[1:] == ends[:-1] + 1) & ((gap == ord(" ")) | (gap == ord("-")))
        joined = np.append(touches & (size[:-1] == 1) & (size[1:] == 1), False)[origin]
    return Found(list(number), numbers.take(place), text.take(origin), joined)


def _distinct_pieces(
    content: bytes, starts: np.ndarray, ends: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The distinct pieces, and the index among them of each piece."""
    # A piece of up to eight bytes is itself a 64-bit number, which NumPy can compare.
    eights = np.ndarray(len(content) - 7, ">u8", content, strides=(1,))
    sizes = ends - starts
    codes = eights[starts].astype(np.uint64) & _FIRST_BYTES.take(sizes, mode="clip")
    long = np.flatnonzero(sizes > 8)
    codes[long] = 0
    short, piece = _distinct_numbers(codes)
    number: dict[bytes, int] = defaultdict(count(len(short)).__next__)
    slices = map(slice, starts[long].tolist(), ends[long].tolist())
    piece[long] = np.fromiter(map(number.__getitem__, map(content.__getitem__, slices)), np.int32)
    pieces = [*short.astype(">u8").view("S8").tolist(), *number]
    return (b" ".join(pieces).decode().split(" ") if pieces else []), piece


def _distinct_numbers(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As np.unique with return_inverse, but by a hash table, which is several times faster."""
    ordered = np.sort(codes)
    distinct = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    bits = len(distinct).bit_length() + 3

    def slot(values: np.ndarray) -> np.ndarray:
        mixed = (values ^ (values >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(64 - bits)).view(np.int64)

    table = np.zeros(1 << bits, np.int32)
    table[slot(distinct)] = np.arange(len(distinct))
    index = table.take(slot(codes))
    collided = np.flatnonzero(distinct.take(index) != codes)
    index[collided] = np.searchsorted(distinct, codes[collided])
    return distinct, index
