"""What public functions accept: an object or its file, and for a corpus also a matrix."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np

from ccgtool.counting.describing import describer_for, with_vectors_of
from ccgtool.counting.rereading import in_words_of, read_as, with_new_words
from ccgtool.data.archive import MADE_BY, require_kind
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.embedding import Embedding
from ccgtool.data.files import Shards, Stored, as_shards, kind_of, load, load_shards
from ccgtool.data.gate import checked_rows
from ccgtool.data.model import Model
from ccgtool.data.streams import OpenFile, Source
from ccgtool.data.vectors import Origin
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import in_stream
from ccgtool.readers.formats import binary_format
from ccgtool.readers.memory import as_cells, table_in_memory
from ccgtool.readers.tables import Table
from ccgtool.reporting import examples, note

Texts = Any  # A list of strings, a data frame, or a dict of columns.
ModelLike = Model | Source
CorpusLike = Any  # A Corpus, its file, a folder of shards, or a matrix; beside a model, also Texts.
Given = Any  # A CorpusLike, or an Embedding or a Gram or its file.


def opened(given: Given, *kinds: str) -> Any:
    """A Model or a Gram; or a corpus or an embedding as Shards, which a folder does not load."""
    kinds = kinds or tuple(MADE_BY)
    if isinstance(given, str | PathLike):
        given = load_shards(given, kinds) if Path(given).is_dir() else load(given, kinds)
    elif not isinstance(given, Stored | Shards) and "corpus" in kinds:
        given = from_counts(given)
    if isinstance(given, Corpus | Embedding):
        given = as_shards(given)
    kind = given.kind if isinstance(given, Shards) else kind_of(given)
    require_kind(getattr(given, "name", "The input"), kind, kinds)
    return given


def whole_of(given: Given, *kinds: str) -> Any:
    """As `opened`, with shards stacked in memory."""
    found = opened(given, *kinds)
    return found.whole() if isinstance(found, Shards) else found


def listed(given: Given | Sequence[Given]) -> list[Given]:
    """One input, or lists of them, as one list. Any other list is one input, such as a matrix."""
    if not isinstance(given, list | tuple):
        return [given]
    inputs = [each for part in given for each in listed(part)]
    is_input = (isinstance(each, Stored | Shards | str | PathLike) for each in inputs)
    return inputs if all(is_input) or any(np.ndim(each) == 2 for each in inputs) else [given]


def model_of(given: ModelLike) -> Model:
    return opened(given, "model")


def corpus_of(given: CorpusLike, model: Model | None = None) -> Shards[Corpus]:
    """With a model, it may be any table or texts, and each shard comes as the model takes it."""
    if model is None:
        return opened(given, "corpus")
    if is_uncounted(given):
        given = _read_for(model, given)
    return opened(given, "corpus").mapped(
        partial(read_as, model.vocabulary, origin_of(model), model.name)
    )


def origin_of(given: Model | Shards[Corpus] | Vocabulary | None) -> Origin | None:
    """What made the vectors of a model or a corpus, if it has any."""
    holder = given[0].vectors if isinstance(given, Shards) else getattr(given, "meaning", None)
    return holder.origin if holder else None


def is_uncounted(given: Any) -> bool:
    if isinstance(given, str | PathLike):
        path = Path(given)
        if path.is_dir():
            return not any(path.glob("*.npz"))
        if str(given) == "-" and hasattr(pipe := getattr(sys.stdin, "buffer", None), "peek"):
            # The first bytes of an archive, of Matrix Market, or of gzip.
            return not sys.stdin.isatty() and cast(Any, pipe).peek(2)[:2] not in (
                b"",
                b"PK",
                b"%%",
                b"\x1f\x8b",
            )
        if not path.is_file():
            return False
        with OpenFile(given) as file:
            return path.suffix != ".npz" and binary_format(file) not in ("npz", "mtx")
    if isinstance(given, list | tuple):
        return any(isinstance(each, str) for each in given)
    return isinstance(given, Mapping) or any(
        kind.kind not in "fiub" for kind in np.atleast_1d(getattr(given, "dtypes", []))
    )


def _read_for(model: Model, given: Any) -> Corpus:
    from ccgtool.counting.passes import Counting
    from ccgtool.counting.wording import Wording
    from ccgtool.readers.reader import Reader, Reading

    vocabulary = model.vocabulary
    if not vocabulary.words:
        raise CcgError(f"{model.name} has no words, so it cannot read texts. Give it counts.")
    reader = Reader(sources_of(given), Reading(), vocabulary, vocabulary.codebook is not None)
    describer = describer_for(None, None, origin_of(model), model.name)
    return Counting(reader.name, Wording(), vocabulary, in_stream, describer).in_memory(reader)


def continuing(given: CorpusLike, model: Model) -> Shards[Corpus]:
    """More documents for a model: read as its own were, and with their new words after its own."""
    is_table = is_uncounted(given)
    shards = corpus_of(given, model if is_table else None)
    first = shards[0]
    if first.vectors and not model.meaning:
        note(
            f"{model.name} was fitted to words alone, so the vectors of {shards.name} are not used."
        )
    if first.text_columns and "rules" in model.vocabulary.tokenizer:
        vocabulary = with_new_words(model.vocabulary, first, is_table)
        shards = shards.mapped(partial(in_words_of, vocabulary, model.name))
    return shards.mapped(partial(with_vectors_of, origin_of(model), model.name))


def vocabulary_of(given: ModelLike | CorpusLike) -> Vocabulary:
    """The words of a model, or of a corpus, whose shards all have the same."""
    if isinstance(given, Vocabulary):
        return given
    found = opened(given, "model", "corpus")
    return (found if isinstance(found, Model) else found[0]).vocabulary


def from_counts(
    matrix: Any, words: Iterable[str] | None = None, labels: Iterable[Any] | None = None
) -> Corpus:
    """A corpus from a SciPy matrix or an array of shape (documents, words)."""
    counts = checked_rows(matrix, "The matrix")
    names = None if words is None else as_cells(words)
    classes = None if labels is None else as_cells(labels)
    for noun, given, needed in ("words", names, counts.width), ("labels", classes, len(counts)):
        if given is not None and len(given) != needed:
            raise CcgError(f"The matrix needs {needed:,} {noun}, and {len(given):,} were given.")
    if names and len(set(names)) < len(names):
        raise CcgError("Two columns of the matrix have the same word. Add them, or rename one.")
    return Corpus(counts, Vocabulary(counts.width, names), Documents.numbered(len(counts), classes))


def sources_of(given: Source | Sequence[Source] | Texts) -> list[Source | Table]:
    """What `vectorize` reads: files, or one table. Strings in a list are texts, never paths."""
    if isinstance(given, str | PathLike):
        return [given]
    if isinstance(given, Iterator):
        given = list(given)
    if isinstance(given, list | tuple) and given:
        if all(isinstance(each, PathLike) for each in given):
            return list(given)
        if all(isinstance(each, str) and "." in each and os.path.isfile(each) for each in given):
            raise UsageError(
                f"{examples(given)} could be texts or files. "
                "Give files as Path objects, or texts as {'text': [...]}."
            )
    return [table_in_memory(given)]
