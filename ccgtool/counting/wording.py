"""The options that say how documents become words, and choosing a corpus's words by them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from string import ascii_lowercase
from typing import Any

import numpy as np

from ccgtool.counting import stop_words
from ccgtool.counting.codes import Words, WordTable
from ccgtool.counting.languages import (
    StopLists,
    detect_languages,
    false_friends,
    homes,
    without_stop_words,
)
from ccgtool.counting.pruning import Tally, Thresholds, is_word_or_phrase
from ccgtool.counting.spellings import NO_FORMS
from ccgtool.counting.tokenizer import Tokenizer, check_stem_language
from ccgtool.counting.words import fold_each
from ccgtool.data.corpus import Corpus
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import UsageError
from ccgtool.readers.markup import STRIPPERS
from ccgtool.reporting import counted, note

# A function of each counted batch, wherever those wait.
OverBatches = Callable[[Callable[[Corpus], Any]], Iterable[Any]]
_LONE_LETTERS = frozenset(ascii_lowercase)
_COMMONEST = 2000  # The words that tell a corpus's languages.


@dataclass(frozen=True)
class Wording:
    """How documents become words, and which words are kept."""

    stop_words: str | None = None  # Languages, files or "none". By default, the corpus's languages.
    stem: str | None = None
    phrases: bool = False
    strip: Sequence[str] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    quantize: int | None = None  # For descriptors: the number of visual words.

    @cached_property
    def _named(self) -> tuple[list[str], list[list[str]]]:
        # Stop words go before stemming, so they cannot wait for the corpus's language.
        stem = self.stem and check_stem_language(self.stem)
        language = stem and stop_words.language_code("en" if stem == "porter" else stem)
        return stop_words.named(self.stop_words or language or "none")

    def tokenizer(self, like: Vocabulary | None, turkish: bool = False) -> Tokenizer:
        """The one to count with. Several languages' stop words wait for `choose_words`."""
        strip = tuple(name for name in STRIPPERS if name in self.strip)
        if like is None and not self.quantize:
            stem = self.stem and check_stem_language(self.stem)
            turkish = turkish or stem == "turkish"
            languages, entries = self._named
            stopped = {" ".join(fold_each(words, turkish)) for words in entries}
            if stem or len(languages) == 1:
                stopped.update(*(stop_words.of_language(code, turkish) for code in languages))
            return Tokenizer(frozenset(stopped), stem or None, self.phrases, strip, turkish)
        if self.stop_words or self.stem or self.phrases or self.thresholds != Thresholds():
            raise UsageError(
                f"{'`--like`' if like else '`--quantize`'} settles the words, so it does not go "
                "with `--min-df`, `--max-df`, `--max-words`, `--stop-words`, `--stem` or "
                "`--phrases`."
            )
        if like and self.quantize and (like.codebook is None or like.size != self.quantize):
            raise UsageError("`--like` reuses the words of its file. Leave out `--quantize`.")
        tokenizer = Tokenizer.of(like) if like else Tokenizer()
        return replace(tokenizer, strip=strip or tokenizer.strip)

    def all_stop_words(self) -> frozenset[str]:
        """Those that were asked for, in whichever language."""
        return self.tokenizer(None).stop_words.union(*map(stop_words.of_language, self._named[0]))

    def choose_words(
        self, tokenizer: Tokenizer, tally: Tally, n_documents: int, over_batches: OverBatches
    ) -> tuple[Vocabulary, float]:
        """The vocabulary of what was counted, and the tokens that were not stop words."""
        keys = list(tally)
        packed = Words.of(keys)
        sums = tally.totals(packed)
        languages, dropped = self._named[0], []
        if not (self.stop_words or self.stem):
            languages = _detected(tokenizer, keys, packed.codes, sums[1])
            names = " and ".join(stop_words.LANGUAGES[code] for code in languages)
            dropped.append(f"{names} stop words")
        if n_phrases := sum(" " in word for word in tokenizer.stop_words):
            dropped.append(counted(n_phrases, "stop phrase"))
        kept = sums[0] > 0
        if not self.stem:
            tokenizer = _with_languages(tokenizer, languages, over_batches)
            kept[WordTable(list(tokenizer.stop_words)).find(packed)[0]] = False
        if tokenizer.phrases:
            kept = is_word_or_phrase(keys, sums[1], ~kept)
        if tokenizer.stop_lists:
            sums = _totals_without(tokenizer, keys, over_batches)
            kept &= sums[0] > 0
        frequency, tokens = sums[:, kept]
        keys = list(compress(keys, kept.tolist()))
        thresholds = self.thresholds.completed(frequency, tokens, n_documents)
        if dropped := dropped + thresholds.described():
            note(f"Dropped {', '.join(dropped)}.")
        # Only the common words are sorted. Their order settles ties for `max_words`.
        is_common = replace(thresholds, max_words=None).keep(frequency, tokens, n_documents)
        order = sorted(np.flatnonzero(is_common).tolist(), key=keys.__getitem__)
        chosen = thresholds.keep(frequency[order], tokens[order], n_documents)
        keys = [keys[index] for index in compress(order, chosen.tolist())]
        rare_words = thresholds.rare_words(self.thresholds, n_documents)
        settings = tokenizer.settings() | {"rare_words": rare_words}
        empty = Vocabulary(0, [], [] if tokenizer.stem else None, settings)
        return empty.with_words(tally.shown_as(keys), keys), float(tokens.sum())


def _detected(
    tokenizer: Tokenizer, keys: list[str], codes: np.ndarray, tokens: np.ndarray
) -> list[str]:
    if tokenizer.phrases:
        tokens = tokens * np.array([" " not in key for key in keys], bool)
    by_code = np.argsort(codes)  # So that the batches do not settle ties.
    commonest = by_code[np.argsort(-tokens[by_code], kind="stable")[:_COMMONEST]]
    # Lone capitals are in many lists, and no sign of any language.
    common = {keys[at]: tokens[at] for at in commonest if keys[at] not in _LONE_LETTERS}
    return detect_languages(common, tokens.sum(), tokenizer.turkish)


def _with_languages(tokenizer: Tokenizer, codes: list[str], over_batches: OverBatches) -> Tokenizer:
    lists: StopLists = {code: stop_words.of_language(code, tokenizer.turkish) for code in codes}
    spared = set()
    if len(lists) > 1:
        spared = false_friends(lists, *np.sum(list(over_batches(partial(homes, lists=lists))), 0))
    stopped = tokenizer.stop_words | (frozenset().union(*lists.values()) - spared)
    return replace(tokenizer, stop_words=stopped, stop_lists=lists if spared else {})


def _totals_without(tokenizer: Tokenizer, keys: list[str], over_batches: OverBatches) -> np.ndarray:
    tally = Tally()
    for own, frequency, tokens in over_batches(partial(_sums_without, tokenizer)):
        tally.add(own, frequency, tokens, NO_FORMS)
    return tally.totals(keys)


def _sums_without(tokenizer: Tokenizer, corpus: Corpus) -> tuple[list[str], np.ndarray, np.ndarray]:
    counts = without_stop_words(corpus, tokenizer.stop_lists, tokenizer.stop_words).counts
    return corpus.vocabulary.keys, counts.column_lengths(), counts.column_sums()
