"""From words to the keys of a vocabulary (stop words, stems and phrases), and counting those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.counting.codes import Words, WordTable, sorted_distinct
from ccgtool.counting.finding import Found, find_words
from ccgtool.counting.languages import without_stop_words
from ccgtool.counting.spellings import Forms
from ccgtool.counting.stop_words import LANGUAGES, in_stop_phrases, of_language
from ccgtool.counting.words import fold_apart, fold_each, is_turkish
from ccgtool.data.corpus import Corpus
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.loops import SPACE
from ccgtool.loops.compiled import run_loop
from ccgtool.readers.markup import STRIPPERS

RULES = 2  # Raise it when words are split or folded otherwise, and have `Tokenizer.of` migrate.


def check_stem_language(language: str) -> str:
    """The stemmer's name for a language given by name or by code."""
    import Stemmer

    name = LANGUAGES.get(language.lower(), language).lower()
    if name not in Stemmer.algorithms():
        choices = ", ".join(Stemmer.algorithms())
        raise UsageError(f"There is no stemmer for {language!r}. Choose from: {choices}.")
    return name


class Keyed(NamedTuple):
    """Tokens, and with phrases the pairs of them, which come last."""

    spellings: Words
    keys: Words  # For each spelling.
    is_counted: np.ndarray  # For each spelling.
    word: np.ndarray  # For each token, an index into those three.
    text: np.ndarray
    is_own_case: np.ndarray


@dataclass(frozen=True)
class Tokenizer:
    stop_words: frozenset[str] = frozenset()  # Folded. One with spaces is a phrase.
    stem: str | None = None  # A Snowball stemmer's name.
    phrases: bool = False  # Whether two neighbouring words also count as one key, "stir fry".
    strip: tuple[str, ...] = ()  # Keys of STRIPPERS, applied to documents in this order.
    turkish: bool = False  # Whether ı and i are different letters.
    # For a mixed corpus: each language's list. Words that `stop_words` lacks mean something in
    # another of the languages, and are dropped only from the documents in this one.
    stop_lists: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The rules that made the vocabulary; 0 for another tool's. If they are not today's, `aliases`
    # leads from spellings and from today's keys to its keys. Neither is saved.
    rules: int = RULES
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Tokenizer:
        """The tokenizer that made a vocabulary, or that leads to its keys."""
        saved = vocabulary.tokenizer
        if "rules" not in saved:
            return cls(rules=0)._leading_to(vocabulary.keys, vocabulary.keys)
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
        tokenizer = cls(
            frozenset(saved["stop_words"]),
            stem,
            saved["phrases"],
            tuple(saved["strip"]),
            bool(saved.get("turkish")),
            {code: frozenset(words) for code, words in saved.get("stop_lists", {}).items()},
        )
        return tokenizer if saved["rules"] == RULES else tokenizer._migrated(vocabulary)

    def _migrated(self, vocabulary: Vocabulary) -> Tokenizer:
        """Rules 1 only folded case, and cut words at every sign: its lists hold didn for didn't."""
        turkish = is_turkish([" ".join(vocabulary.names)])
        stopped = set(fold_each(list(self.stop_words), turkish))
        if "didn" in stopped:
            stopped.update(word for word in of_language("en") if "'" in word)
        words, keys = (" ".join(each).split(" ") for each in (vocabulary.names, vocabulary.keys))
        migrated = replace(self, stop_words=frozenset(stopped), turkish=turkish, rules=1)
        return migrated._leading_to(words, keys)

    def _leading_to(self, words: list[str], keys: list[str]) -> Tokenizer:
        """Where several words now fold alike, each keeps its own column, and the first the rest."""
        folded = fold_apart(words, self.turkish)
        nearest = zip(list(self.stemmed(folded))[::-1], keys[::-1], strict=False)
        return replace(self, aliases=dict(nearest) | dict(zip(keys, keys, strict=True)))

    def settings(self) -> dict[str, Any]:
        """What a vocabulary saves. It holds the stop words themselves, so no list can drift."""
        return {
            "rules": RULES,
            "stop_words": sorted(self.stop_words),
            "stop_lists": {code: sorted(words) for code, words in self.stop_lists.items()},
            "stem": self.stem,
            "phrases": self.phrases,
            "strip": list(self.strip),
            "turkish": self.turkish,
        }

    def stripped(self, text: str) -> str:
        for name in self.strip:
            text = STRIPPERS[name](text)
        return text

    def stemmed(self, words: Sequence[str]) -> Sequence[str]:
        if not self.stem:
            return words
        import Stemmer

        return Stemmer.Stemmer(self.stem, 0).stemWords(list(words))

    def found_in(self, texts: Sequence[str]) -> Found:
        if self.rules == 1:  # Such a vocabulary holds only the parts of compounds.
            texts = [text.replace("-", " ").replace("_", " ") for text in texts]
        return find_words(texts, self.turkish)

    def key_of_each(self, found: Found) -> Words:
        """One key for each spelling, whether or not it is counted."""
        keys = self.stemmed(found.folded)
        if self.aliases:
            alias = self.aliases.get
            lowered = self.stemmed(list(map(str.casefold, found.spellings)))
            keys = [
                alias(spelling) or alias(lower) or alias(key, key)
                for spelling, lower, key in zip(found.spellings, lowered, keys, strict=True)
            ]
        return Words.of(keys)

    def is_counted(self, found: Found) -> np.ndarray:
        """For each spelling, whether it is a word for the map."""
        is_counted = ~found.is_minor
        is_counted[_table_of(self.stop_words).find(found.folded)[0]] = False
        return is_counted

    def keyed(self, texts: Sequence[str]) -> Keyed:
        found = self.found_in(texts)
        spellings, keys, is_counted = (
            found.spellings,
            self.key_of_each(found),
            self.is_counted(found),
        )
        if len(stopped := in_stop_phrases(found, self.stop_words)):
            found.word[stopped], nothing = len(keys), Words.of([""])
            spellings, keys, is_counted = (
                spellings + nothing,
                keys + nothing,
                np.append(is_counted, False),
            )
        keyed = Keyed(spellings, keys, is_counted, found.word, found.text, found.is_own_case)
        if not self.phrases:
            return keyed
        is_kept = is_counted.take(found.word)
        is_first = (found.gap[:-1] == SPACE) & is_kept[:-1] & is_kept[1:]
        return _with_pairs(keyed, np.flatnonzero(is_first))

    def keys(self, text: str) -> list[str]:
        """The keys of a query or a word, in order, for `Vocabulary.column_of`; phrases come last.

        Stop words give none. Keys that the vocabulary lacks are included.
        """
        if self.rules:
            return self._keys(text)
        # Other tools' words can be anything: "stir-fry", "17".
        typed = ((each, *fold_apart([each])) for each in text.split())
        known = ((each, self.aliases.get(each) or self.aliases.get(key)) for each, key in typed)
        return [key for each, own in known for key in ([own] if own else self._keys(each))]

    def _keys(self, text: str) -> list[str]:
        keyed = self.keyed([text])
        return keyed.keys.take(keyed.word[keyed.is_counted[keyed.word]]).strings


@lru_cache(16)
def _table_of(words: frozenset[str]) -> WordTable:
    return WordTable(list(words))


def _with_pairs(keyed: Keyed, firsts: np.ndarray) -> Keyed:
    spellings, keys, is_counted, word, text, is_own_case = keyed
    codes = word[firsts].astype(np.int64) * len(keys) + word[firsts + 1]
    distinct, pair = np.unique(codes, return_inverse=True)

    def with_pairs(words: Words) -> Words:
        halves = map(words.take, np.divmod(distinct, len(keys)))
        return words + Words.of(list(map(" ".join, zip(*halves, strict=True))))

    return Keyed(
        with_pairs(spellings),
        with_pairs(keys),
        np.append(is_counted, np.ones(len(distinct), bool)),
        np.append(word, len(keys) + pair.astype(np.int32)),
        np.append(text, text[firsts]),
        np.append(is_own_case, is_own_case[firsts] & is_own_case[firsts + 1]),
    )


def count_batch(batch: Corpus, tokenizer: Tokenizer, keep_markup: bool) -> tuple[Corpus, Forms]:
    """Count a corpus that so far has only its texts, over its own keys in sorted order."""
    texts = batch.texts or []
    if tokenizer.strip:
        stripped = {
            name: list(map(tokenizer.stripped, batch.columns[name])) for name in batch.text_columns
        }
        clean = replace(batch, columns={**batch.columns, **stripped})
        texts, batch = clean.texts or [], batch if keep_markup else clean
    encoded = (text.encode(errors="replace") for text in texts)
    hashes = np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(texts))
    # The words of `stop_lists` go only once they have told each document's language.
    at_once = tokenizer.stop_words.difference(*tokenizer.stop_lists.values())
    keyed = replace(tokenizer, stop_words=at_once).keyed(texts)
    keys, columns = sorted_distinct(keyed.keys, keyed.is_counted)
    counts = tabulate(keyed.text, keyed.word, columns, len(texts))
    vocabulary = Vocabulary(len(keys), keys, keys if tokenizer.stem else None, tokenizer.settings())
    counted = replace(batch, counts=counts, vocabulary=vocabulary, text_hashes=hashes)
    return (
        without_stop_words(counted, tokenizer.stop_lists, tokenizer.stop_words),
        Forms.of(keyed.spellings, keyed.keys, columns, keyed.word, keyed.is_own_case),
    )


def tabulate(rows: np.ndarray, word: np.ndarray, columns: np.ndarray, height: int) -> Rows:
    """How often each row has each column, for tokens in the order of their rows.

    `columns` holds each word's column, or -1 to leave it out.
    """
    size, width = len(word), int(columns.max(initial=-1)) + 1

    def blank(height: int, width: int, n_values: int) -> Rows:
        indptr, indices = np.zeros(height + 2, np.int64), np.empty(size, np.int32)
        return Rows(indptr, indices, np.zeros(n_values, np.float32), width)

    out = blank(height, width, size)
    run_loop("tabulate_tokens", rows, word, size, columns, blank(width, height, 0), out)
    filled = slice(out.indptr[height])
    return Rows(out.indptr[:-1], out.indices[filled].copy(), out.data[filled].copy(), width)
