"""From words to the keys of a vocabulary (stop words, stems and phrases), and counting those."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.counting.stop_words import LANGUAGES
from ccgtool.counting.words import Found, find_words, fold, split_words
from ccgtool.data.corpus import Corpus
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.readers.markup import STRIPPERS
from ccgtool.readers.tables import BATCH_CHARACTERS

RULES = 1  # Raise it when `split_words` changes, so that old vocabularies are not misapplied.
Forms = Counter[tuple[str, str]]  # When stemming: the tokens of each (stem, word).


def check_stem_language(language: str) -> str:
    """The stemmer's name for a language given by name or by code."""
    import Stemmer

    name = LANGUAGES.get(language.lower(), language).lower()
    if name not in Stemmer.algorithms():
        choices = ", ".join(Stemmer.algorithms())
        raise UsageError(f"There is no stemmer for {language!r}. Choose from: {choices}.")
    return name


@dataclass(frozen=True)
class Tokenizer:
    stop_words: frozenset[str] = frozenset()
    stem: str | None = None  # A Snowball stemmer's name.
    phrases: bool = False  # Whether two neighbouring words also count as one key, "stir fry".
    strip: tuple[str, ...] = ()  # Keys of STRIPPERS, applied to documents in this order.
    # For a vocabulary from another tool: its own spelling of each folded word. Never saved.
    spellings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Tokenizer:
        """The tokenizer that made a vocabulary."""
        saved = vocabulary.tokenizer
        if "rules" not in saved:
            spellings = {fold(key): key for key in reversed(vocabulary.keys)}
            return cls(spellings=spellings | {key: key for key in vocabulary.keys})
        if saved["rules"] > RULES:
            raise CcgError("This vocabulary was made by a newer ccg. Upgrade ccgtool.")
        if not set(saved["strip"]) <= STRIPPERS.keys():
            raise CcgError("This vocabulary's tokenizer settings are damaged. Make the file again.")
        try:
            stem = saved["stem"] and check_stem_language(saved["stem"])
        except UsageError as error:
            raise CcgError(
                f"This vocabulary needs the stemmer {saved['stem']!r}. Upgrade PyStemmer."
            ) from error
        return cls(frozenset(saved["stop_words"]), stem, saved["phrases"], tuple(saved["strip"]))

    def settings(self) -> dict[str, Any]:
        """What a vocabulary saves. It holds the stop words themselves, so no list can drift."""
        return {
            "rules": RULES,
            "stop_words": sorted(self.stop_words),
            "stem": self.stem,
            "phrases": self.phrases,
            "strip": list(self.strip),
        }

    def stripped(self, text: str) -> str:
        for name in self.strip:
            text = STRIPPERS[name](text)
        return text

    def key_of_each(self, words: Sequence[str]) -> list[str]:
        """One key for each word, and the empty string for a stop word."""
        stop_words = self.stop_words
        keys = ["" if word in stop_words else word for word in words] if stop_words else list(words)
        if self.stem:
            import Stemmer

            return Stemmer.Stemmer(self.stem, 0).stemWords(keys)
        return [self.spellings.get(key, key) for key in keys] if self.spellings else keys

    def keys(self, text: str) -> list[str]:
        """The keys of a query or a word, in order, for `Vocabulary.column_of`; phrases come last.

        Stop words give none. Keys that the vocabulary lacks are included.
        """
        if self.spellings:  # Other tools' words can be anything: "new_york", "C++", "17".
            parts = ([self.spellings[each]] if each in self.spellings else
                     [self.spellings[fold(each)]] if fold(each) in self.spellings else
                     self.key_of_each(split_words(each)) for each in text.split())  # fmt: skip
            return [key for part in parts for key in part]
        if self.phrases:
            return list_keys(text, self)
        return list(filter(None, self.key_of_each(split_words(text))))


def count_batch(batch: Corpus, tokenizer: Tokenizer, keep_markup: bool) -> tuple[Corpus, Forms]:
    """Count a corpus that so far has only its texts, over its own keys in sorted order."""
    texts = batch.texts or []
    if tokenizer.strip:
        stripped = {
            name: list(map(tokenizer.stripped, batch.columns[name])) for name in batch.text_columns
        }
        clean = replace(batch, columns={**batch.columns, **stripped})
        texts, batch = clean.texts or [], batch if keep_markup else clean
    encoded = [text.encode(errors="replace") for text in texts]
    hashes = np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(encoded))
    found = _find(encoded, tokenizer)
    key_of_word = _keys_of(found.words, tokenizer)
    keys, columns = _sorted_distinct(key_of_word)
    counts = tabulate(found.text, columns.take(found.word), len(texts), len(keys))
    forms: Forms = Counter()
    if tokenizer.stem:
        tokens = np.bincount(found.word, minlength=len(found.words)).tolist()
        for key, word, count in zip(key_of_word, found.words, tokens, strict=True):
            forms[key, word] += count
    vocabulary = Vocabulary(len(keys), keys, keys if tokenizer.stem else None)
    return replace(batch, counts=counts, vocabulary=vocabulary, text_hashes=hashes), forms


def _sorted_distinct(keys: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct keys, and the index among them of each key; -1 for the empty string."""
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    ordered = np.array(["", *keys], object)[np.append(0, order + 1)]
    is_new, index = ordered[1:] != ordered[:-1], np.empty(len(keys), np.int32)
    index[order] = np.cumsum(is_new) - 1
    return ordered[1:][is_new].tolist(), index


def list_keys(text: str, tokenizer: Tokenizer) -> list[str]:
    """The key of each token that `count_batch` would count in one text."""
    found = _find([text.encode(errors="replace")], tokenizer)
    keys = _keys_of(found.words, tokenizer)
    return [keys[word] for word in found.word.tolist() if keys[word]]


def _find(texts: Sequence[bytes], tokenizer: Tokenizer) -> Found:
    """The words and then, for phrases, each pair of neighbours in which neither is a stop word."""
    found = _find_in_parts(texts, tokenizer.phrases)
    if found.joined is None:
        return found
    words, width = found.words, len(found.words)
    is_kept = np.array([word not in tokenizer.stop_words for word in words], bool)[found.word]
    first = np.flatnonzero(found.joined[:-1] & is_kept[:-1] & is_kept[1:])
    codes = found.word[first].astype(np.int64) * width + found.word[first + 1]
    pairs, pair = np.unique(codes, return_inverse=True)
    return Found(
        words + [f"{words[code // width]} {words[code % width]}" for code in pairs.tolist()],
        np.concatenate([found.word, width + pair]),
        np.concatenate([found.text, found.text[first]]),
        None,
    )


def _find_in_parts(texts: Sequence[bytes], with_joins: bool) -> Found:
    """As `find_words`, whose working arrays would be enormous for an enormous document."""
    longest = max(range(len(texts)), key=lambda index: len(texts[index]), default=0)
    cut = texts[longest].find(b" ", len(texts[longest]) // 2) if texts else -1
    if cut < BATCH_CHARACTERS // 2 or cut > 0.9 * len(texts[longest]):
        return find_words(texts, with_joins)
    first = _find_in_parts([*texts[:longest], texts[longest][:cut]], with_joins)
    second = _find_in_parts([texts[longest][cut:], *texts[longest + 1 :]], with_joins)
    return Found(
        first.words + second.words,
        np.concatenate([first.word, second.word + len(first.words)]),
        np.concatenate([first.text, second.text + longest]),
        None if first.joined is None else np.append(first.joined, np.asarray(second.joined)),
    )


def _keys_of(words: list[str], tokenizer: Tokenizer) -> list[str]:
    if not (tokenizer.phrases and tokenizer.stem):
        return tokenizer.key_of_each(words)
    single = [word for word in words if " " not in word]
    key_of = dict(zip(single, tokenizer.key_of_each(single), strict=True))
    return [" ".join(map(key_of.__getitem__, word.split(" "))) for word in words]


def tabulate(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> Rows:
    """How often each (row, column) occurs. Column -1 is left out."""
    if columns.min(initial=0) < 0:
        kept = np.flatnonzero(columns >= 0)
        rows, columns = rows.take(kept), columns.take(kept)
    bits = width.bit_length()
    kind: Any = np.uint32 if bits + height.bit_length() <= 32 else np.uint64  # Narrow is fast.
    codes = (rows.astype(kind, copy=False) << kind(bits)) | columns.astype(kind)
    codes.sort()
    is_edge = np.ones(len(codes) + 1, bool)
    np.not_equal(codes[1:], codes[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    codes = codes.take(edges[:-1])
    indptr = np.searchsorted(codes, np.arange(height + 1, dtype=kind) << kind(bits))
    indices = (codes & kind((1 << bits) - 1)).astype(np.int32)
    return Rows(indptr.astype(np.int64), indices, np.diff(edges).astype(np.float32), width)
