"""Typed texts as queries for retrieval."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ccgtool.counting.rereading import counted_like
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.documents import Documents
from ccgtool.data.model import Model
from ccgtool.errors import CcgError
from ccgtool.grid.placing import embedding_of
from ccgtool.inputs import CorpusLike, ModelLike, opened, vocabulary_of
from ccgtool.keywords import checked
from ccgtool.reporting import examples
from ccgtool.similarity.features import Vectorized


class TypedQueries(NamedTuple):
    queries: Vectorized  # Each text is its own id.
    unknown: list[str]  # The words that took no part.


def typed_queries(texts: Sequence[str], reader: ModelLike | CorpusLike) -> TypedQueries:
    """Texts placed on a model's grid, or counted over a corpus's words."""
    texts = checked("query", texts)
    reader = opened(reader, "model", "corpus")
    vocabulary = vocabulary_of(reader)
    if vocabulary.words is None:
        raise CcgError(
            f"{reader.name} has no words, so it cannot read a query. "
            "Vectorize with `--vocab`, or use the model of the text side."
        )
    corpus = counted_like(texts, vocabulary)
    if not corpus.placed.any():
        raise CcgError(
            f"{reader.name} knows no word of {examples(texts)}, so the query is unplaced. "
            "Try other words; `ccg info --words` lists them."
        )
    corpus = replace(corpus, documents=Documents(list(texts), [""] * len(texts)))
    queries = embedding_of(reader, corpus) if isinstance(reader, Model) else corpus
    keys = dict.fromkeys(Tokenizer.of(vocabulary).keys("\n".join(texts)))
    unknown = [key for key in keys if key not in vocabulary.column_of]
    return TypedQueries(replace(queries, name=reader.name), unknown)
