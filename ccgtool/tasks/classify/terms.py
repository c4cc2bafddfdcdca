"""A corpus's terms as features: which of them to keep, and how much each counts."""

from __future__ import annotations

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Counted:
    counts: Rows  # (documents, terms), damped
    codes: np.ndarray  # uint64, sorted: a hash of each term, or without texts its column
    is_word: np.ndarray  # Whether the corpus's vocabulary has the term.
    copies: np.ndarray  # A number for each document, which its copies share.

    @classmethod
    def of(cls, corpus: Corpus, reads_texts: bool) -> Counted:
        if reads_texts:
            counts, codes = terms_of(corpus.texts or [], Tokenizer.of(corpus.vocabulary), True)
            is_word = np.zeros(len(codes) + 1, bool)
            is_word[places_among(codes, Words.of(corpus.vocabulary.keys).codes)] = True
        else:
            counts, codes = corpus.counts, np.arange(corpus.counts.width, dtype=np.uint64)
            is_word = np.ones(len(codes) + 1, bool)
        return cls(
            weigh(counts, "log"), codes, is_word[:-1], np.asarray(corpus.identified.fingerprints)
        )

    def known_terms(self, rows: np.ndarray, n_classes: int) -> KnownTerms:
        """From these rows alone. A term of one document stays only if it is one of the words."""
        rows = np.sort(rows[np.unique(self.copies[rows], return_index=True)[1]])
        frequencies = np.zeros(len(self.codes), np.int32)
        run_loop("count_columns", self.counts, rows, len(rows), frequencies)
        kept = np.flatnonzero(frequencies + self.is_word > 1)
        if len(kept) > (most := MOST_WEIGHTS // max(n_classes, 32)):
            kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:most]])
        idf = inverse_document_frequency(np.append(frequencies[kept], 0), len(rows))
        scales = idf * np.where(np.append(self.is_word[kept], False), 1, np.float32(OTHER_TERMS))
        # A training document would be known by its own terms, so those are left out here.
        shared = np.append(frequencies[kept] > 1, True)
        probe = KnownTerms(self.codes[kept][shared[:-1]], scales[shared], 0)
        known = self._weighed(probe, rows[:: len(rows) // 1000 + 1].copy())[1]
        return KnownTerms(self.codes[kept], scales, float(np.quantile(known, UNFAMILIAR)))

    def features(self, known_terms: KnownTerms, rows: np.ndarray) -> tuple[Rows, np.ndarray]:
        """TF-IDF, in which unknown terms take their part of length 1; and how familiar each row is.

        That is from 0, with no known term, to 1 for a row that is as well known as most.
        """
        features, known = self._weighed(known_terms, rows)
        return features, np.minimum(known / max(known_terms.usually_known, 1e-9), 1) ** 2

    def _weighed(self, known_terms: KnownTerms, rows: np.ndarray) -> tuple[Rows, np.ndarray]:
        if len(self.codes) < len(known_terms.codes):
            targets = places_among(known_terms.codes, self.codes).astype(np.int32)
        else:
            targets = np.full(len(self.codes) + 1, -1, np.int32)
            targets[places_among(self.codes, known_terms.codes)] = np.arange(len(known_terms.codes))
        out = blank_rows(len(rows), int(self.counts.lengths[rows].sum()), len(known_terms.codes))
        known = np.empty(len(rows), np.float32)
        run_loop(
            "weigh_terms", self.counts, rows, len(rows), targets, known_terms.scales, out, known
        )
        return filled(out), known
