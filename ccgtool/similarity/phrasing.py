"""Comparing corpora by all the terms of their texts, so that "not good" differs from "good"."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ccgtool.counting.codes import Words, merged_codes
from ccgtool.counting.terms import Terms, terms_of, token_stream
from ccgtool.counting.tokenizer import RULES, Tokenizer
from ccgtool.data.corpus import Corpus, inverse_document_frequency
from ccgtool.data.files import Shards, as_shards
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError

# Beside the corpus's own words. At full weight, grammar and pairs would drown the subject.
_OTHER_TERMS = 0.4


def has_texts(side: Shards) -> bool:
    return side.kind == "corpus" and bool(side[0].text_columns)


@dataclass(frozen=True, eq=False)
class Phrasing:
    """The terms of the targets."""

    tokenizer: Tokenizer
    codes: np.ndarray
    weights: np.ndarray  # For each code, from its IDF.

    @classmethod
    def of(cls, targets: Shards[Corpus]) -> tuple[Phrasing, Shards[Corpus]]:
        """Also the targets, as `counted` gives them."""
        vocabulary = targets[0].vocabulary
        tokenizer = Tokenizer.of(vocabulary)
        codes, frequencies, n_documents = np.zeros(0, np.uint64), np.zeros(0, np.int64), 0
        for shard in targets:
            terms = _terms(shard, tokenizer)
            known, codes = codes, merged_codes([codes, terms.codes])
            before, frequencies = frequencies, np.zeros(len(codes), np.int64)
            frequencies[np.searchsorted(codes, known)] = before
            frequencies[np.searchsorted(codes, terms.codes)] += terms.counts.column_lengths()
            n_documents += len(shard)
        weights = inverse_document_frequency(frequencies, n_documents)
        weights[~np.isin(codes, Words.of(vocabulary.keys).codes)] *= _OTHER_TERMS
        phrasing = cls(tokenizer, codes, weights)
        if len(targets) == 1:
            return phrasing, as_shards(replace(phrasing._holding(shard, terms), name=targets.name))
        return phrasing, targets.mapped(phrasing.counted)

    def counted(self, corpus: Corpus) -> Corpus:
        """The documents with a column for each code."""
        return self._holding(corpus, _terms(corpus, self.tokenizer))

    def _holding(self, corpus: Corpus, terms: Terms) -> Corpus:
        counts, vocabulary = terms.matched_to(self.codes), Vocabulary(len(self.codes))
        return replace(corpus, counts=counts, vocabulary=vocabulary, documents=corpus.identified)

    def unknown(self, text: str) -> list[str]:
        """The words of a text that no target has."""
        stream = token_stream([text], replace(self.tokenizer, rules=RULES, aliases={}))
        is_known = np.isin(Words.of(stream.keys).codes, self.codes)
        return [stream.keys[key] for key in dict.fromkeys(stream.key.tolist()) if not is_known[key]]


def _terms(corpus: Corpus, tokenizer: Tokenizer) -> Terms:
    if (texts := corpus.texts) is None:
        raise CcgError(f"{corpus.name} has no texts, unlike the shards before it. Keep them apart.")
    return terms_of(texts, tokenizer)
