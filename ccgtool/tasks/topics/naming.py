"""Naming topics by the words and phrases that their documents have, and other documents lack."""

from collections.abc import Sequence

import numpy as np

from ccgtool.data.bundles import Bundles, Phrases
from ccgtool.data.vocabulary import WORDS_SHOWN, Vocabulary, without_repeats
from ccgtool.tasks.topics.grouping import word_totals
from ccgtool.tasks.topics.phrases import FEWEST_DOCUMENTS, FIXED, is_unspaced_script

NAME_TERMS = 3
PHRASE_COVER = 0.4  # A phrase stands for its word if it has this share of the word's uses there.


def terms_of_topics(
    bundles: Bundles, vocabulary: Vocabulary, topics: np.ndarray, count: int
) -> list[list[str]]:
    """Each topic's most telling terms. `topics` has each bundle's, or `count` for none."""
    having = word_totals(bundles.words.with_data(bundles.having), topics, count + 1)
    sizes = np.bincount(topics, bundles.sizes, count + 1)
    everywhere = having.sum(axis=1)
    phrased = word_totals(bundles.phrases.having, topics, count + 1)
    named = []
    for topic in range(count):
        inside = having[:, topic] / sizes[topic]
        outside = (everywhere - having[:, topic]) / max(sizes.sum() - sizes[topic], 1)
        floor = 1 / sizes.sum() + 0.002
        scores = inside * np.log((inside + floor) / (outside + floor)) if count > 1 else inside
        # A topic with nothing of its own is still named, by what it has.
        scores = np.where(having[:, topic] > 1, scores, 0).clip(min=0) + 1e-9 * inside
        had = np.flatnonzero(scores)
        best = had[np.argsort(-scores[had], kind="stable")[: 6 * WORDS_SHOWN]]
        terms = [
            _in_its_phrase(bundles.phrases, phrased[:, topic], word) or vocabulary.names[word]
            for word in best.tolist()
        ]
        whole = [term for term in terms if len(term) > 1 or not is_unspaced_script(term)]
        named.append(without_repeats(whole or terms))
    return named


def _in_its_phrase(phrases: Phrases, having: np.ndarray, word: int) -> str | None:
    """The phrase in which a topic's documents commonly use a word, if there is one."""
    holding = np.flatnonzero((phrases.words == word).any(axis=1))
    uses = having[holding]
    # Taking off a standard error keeps a few uses from counting as a habit.
    is_common = uses - np.sqrt(uses) >= PHRASE_COVER * uses.max(initial=0)
    common = [
        each
        for each in holding[is_common & (uses >= FEWEST_DOCUMENTS)].tolist()
        if not phrases.is_word[each]
    ]
    nearly_best = [each for each in common if having[each] >= FIXED * having[common].max()]
    return max((phrases.texts[each] for each in nearly_best), key=len, default=None)


def unique_names(terms: Sequence[list[str]], ids: Sequence[str]) -> list[str]:
    """The first few terms of each, or more if an earlier topic has the same few in any order."""
    taken: set[frozenset[str]] = set()
    names = []
    for own, id in zip(terms, ids, strict=True):
        choices = (own[:length] for length in range(NAME_TERMS, len(own) + NAME_TERMS))
        chosen = next(
            (each for each in choices if each and frozenset(each) not in taken),
            [*own[:NAME_TERMS], f"topic {id}"],
        )
        taken.add(frozenset(chosen))
        names.append(", ".join(chosen))
    return names
