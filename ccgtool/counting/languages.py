"""The languages that a corpus is written in, and stop words in a corpus of several."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ccgtool.counting.stop_words import LANGUAGES, of_language
from ccgtool.data.corpus import Corpus

StopLists = Mapping[str, frozenset[str]]

# In prose, a language's stop words make up a third to a half of the tokens, and in headlines a
# few percent. Another language's list matches a few words by accident, and a list of keywords
# next to none. So a language needs one of these shares of the tokens, with as many different words.
_FIRST_LANGUAGE = [(0.015, 15), (0.08, 3)]
_FURTHER_LANGUAGE = [(0.015, 15), (0.08, 6)]
# Quotations carry all of a list's words abroad. One that is there this much more often is at home.
_BEYOND_QUOTATION = 4
_TYPICAL_WORDS = 20
_FEWEST_ABROAD, _LEAST_RATIO = 5, 0.05  # It also needs one of these.


def detect_languages(common: Mapping[str, float], n_tokens: float, turkish: bool) -> list[str]:
    """The languages whose stop words fill a text with these counts of its commonest words."""
    found: list[str] = []
    left = dict(common)
    while True:
        bars = _FURTHER_LANGUAGE if found else _FIRST_LANGUAGE
        matches = {code: of_language(code, turkish) & left.keys() for code in LANGUAGES}
        # A further language must not rest on one word, as Breton would on German's Mann.
        counts = {code: sorted(map(left.__getitem__, words)) for code, words in matches.items()}
        tokens = {code: sum(each[:-1] if found else each) for code, each in counts.items()}
        passed = [
            code
            for code, words in matches.items()
            if any(tokens[code] > share * n_tokens and len(words) >= least for share, least in bars)
        ]
        if not passed:
            return found or ["en"]
        found.append(max(passed, key=tokens.__getitem__))
        left = {word: count for word, count in left.items() if word not in matches[found[-1]]}


def _is_among(corpus: Corpus, words: Collection[str]) -> np.ndarray:
    return np.fromiter(map(words.__contains__, corpus.vocabulary.keys), bool)


def _is_abroad(corpus: Corpus, lists: StopLists, telling: Collection[str]) -> np.ndarray:
    """For each entry: 1 if the list of its document's language lacks the word, else 0.

    The language is the one with most `telling` words in the document. Without one, it is -1.
    """
    counts, is_telling = corpus.counts, _is_among(corpus, telling)
    listed = np.array([_is_among(corpus, words) for words in lists.values()])
    hits = np.array(
        [counts.sum_entries((row & is_telling).astype(np.int32)[counts.indices]) for row in listed]
    )
    is_clear = (hits == hits.max(axis=0)).sum(axis=0) == 1
    rows = counts.entry_rows()
    return np.where(is_clear[rows], ~listed[hits.argmax(axis=0)[rows], counts.indices], -1)


def listed_words(lists: StopLists) -> list[str]:
    return sorted(frozenset().union(*lists.values()))


def homes(corpus: Corpus, lists: StopLists) -> np.ndarray:
    """(2, listed words): each one's documents in a language that lists it, and in the others."""
    words, counts = listed_words(lists), corpus.counts
    is_abroad = _is_abroad(corpus, lists, frozenset(words))
    columns = [corpus.vocabulary.column_of.get(word, -1) for word in words]
    sides = (counts.indices[is_abroad == side] for side in (0, 1))
    return np.array([np.bincount(side, minlength=counts.width + 1)[columns] for side in sides])


def false_friends(lists: StopLists, at_home: np.ndarray, abroad: np.ndarray) -> set[str]:
    """The listed words that mean something in another of the languages, as German's war does."""
    words, found = np.array(listed_words(lists), object), set()
    ratios = abroad / np.maximum(at_home, 1)
    is_no_accident = (abroad >= _FEWEST_ABROAD) | (ratios >= _LEAST_RATIO)
    for code, own in lists.items():
        others = listed_words({each: lists[each] for each in lists if each != code})
        is_own = np.array([word in own for word in words])
        only_own = np.flatnonzero(is_own & ~np.isin(words, others) & (at_home + abroad > 0))
        commonest = only_own[np.argsort(-(at_home + abroad)[only_own], kind="stable")]
        typical = np.median(ratios[commonest[:_TYPICAL_WORDS]]) if len(commonest) else 0
        found.update(words[is_own & is_no_accident & (ratios > _BEYOND_QUOTATION * typical)])
    return found


def without_stop_words(corpus: Corpus, lists: StopLists, everywhere: Collection[str]) -> Corpus:
    """Each document loses its own language's list, and the words that are dropped `everywhere`."""
    if not lists:
        return corpus
    is_kept = _is_abroad(corpus, lists, everywhere) != 0
    is_kept &= ~_is_among(corpus, everywhere)[corpus.counts.indices]
    return replace(corpus, counts=corpus.counts.where(is_kept))
