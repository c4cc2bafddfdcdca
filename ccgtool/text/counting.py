"""Counting the words of one batch of texts. It needs nothing from any other batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.data.corpus import Corpus
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.text.tables import BATCH_CHARACTERS
from ccgtool.text.tokens import Tokenizer
from ccgtool.text.words import Found, find_words

Forms = Counter[tuple[str, str]]  # When stemming: the tokens of each (stem, word).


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
