"""Reading a corpus's texts again, as those of a model were read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ccgtool.counting.describing import with_vectors_of
from ccgtool.counting.pruning import Thresholds
from ccgtool.counting.tokenizer import Tokenizer, count_batch
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.rows import Rows
from ccgtool.data.vectors import Origin
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.machine import in_stream
from ccgtool.readers.tables import batched


def in_words_of(vocabulary: Vocabulary, owner: str, corpus: Corpus) -> Corpus:
    """A corpus as if it had been vectorized like `vocabulary`, by reading its texts if need be."""
    own = corpus.vocabulary
    has_texts = (
        bool(corpus.text_columns) and vocabulary.words is not None and vocabulary.codebook is None
    )
    # Its own counts serve if they were made alike, and no word that is wanted was pruned.
    if not has_texts or (
        _made_alike(own, vocabulary) and own.column_of.keys() >= vocabulary.column_of.keys()
    ):
        return corpus.matched_to(vocabulary, owner)
    texts = corpus.texts or []
    batches = in_stream(partial(counted_like, vocabulary=vocabulary), batched(texts, len))
    recounted = list(batches) or [counted_like([], vocabulary)]
    return replace(
        corpus,
        counts=Rows.stack([batch.counts for batch in recounted]),
        vocabulary=vocabulary,
        documents=corpus.identified,
        unknown_tokens=sum(batch.unknown_tokens for batch in recounted),
    )


def _made_alike(left: Vocabulary, right: Vocabulary) -> bool:
    """Whether a word that both have is counted alike in both."""
    stop_words = (word for each in (left, right) for word in each.tokenizer.get("stop_words", ()))
    if left.tokenizer.get("phrases") or left.tokenizer.get("stem") or " " in "".join(stop_words):
        return left.tokenizer | {"rare_words": ""} == right.tokenizer | {"rare_words": ""}
    return all(
        left.tokenizer.get(key) == right.tokenizer.get(key)
        for key in ("rules", "stem", "phrases", "strip", "turkish", "stop_lists")
    )


def counted_like(texts: Sequence[str], vocabulary: Vocabulary) -> Corpus:
    """Texts over the words of a model or a corpus, numbered from 1."""
    documents = Documents.numbered(len(texts))
    uncounted = Corpus.uncounted({"text": list(texts)}, ["text"], documents, "the text")
    return count_batch(uncounted, Tokenizer.of(vocabulary), keep_markup=True)[0].matched_to(
        vocabulary
    )


def with_new_words(known: Vocabulary, corpus: Corpus, was_pruned_to_known: bool) -> Vocabulary:
    """`known`, followed by those words of a corpus that it would have kept."""
    tokenizer = Tokenizer.of(known)
    offered = corpus.vocabulary
    if was_pruned_to_known or not _made_alike(offered, known):
        own, forms = count_batch(corpus, tokenizer, keep_markup=True)
        sums = own.counts.column_lengths(), own.counts.column_sums(), len(own)
        keys = own.vocabulary.keys
        is_word = np.array([" " not in key for key in keys], bool) & (sums[0] > 0)
        offered = own.vocabulary.with_words(forms.shown(keys), keys)
        offered = offered.keeping(Thresholds().completed(*sums).keep(*sums) & is_word)
    return known.extended(
        offered.keeping(np.array([key not in tokenizer.stop_words for key in offered.keys], bool))
    )


def read_as(vocabulary: Vocabulary, origin: Origin | None, owner: str, corpus: Corpus) -> Corpus:
    """A corpus with the words and the vectors that `owner` takes."""
    return with_vectors_of(origin, owner, in_words_of(vocabulary, owner, corpus))
