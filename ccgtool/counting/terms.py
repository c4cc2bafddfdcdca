"""All the words of texts, for what the map's words leave out: meaning, and names."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ccgtool.counting.codes import Words, merged_codes, moved_columns, places_among, sorted_distinct
from ccgtool.counting.finding import Found, find_words
from ccgtool.counting.spellings import Forms
from ccgtool.counting.stop_words import in_stop_phrases
from ccgtool.counting.tokenizer import Tokenizer, tabulate
from ccgtool.data.rows import Rows, offsets
from ccgtool.loops import SPACE
from ccgtool.loops.compiled import run_loop
from ccgtool.machine import in_parallel

_BATCH_CHARACTERS = 4_000_000


class Terms(NamedTuple):
    """Counts of words, stop words included, and of pairs of neighbours within a sentence."""

    counts: Rows  # (documents, terms)
    codes: np.ndarray  # uint64, sorted: a hash of each term. Saved files hold these.

    def matched_to(self, codes: np.ndarray) -> Rows:
        """The counts in the columns of other sorted codes; terms that those lack are dropped."""
        return moved_columns(self.counts, places_among(codes, self.codes), len(codes))


def terms_of(texts: Sequence[str], tokenizer: Tokenizer, with_beginnings: bool = False) -> Terms:
    """A document's terms depend on it alone, and on the tokenizer's strip, stems and Turkish.

    The beginnings of long words match their other forms, and their misspellings, in any language.
    """
    sizes = offsets(np.fromiter(map(len, texts), np.int64, len(texts)))[:-1]
    starts = np.unique(sizes // _BATCH_CHARACTERS, return_index=True)[1].tolist() or [0]
    batches = [texts[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
    parts = in_parallel(partial(_terms_of_batch, tokenizer, with_beginnings), batches)
    codes = merged_codes([part.codes for part in parts])
    return Terms(Rows.stack(in_parallel(partial(Terms.matched_to, codes=codes), parts)), codes)


def _terms_of_batch(tokenizer: Tokenizer, with_beginnings: bool, texts: Sequence[str]) -> Terms:
    found = find_words(list(map(tokenizer.stripped, texts)), tokenizer.turkish)
    hashes = Words.of(tokenizer.stemmed(found.folded)).codes
    beginnings = found.folded.beginnings * with_beginnings
    has_beginning = beginnings > 0
    beginning = np.where(has_beginning, len(hashes) + np.cumsum(has_beginning) - 1, 0).astype(
        np.int32
    )
    size = len(found.word)
    slots = np.zeros(1 << (size * 5 // 4).bit_length(), np.int32)
    codes = np.concatenate([hashes, beginnings[has_beginning], np.empty(size, np.uint64)])
    rows, term = np.empty(3 * size, np.uint32), np.empty(3 * size, np.int32)
    totals = np.array([len(codes) - size, 0])
    tokens = found.word, found.text, found.gap, size
    run_loop("list_terms", *tokens, beginning, slots, len(slots) - 1, codes, rows, term, totals)
    n_codes, n_terms = totals.tolist()
    distinct, columns = np.unique(codes[:n_codes], return_inverse=True)
    return Terms(tabulate(rows, term[:n_terms], columns.astype(np.int32), len(texts)), distinct)


class TokenStream(NamedTuple):
    """Every token of some texts, in order. Stop words and numbers are among them."""

    keys: list[str]  # Distinct and sorted, as `Vocabulary.column_of` takes them.
    shown: list[str]  # Each key's commonest real spelling.
    key: np.ndarray  # For each token, an index into those two.
    text: np.ndarray  # The index of the token's text.
    is_counted: np.ndarray  # False for stop words, numbers and the like.
    joined: np.ndarray  # Whether just a space or a hyphen lies between it and the next token.
    found: Found  # `found.spellings[found.word[token]]` is the token as it was written.


def token_stream(texts: Sequence[str], tokenizer: Tokenizer) -> TokenStream:
    found = tokenizer.found_in(list(map(tokenizer.stripped, texts)))
    key_of_each = tokenizer.key_of_each(found)
    keys, index = sorted_distinct(key_of_each, np.ones(len(key_of_each), bool))
    is_counted = tokenizer.is_counted(found).take(found.word)
    is_counted[in_stop_phrases(found, tokenizer.stop_words)] = False
    forms = Forms.of(found.spellings, key_of_each, index, found.word, found.is_own_case)
    shown = forms.shown(keys)
    joined = found.gap == SPACE
    return TokenStream(keys, shown, index.take(found.word), found.text, is_counted, joined, found)
