"""Documents to a corpus, in memory or as a folder of shards."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ccgtool.cluster import connect
from ccgtool.counting.codebook import sampled_descriptors
from ccgtool.counting.describing import FromArray, describer_for, is_encoder
from ccgtool.counting.passes import Counting
from ccgtool.counting.pruning import Thresholds
from ccgtool.counting.wording import Wording
from ccgtool.data.files import load_shards, save
from ccgtool.data.shard_folders import writing_folder
from ccgtool.data.streams import Source
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import (
    CorpusLike,
    ModelLike,
    Texts,
    opened,
    origin_of,
    sources_of,
    vocabulary_of,
)
from ccgtool.keywords import public
from ccgtool.machine import in_stream
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.roles import Roles
from ccgtool.readers.tables import Batch, Table
from ccgtool.reporting import note
from ccgtool.similarity.clustering import learnt_codebook

_LONG_CHARACTERS = 8000  # About three pages of English.
_SHORT_CHARACTERS = 300  # About fifty words.


@public()
def vectorize(
    source: Source | Sequence[Source] | Texts = None,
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
    meaning: Any = None,
    vectors: Any = None,
    shard_size: int | None = None,
    output: Source | None = None,
    cluster: str | None = None,
    seed: int = 0,
) -> Any:
    """A `Corpus` from a path, a list of `Path`s, a data frame or dict of columns, or texts.

    It is also saved if `output` is given. With `shard_size` that is a folder, and the result is
    its `Shards`. `meaning` names an encoder, or is any object with `encode`. `vectors` is an array
    or its file, and needs no `source`.
    """
    if shard_size and output in (None, "-"):
        raise UsageError("`--shard-size` writes a folder. Name it with `-o`.")
    if quantize and (meaning is not None or vectors is not None):
        raise UsageError("`--quantize` makes words of vectors itself. Give it alone.")
    if source is None and vectors is not None:
        source = {"row": range(1, len(FromArray(vectors)) + 1)}
    inputs = sources_of(source)
    if isinstance(inputs[0], Table) and (sheet or encoding or format or quantize):
        raise UsageError(
            "`--sheet`, `--encoding`, `--format` and `--quantize` are not for data in memory."
        )
    like = like if like is None or isinstance(like, Vocabulary) else opened(like, "model", "corpus")
    known = None if like is None else vocabulary_of(like)
    reading = Reading(
        Roles(text, label, id, needs_text=vectors is None or is_encoder(vectors)),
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
        run = runner if cluster else in_stream
        describer = describer_for(meaning, vectors, origin_of(like), getattr(like, "name", ""), run)
        counting = Counting(reader.name, wording, known, run, describer)
        batches: Iterable[Batch] = reader
        if known is None and not quantize:
            batches = _with_advice(batches, passages is None, describer is None)
        if quantize and known is None:
            if not all(os.path.isfile(str(each)) or os.path.isdir(str(each)) for each in inputs):
                batches = list(reader)  # A pipe cannot be read twice.
            counting.like = _visual_words(batches, quantize, seed)
        if shard_size and output:
            with writing_folder(output) as folder:
                if cluster and describer is None and reader.is_divisible:
                    counting.inputs_into_shards(reader, shard_size, folder)
                else:
                    counting.into_shards(batches, shard_size, folder)
            return load_shards(output)
        corpus = counting.in_memory(batches)
    if output:
        save(corpus, output)
    return corpus


def _descriptors(batches: Iterable[Batch]) -> Iterator[tuple[str, np.ndarray]]:
    for batch in batches:
        yield from zip(batch.corpus.documents.ids, batch.descriptors, strict=True)


def _visual_words(batches: Iterable[Batch], size: int, seed: int) -> Vocabulary:
    random = np.random.default_rng(seed)
    sample = sampled_descriptors(_descriptors(batches), size, random)
    centres = sample
    if len(sample):
        middle = sample.mean(axis=0)
        centres = learnt_codebook(sample - middle, size, random)[0] + middle
    if len(centres) < size:
        raise CcgError(
            f"There are only {len(centres):,} different descriptors for {size:,} visual words. "
            "Lower `--quantize`."
        )
    words = [f"v{index:0{len(str(size - 1))}d}" for index in range(size)]
    return Vocabulary(size, words, codebook=centres)


def _with_advice(batches: Iterable[Batch], on_passages: bool, on_meaning: bool) -> Iterator[Batch]:
    n_documents = n_long = n_short = 0
    for batch in batches:
        if batch.holds == "texts":
            columns = (batch.corpus.columns[name] for name in batch.corpus.text_columns)
            lengths = np.sum([list(map(len, cells)) for cells in columns], axis=0)
            n_documents += len(lengths)
            n_long += int((lengths > _LONG_CHARACTERS).sum())
            n_short += int((lengths < _SHORT_CHARACTERS).sum())
        yield batch
    if on_passages and n_long > n_documents / 2:
        note(
            "Most documents run to several pages. `--passages 200` would tell their subjects apart."
        )
    if on_meaning and n_short > n_documents / 2:
        note(
            "Most texts are short, and share few words. `--meaning english`, or an encoder for "
            "their language, would also match their paraphrases."
        )
