"""Typed texts as queries for retrieval."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.model import Model
from ccgtool.errors import CcgError
from ccgtool.tasks.embed import embed
from ccgtool.tasks.features import Part, placed
from ccgtool.tasks.pairs import examples
from ccgtool.text.tokens import Tokenizer
from ccgtool.text.vectorize import vectorize_texts


class TypedQueries(NamedTuple):
    queries: Part  # Each text is its own id.
    unknown: list[str]  # The words that took no part.


def typed_queries(texts: Sequence[str], reader: Model | Corpus) -> TypedQueries:
    """Texts placed on a model's grid, or counted over a corpus's words."""
    vocabulary = reader.vocabulary
    if vocabulary.words is None:
        raise CcgError(
            f"{reader.name} has no words, so it cannot read a query. "
            "Vectorize with --vocab, or use the model of the text side."
        )
    corpus = vectorize_texts(texts, like=vocabulary)
    if not placed(corpus).any():
        raise CcgError(
            f"{reader.name} knows no word of {examples(texts)}, so the query is unplaced. "
            "Try other words; 'ccg info --words' lists them."
        )
    corpus = replace(corpus, documents=Documents(list(texts), [""] * len(texts)))
    queries = corpus if isinstance(reader, Corpus) else embed(reader, corpus)
    keys = dict.fromkeys(Tokenizer.of(vocabulary).keys("\n".join(texts)))
    unknown = [key for key in keys if key not in vocabulary.column_of]
    return TypedQueries(replace(queries, name=reader.name), unknown)
