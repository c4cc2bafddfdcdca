"""A corpus's terms as features: which of them to keep, and how much each counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ccgtool.counting.codes import Words, places_among
from ccgtool.counting.terms import terms_of
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.classifier import KnownTerms
from ccgtool.data.corpus import Corpus, inverse_document_frequency, weigh
from ccgtool.data.rows import Rows
from ccgtool.grid.strips import blank_rows, filled
from ccgtool.loops.compiled import run_loop

OTHER_TERMS = 0.6  # The weight of stop words, pairs and beginnings, beside the corpus's own words.
MOST_WEIGHTS = 60_000_000  # Terms times classes. Beyond that, the rarest terms are left out.
UNFAMILIAR = 0.05  # This share of the training documents counts as less than wholly familiar.
_SAMPLE = 1000  # Training documents that show what is familiar.


class _Weighed(NamedTuple):
    features: Rows
    known: np.ndarray  # The part of each row's squared length that is in known terms.
    substance: np.ndarray  # From 0 to 1; a half for a row that weighs as much as one unknown term.


@dataclass(frozen=True, eq=False)
class Counted:
    counts: Rows  # (documents, terms), damped
    codes: np.ndarray  # uint64, sorted: a hash of each term, or without texts its column
    is_word: np.ndarray  # Whether the corpus's vocabulary has the term.
    is_stop_word: np.ndarray
    copies: np.ndarray  # A number for each document, which its copies share.

    @classmethod
    def of(cls, corpus: Corpus, reads_texts: bool) -> Counted:
        if reads_texts:
            tokenizer = Tokenizer.of(corpus.vocabulary)
            counts, codes = terms_of(corpus.texts or [], tokenizer, True)
            is_word = _among(codes, corpus.vocabulary.keys)
            is_stop_word = _among(codes, tokenizer.stemmed(sorted(tokenizer.stop_words)))
        else:
            counts, codes = corpus.counts, np.arange(corpus.counts.width, dtype=np.uint64)
            is_word, is_stop_word = np.ones(len(codes), bool), np.zeros(len(codes), bool)
        copies = np.asarray(corpus.identified.fingerprints)
        return cls(weigh(counts, "log"), codes, is_word, is_stop_word, copies)

    def _learnable(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One of these rows for each text, how many of those have each term, and which terms stay.

        A term of one text stays only if it is a word or a stop word, as a bare "no" is.
        """
        rows = np.sort(rows[np.unique(self.copies[rows], return_index=True)[1]])
        frequencies = np.zeros(len(self.codes), np.int32)
        run_loop("count_columns", self.counts, rows, len(rows), frequencies)
        return rows, frequencies, frequencies + (self.is_word | self.is_stop_word) > 1

    def share_a_term(self) -> np.ndarray:
        """Whether each row has a term in common with another, which a learner would keep."""
        stays = self._learnable(np.arange(len(self.counts)))[2]
        is_shared = stays & (self.counts.column_lengths() > 1)
        return self.counts.where(is_shared[self.counts.indices]).lengths > 0

    def known_terms(self, rows: np.ndarray, n_classes: int) -> KnownTerms:
        """From these rows alone."""
        rows, frequencies, stays = self._learnable(rows)
        kept = np.flatnonzero(stays)
        if len(kept) > (most := MOST_WEIGHTS // max(n_classes, 32)):
            kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:most]])
        idf = inverse_document_frequency(np.append(frequencies[kept], 0), len(rows))
        scales = idf * np.where(np.append(self.is_word[kept], False), 1, np.float32(OTHER_TERMS))
        # A training document would be known by its own terms, so those are left out here.
        shared = np.append(frequencies[kept] > 1, True)
        probe = KnownTerms(self.codes[kept][shared[:-1]], scales[shared], 0, 0)
        known = self._weighed(probe, rows[:: len(rows) // _SAMPLE + 1].copy()).known
        terms = KnownTerms(self.codes[kept], scales, float(np.quantile(known, UNFAMILIAR)), 0)
        shortest = rows[np.argsort(self.counts.lengths[rows], kind="stable")[:_SAMPLE]]
        _, known, substance = self._weighed(terms, shortest)
        return terms._replace(least_substance=float(substance.min(where=known > 0, initial=1)))

    def features(self, known_terms: KnownTerms, rows: np.ndarray) -> tuple[Rows, np.ndarray]:
        """TF-IDF, in which unknown terms take their part of length 1; and how familiar each row is.

        That is from 0, with no known term, to 1 for a row that is as well known as most. At length
        1 a lone word would speak as loudly as a whole text, so it is also less for a row that is
        slighter than any that the learner saw.
        """
        features, known, substance = self._weighed(known_terms, rows)
        familiarity = np.minimum(known / max(known_terms.usually_known, 1e-9), 1)
        familiarity *= np.minimum(substance / max(known_terms.least_substance, 1e-9), 1)
        return features, familiarity**2

    def _weighed(self, known_terms: KnownTerms, rows: np.ndarray) -> _Weighed:
        if len(self.codes) < len(known_terms.codes):
            targets = places_among(known_terms.codes, self.codes).astype(np.int32)
        else:
            targets = np.full(len(self.codes) + 1, -1, np.int32)
            targets[places_among(self.codes, known_terms.codes)] = np.arange(len(known_terms.codes))
        out = blank_rows(len(rows), int(self.counts.lengths[rows].sum()), len(known_terms.codes))
        known, squares = np.empty((2, len(rows)), np.float32)
        scales = known_terms.scales
        run_loop("weigh_terms", self.counts, rows, len(rows), targets, scales, out, known, squares)
        return _Weighed(filled(out), known, squares / (squares + scales[-1] ** 2))


def _among(codes: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """Whether each of some sorted codes is that of one of the words."""
    found = np.zeros(len(codes) + 1, bool)
    found[places_among(codes, Words.of(words).codes)] = True
    return found[:-1]
