"""What the columns of a count matrix mean, and how new documents get the same columns."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from ccgtool.data.archive import Archive, Arrays, pack_json
from ccgtool.data.documents import pick

WORDS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Vocabulary(Sequence[str]):
    """A sequence of the words, in the order of the columns."""

    size: int
    words: list[str] | None = None  # As shown to people. A bare matrix has none.
    stems: list[str] | None = None  # What each word is matched by, if the text was stemmed.
    tokenizer: dict[str, Any] = field(default_factory=dict)  # Settings, as JSON values.
    codebook: np.ndarray | None = None  # (words, features): the centres of visual words.
    # How its documents were read, as JSON values, so that new ones can be read alike.
    reading: dict[str, Any] = field(default_factory=dict)
    folded: list[str] | None = None  # What each word is matched by, if the text was not stemmed.

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True  # `if vocabulary` asks whether there is one, and an empty one is one.

    def __getitem__(self, columns: Any) -> Any:
        """A word by its column, or a list of words by a slice, an index array or a mask."""
        if np.ndim(columns) == 0:
            return self.names[columns]
        return pick(self.names, columns)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._named(word) in self.names

    def index(self, word: str, *span: int) -> int:
        """The column of a word. One that came from text is found in any letter case."""
        return self.names.index(self._named(word), *span)

    def _named(self, word: str) -> str:
        names = self._names_by_spelling
        return names.get(word) or names.get(word.casefold(), word)

    @cached_property
    def _names_by_spelling(self) -> dict[str, str]:
        if "rules" not in self.tokenizer:
            return {}
        spellings = map(str.casefold, self.names), self.folded or self.names, self.names
        return dict(pair for each in spellings for pair in zip(each, self.names, strict=True))

    def __repr__(self) -> str:
        return f"<Vocabulary of {self.size:,} words: {reprlib.repr(self.names)}>"

    @cached_property
    def names(self) -> list[str]:
        """The words, or else the column numbers."""
        return self.words or list(map(str, range(self.size)))

    @property
    def keys(self) -> list[str]:
        """The strings by which vocabularies and tokens are matched."""
        return self.stems or self.folded or self.names

    @cached_property
    def column_of(self) -> dict[str, int]:
        """The column of each key."""
        return {key: column for column, key in enumerate(self.keys)}

    def columns_in(self, other: Vocabulary) -> np.ndarray:
        """Each word's column in another vocabulary, or -1."""
        columns = np.fromiter(map(other.column_of.get, self.keys, repeat(-1)), np.int32, self.size)
        if (self.folded and "rules" not in other.tokenizer) or (
            other.folded and "rules" not in self.tokenizer
        ):
            # Counts that went through another tool come back with the words as they were shown.
            named = dict(zip(other.names, range(other.size), strict=True))
            for column in np.flatnonzero(columns < 0).tolist():
                columns[column] = named.get(self.names[column], -1)
        return columns

    def extended(self, other: Vocabulary) -> Vocabulary:
        """These words in their places, followed by those that only `other` has."""
        if self.words is None or other.words is None or other.keys == self.keys:
            return self
        new = np.flatnonzero(other.columns_in(self) < 0).tolist()
        if not new:
            return self
        words = self.words + [other.words[column] for column in new]
        keys = self.keys + [other.keys[column] for column in new]
        return self.with_words(words, keys)

    def with_words(self, words: list[str], keys: list[str]) -> Vocabulary:
        """Other words, which were made in the same way."""
        if self.stems is not None:
            return replace(self, size=len(words), words=words, stems=keys)
        return replace(self, size=len(words), words=words, folded=None if keys == words else keys)

    def keeping(self, words: np.ndarray) -> Vocabulary:
        """Only the words of a mask."""
        return self.with_words(pick(self.names, words), pick(self.keys, words))

    def pack(self) -> Arrays:
        lists = {"words": self.words, "stems": self.stems, "tokenizer": self.tokenizer}
        lists |= {"reading": self.reading or None, "folded": self.folded}
        arrays = {key: pack_json(value) for key, value in lists.items() if value is not None}
        return arrays if self.codebook is None else {**arrays, "codebook": self.codebook}

    @classmethod
    def read(cls, archive: Archive, size: int) -> Vocabulary:
        codebook = archive.array("codebook", "f", (size, None)) if "codebook" in archive else None
        archive.check(codebook is None or np.isfinite(codebook).all(), "its codebook is not finite")
        tokenizer = archive.json("tokenizer", dict)
        archive.check(_is_sound(tokenizer), "its tokenizer settings are not valid")
        has_keys = "stems" in archive or "folded" in archive
        archive.check("words" in archive or not has_keys, "it has stems or keys but no words")
        return cls(
            size,
            archive.strings("words", size) if "words" in archive else None,
            archive.strings("stems", size) if "stems" in archive else None,
            tokenizer,
            codebook,
            archive.json("reading", dict) if "reading" in archive else {},
            archive.strings("folded", size) if "folded" in archive else None,
        )


def _is_sound(settings: dict[str, Any]) -> bool:
    """Whether these are the settings of text, as a Tokenizer saves them, or of counts."""
    if "rules" not in settings:
        return settings.get("first_index", 1) in (0, 1)
    kinds: dict[str, Any] = {"rules": int, "phrases": bool, "stem": str | None}
    if not isinstance(by_language := settings.get("stop_lists", {}), dict):
        return False
    lists = [settings.get("stop_words"), settings.get("strip"), *by_language.values()]
    return all(isinstance(settings.get(key, ()), kind) for key, kind in kinds.items()) and all(
        isinstance(each, list) and set(map(type, each)) <= {str} for each in lists
    )


def telling_words(scores: np.ndarray, names: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """The words with the highest positive scores, less those that only repeat an earlier one."""
    positive = np.flatnonzero(scores > 0)
    best = positive[np.argsort(-scores[positive], kind="stable")[: 4 * WORDS_SHOWN]]
    return without_repeats(
        word for word in (names[column] for column in best.tolist()) if word not in given
    )


def without_repeats(words: Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for word in words:
        if not any(_repeats(word, other) for other in chosen):
            chosen.append(word)
        if len(chosen) == WORDS_SHOWN:
            break
    return chosen


def _repeats(a: str, b: str) -> bool:
    """Whether one is the other with a short ending (apple, apples), or a part of its phrase."""
    short, long = sorted((word.lower().replace("-", " ") for word in (a, b)), key=len)
    if short >= "\u3040" and short in long:  # Chinese and Japanese have no spaces to go by.
        return True
    if " " in short or " " in long:
        return all(
            any(_repeats(part, other) for other in long.split(" ")) for part in short.split(" ")
        )
    stem = short[:-1] if len(short) > 5 else short  # Currency, currencies.
    is_inflected = long.startswith(stem) and len(long) - len(short) <= min(len(short) // 2, 3)
    return short == long or (is_inflected and long[-1].isalpha() and short.isalpha())
