"""Documents to a corpus, in memory or as a folder of shards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.folders import writing_folder
from ccgtool.data.streams import Source
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import UsageError
from ccgtool.machine import Runner, in_stream
from ccgtool.text import stop_words
from ccgtool.text.columns import uncounted
from ccgtool.text.job import Job, Summary
from ccgtool.text.markup import STRIPPERS
from ccgtool.text.pruning import Thresholds
from ccgtool.text.quantize import learn_codebook
from ccgtool.text.sources import Batch, Reader, Reading
from ccgtool.text.tables import batched
from ccgtool.text.tokens import Tokenizer, check_stem_language

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Wording:
    """How documents become words, and which words are kept."""

    stop_words: str | None = None  # Languages, files or "none". By default, the corpus's languages.
    stem: str | None = None
    phrases: bool = False
    strip: Sequence[str] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    quantize: int | None = None  # For descriptors: the number of visual words.
    seed: int = 0  # For their codebook.

    def tokenizer(self, like: Vocabulary | None) -> Tokenizer:
        if unknown := set(self.strip) - STRIPPERS.keys():
            raise UsageError(f"--strip takes {' or '.join(STRIPPERS)}, not {min(unknown)!r}.")
        strip = tuple(name for name in STRIPPERS if name in self.strip)
        if like is None and not self.quantize:
            stem = self.stem and check_stem_language(self.stem)
            # Stop words go before stemming, so they cannot wait for the corpus's language.
            language = stem and stop_words.language_code("en" if stem == "porter" else stem)
            stopped = stop_words.named(self.stop_words or language or "none")
            return Tokenizer(stopped, stem or None, self.phrases, strip)
        if self.stop_words or self.stem or self.phrases or self.thresholds != Thresholds():
            raise UsageError(
                f"{'--like' if like else '--quantize'} settles the words, so it does not go with "
                "--min-df, --max-df, --max-words, --stop-words, --stem or --phrases."
            )
        if like and self.quantize and (like.codebook is None or like.size != self.quantize):
            raise UsageError("--like reuses the words of its file. Leave out --quantize.")
        tokenizer = Tokenizer.of(like) if like else Tokenizer()
        return replace(tokenizer, strip=strip or tokenizer.strip)

    def job(self, name: str, like: Vocabulary | None, run: Runner = in_stream) -> Job:
        detects_language = not (self.stop_words or self.stem)
        return Job(name, self.tokenizer(like), self.thresholds, detects_language, like, run)


def vectorize_texts(
    texts: Iterable[str], like: Vocabulary | None = None, wording: Wording | None = None
) -> Corpus:
    """A corpus of these texts, numbered from 1. With `like`, over that vocabulary."""

    def batches() -> Iterator[Batch]:
        done = 0
        for part in batched(texts, len):
            ids = list(map(str, range(done + 1, (done := done + len(part)) + 1)))
            documents = Documents(ids, [""] * len(part), own_ids=False)
            yield Batch(uncounted({"text": part}, ["text"], documents, "the text"))

    return (wording or Wording()).job("the text", like).in_memory(batches())


def vectorize_files(
    inputs: Sequence[Source],
    reading: Reading | None = None,
    wording: Wording | None = None,
    like: Vocabulary | None = None,
    progress: Progress = lambda share: None,
    run: Runner = in_stream,
) -> tuple[Corpus, Summary]:
    """One corpus of all the documents in files, folders and archives."""
    job, batches = _start(inputs, reading, wording, like, progress, run)
    return job.in_memory(batches), job.summary


def vectorize_to_shards(
    inputs: Sequence[Source],
    folder: Source,
    shard_size: int,
    reading: Reading | None = None,
    wording: Wording | None = None,
    like: Vocabulary | None = None,
    progress: Progress = lambda share: None,
    run: Runner = in_stream,
) -> Summary:
    """The same corpus as files of `shard_size` documents, in a folder that appears whole."""
    with writing_folder(folder) as new:
        job, batches = _start(inputs, reading, wording, like, progress, run)
        job.into_shards(batches, shard_size, new)
    return job.summary


def _start(
    inputs: Sequence[Source],
    reading: Reading | None,
    wording: Wording | None,
    like: Vocabulary | None,
    progress: Progress,
    run: Runner,
) -> tuple[Job, Iterator[Batch]]:
    wording = wording or Wording()
    has_descriptors = bool(wording.quantize) or (like is not None and like.codebook is not None)
    reader = Reader(inputs, reading or Reading(), like, has_descriptors)
    job = wording.job(reader.name, like, run)
    job.summary.skipped, job.summary.notes = reader.skipped, reader.notes
    batches: Iterable[Batch] = reader
    if wording.quantize and like is None:
        if not all(Path(source).is_file() or Path(source).is_dir() for source in inputs):
            batches = list(reader)  # A pipe cannot be read twice.
        items = (
            item
            for batch in batches
            for item in zip(batch.corpus.documents.ids, batch.descriptors, strict=True)
        )
        job.like = learn_codebook(items, wording.quantize, wording.seed)

    def reported() -> Iterator[Batch]:
        for batch in batches:
            progress(reader.share_read)
            yield batch

    return job, reported()
