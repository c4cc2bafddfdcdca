"""From words to the keys of a vocabulary: stop words, stems and phrases."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.text.markup import STRIPPERS
from ccgtool.text.words import fold, split_words

RULES = 1  # Raise it when `split_words` changes, so that old vocabularies are not misapplied.


def check_stem_language(language: str) -> str:
    """The stemmer's name for a language given by name or by code."""
    import Stemmer

    from ccgtool.text.stop_words import LANGUAGES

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
            from ccgtool.text.counting import list_keys

            return list_keys(text, self)
        return list(filter(None, self.key_of_each(split_words(text))))
