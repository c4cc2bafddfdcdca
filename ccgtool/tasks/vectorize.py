"""Documents to a corpus, in memory or as a folder of shards."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ccgtool.cluster import connect
from ccgtool.counting.codebook import learn_codebook
from ccgtool.counting.passes import Counting
from ccgtool.counting.pruning import Thresholds
from ccgtool.counting.wording import Wording
from ccgtool.data.files import load_shards, save
from ccgtool.data.shard_folders import writing_folder
from ccgtool.data.streams import Source
from ccgtool.errors import UsageError
from ccgtool.inputs import CorpusLike, ModelLike, Texts, sources_of, vocabulary_of
from ccgtool.keywords import public
from ccgtool.machine import in_stream
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.roles import Roles
from ccgtool.readers.tables import Batch, Table
from ccgtool.reporting import note

_LONG_CHARACTERS = 8000  # About three pages of English.


@public()
def vectorize(
    source: Source | Sequence[Source] | Texts,
    *,
    text: str | Sequence[str] = (),
    label: str | None = None,
    id: str | None = None,
    where: str | Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    vocab: Source | None = None,
    labels: Source | None = None,
    skip_bad_rows: bool = False,
    passages: int | None = None,
    like: ModelLike | CorpusLike = None,
    strip: str | Sequence[str] = (),
    stop_words: str | None = None,
    stem: str | None = None,
    phrases: bool = False,
    min_df: float | None = None,
    max_df: float | None = None,
    max_words: int | None = None,
    quantize: int | None = None,
    shard_size: int | None = None,
    output: Source | None = None,
    cluster: str | None = None,
    seed: int = 0,
) -> Any:
    """A `Corpus` from a path, a list of `Path`s, a data frame or dict of columns, or texts.

    It is also saved if `output` is given. With `shard_size` that is a folder, and the result is
    its `Shards`.
    """
    if shard_size and output in (None, "-"):
        raise UsageError("`--shard-size` writes a folder. Name it with `-o`.")
    inputs = sources_of(source)
    if isinstance(inputs[0], Table) and (sheet or encoding or format or quantize):
        raise UsageError(
            "`--sheet`, `--encoding`, `--format` and `--quantize` are not for data in memory."
        )
    known = None if like is None else vocabulary_of(like)
    reading = Reading(
        Roles(text, label, id),
        where,
        format,
        encoding,
        sheet,
        vocab,
        labels,
        passages,
        strip,
        skip_bad_rows,
    )
    thresholds = Thresholds(min_df, max_df, max_words)
    wording = Wording(stop_words, stem, phrases, strip, thresholds, quantize)
    has_descriptors = bool(quantize) or (known is not None and known.codebook is not None)
    reader = Reader(inputs, reading, known, has_descriptors)
    with connect(cluster) as runner:
        counting = Counting(reader.name, wording, known, runner if cluster else in_stream)
        batches: Iterable[Batch] = reader
        if passages is None and known is None and not quantize:
            batches = _suggesting_passages(batches)
        if quantize and known is None:
            if not all(os.path.isfile(str(each)) or os.path.isdir(str(each)) for each in inputs):
                batches = list(reader)  # A pipe cannot be read twice.
            counting.like = learn_codebook(_descriptors(batches), quantize, seed)
        if shard_size and output:
            with writing_folder(output) as folder:
                counting.into_shards(batches, shard_size, folder)
            return load_shards(output)
        corpus = counting.in_memory(batches)
    if output:
        save(corpus, output)
    return corpus


def _suggesting_passages(batches: Iterable[Batch]) -> Iterator[Batch]:
    n_documents = n_long = 0
    for batch in batches:
        if batch.holds == "texts":
            columns = (batch.corpus.columns[name] for name in batch.corpus.text_columns)
            lengths = np.sum([list(map(len, cells)) for cells in columns], axis=0)
            n_documents += len(lengths)
            n_long += int((lengths > _LONG_CHARACTERS).sum())
        yield batch
    if n_long > n_documents / 2:
        note(
            "Most documents run to several pages. `--passages 200` would tell their subjects apart."
        )


def _descriptors(batches: Iterable[Batch]) -> Iterator[tuple[str, np.ndarray]]:
    for batch in batches:
        yield from zip(batch.corpus.documents.ids, batch.descriptors, strict=True)
