"""Typed texts as queries for retrieval."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ccgtool.counting.describing import with_vectors_of
from ccgtool.counting.rereading import counted_like
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.model import Model
from ccgtool.data.vectors import Vectors
from ccgtool.errors import CcgError
from ccgtool.grid.placing import embedding_of
from ccgtool.inputs import CorpusLike, ModelLike, opened, origin_of, vocabulary_of
from ccgtool.keywords import checked
from ccgtool.reporting import examples
from ccgtool.similarity.features import Vectorized
from ccgtool.similarity.phrasing import Phrasing


class TypedQueries(NamedTuple):
    queries: Vectorized  # Each text is its own id.
    unknown: list[str]  # The words that took no part.


def typed_queries(texts: Sequence[str], reader: ModelLike | CorpusLike) -> TypedQueries:
    """Texts placed on a model's grid, or counted over a corpus's words."""
    texts = checked("query", texts)
    reader = opened(reader, "model", "corpus")
    vocabulary = vocabulary_of(reader)
    if not vocabulary.words:
        raise CcgError(
            f"{reader.name} has no words, so it cannot read a query. "
            "Vectorize with `--vocab`, or use the model of the text side."
        )
    corpus = _as_queries(counted_like(texts, vocabulary), reader)
    queries = embedding_of(reader, corpus) if isinstance(reader, Model) else corpus
    keys = dict.fromkeys(Tokenizer.of(vocabulary).keys("\n".join(texts)))
    unknown = [key for key in keys if key not in vocabulary.column_of]
    return TypedQueries(replace(queries, name=reader.name), unknown)


def typed_terms(texts: Sequence[str], phrasing: Phrasing, owner: Shards[Corpus]) -> TypedQueries:
    """Texts counted over the terms of a corpus's own texts."""
    documents = Documents.numbered(len(texts))
    corpus = phrasing.counted(
        Corpus.uncounted({"text": list(texts)}, ["text"], documents, owner.name)
    )
    return TypedQueries(_as_queries(corpus, owner), phrasing.unknown("\n".join(texts)))


def _as_queries(corpus: Corpus, owner: Model | Shards[Corpus]) -> Corpus:
    texts = corpus.columns["text"]
    if (origin := origin_of(owner)) and origin.name:
        corpus = with_vectors_of(origin, owner.name, corpus)
    elif origin:  # Only the user can make such vectors, so a typed text goes by its words.
        corpus = replace(
            corpus, vectors=Vectors(np.zeros((len(texts), origin.width), np.float16), origin)
        )
    if not corpus.placed.any():
        raise CcgError(
            f"{owner.name} knows no word of {examples(texts)}, so the query is unplaced. "
            "Try other words; `ccg info --words` lists them."
        )
    return replace(corpus, documents=Documents(list(texts), [""] * len(texts)))
