"""Documents to a corpus, in memory or as a folder of shards.

Both take the same two passes. The first counts each batch over the batch's own words; then the
vocabulary is chosen; the second moves each batch's counts to its columns. Between the passes the
batches wait in memory or, for shards, on disk.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from ccgtool.data.archive import Source, source_name
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import load_corpus, save
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import in_parallel, thread_count
from ccgtool.text import stop_words
from ccgtool.text.columns import uncounted
from ccgtool.text.counting import count_batch
from ccgtool.text.markup import STRIPPERS
from ccgtool.text.pruning import Tally, Thresholds, is_word_or_phrase
from ccgtool.text.sources import Batch, Reading, read_batches
from ccgtool.text.tables import batched
from ccgtool.text.tokens import Tokenizer, check_stem_language

# Like machine.in_parallel: a function of each item, in order. Functions and items can be pickled.
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
Kept = Corpus | Path  # A batch between the passes.


@dataclass(frozen=True)
class Wording:
    """How texts become words, and which words are kept."""

    stop_words: str | None = None  # Languages, files or "none". By default, the corpus's languages.
    stem: str | None = None
    phrases: bool = False
    strip: Sequence[str] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)

    def tokenizer(self, like: Vocabulary | None) -> Tokenizer:
        if unknown := set(self.strip) - STRIPPERS.keys():
            raise UsageError(f"--strip takes {' or '.join(STRIPPERS)}, not {min(unknown)!r}.")
        strip = tuple(name for name in STRIPPERS if name in self.strip)
        if like is not None:
            if replace(self, strip=()) != Wording():
                raise UsageError(
                    "--like repeats the words of its file, so it does not go with --min-df, "
                    "--max-df, --max-words, --stop-words, --stem or --phrases. Leave those out."
                )
            tokenizer = Tokenizer.of(like)
            return replace(tokenizer, strip=strip or tokenizer.strip)
        stem = self.stem and check_stem_language(self.stem)
        # Stop words go before stemming, so they cannot wait for the corpus to show its language.
        stem_language = stem and stop_words.language_code(
            stem.removesuffix("_porter").replace("porter", "en")
        )
        stopped = stop_words.named(self.stop_words or stem_language or "none")
        return Tokenizer(stopped, stem or None, self.phrases, strip)


@dataclass
class Summary:
    """What was read and what was kept."""

    n_documents: int = 0
    n_words: int = 0
    n_tokens: float = 0
    n_tokens_read: float = 0  # Stop words aside.
    n_empty: int = 0  # Documents left with no word.
    n_shards: int = 0
    n_repeated_ids: int = 0  # Rows with the id of an earlier row.
    repeated_id: str = ""  # One of them.
    languages: list[str] = field(default_factory=list)  # Those detected, for their stop words.
    thresholds: Thresholds = field(default_factory=Thresholds)
    skipped: Counter[str] = field(default_factory=Counter)  # Files, by reason.


def vectorize_texts(
    texts: Iterable[str], like: Vocabulary | None = None, wording: Wording | None = None
) -> Corpus:
    """A corpus of these texts, numbered from 1. With `like`, over that vocabulary."""

    def batches() -> Iterator[Batch]:
        done = 0
        for part in batched(texts, len):
            ids = list(map(str, range(done + 1, (done := done + len(part)) + 1)))
            documents = Documents(ids, [""] * len(part), own_ids=False)
            yield Batch(uncounted({"text": part}, ["text"], documents, "the texts"))

    return _Job("the list of texts", wording or Wording(), like).in_memory(batches())


def vectorize_files(
    inputs: Sequence[Source],
    reading: Reading | None = None,
    wording: Wording | None = None,
    like: Vocabulary | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Corpus, Summary]:
    """One corpus of all the documents in files, folders and archives."""
    job = _Job(_names(inputs), wording or Wording(), like, progress)
    batches = read_batches(inputs, reading or Reading(), job.summary.skipped)
    return job.in_memory(batches), job.summary


def _names(inputs: Sequence[Source]) -> str:
    return source_name(inputs[0]) if len(inputs) == 1 else "the input"


def _count(tokenizer: Tokenizer, task: tuple[Batch, Path | None]) -> tuple[Kept, tuple[Any, ...]]:
    """The first pass over one batch: the batch or where it waits, and what it adds to the tally."""
    batch, path = task
    corpus, forms = batch.corpus, {}
    if corpus.text_columns and not corpus.vocabulary.size:
        corpus, forms = count_batch(corpus, tokenizer, batch.is_users_table)
    if path:
        save(corpus, path)
    counts = corpus.counts
    return path or corpus, (
        corpus.vocabulary.keys,
        counts.column_lengths(),
        counts.column_sums(),
        forms,
    )


def _match(vocabulary: Vocabulary, kept: Kept) -> Corpus:
    corpus = load_corpus(kept) if isinstance(kept, Path) else kept
    return corpus.matched_to(vocabulary, "the --like file")


class _Job:
    def __init__(
        self,
        name: str,
        wording: Wording,
        like: Vocabulary | None,
        progress: Callable[[float], None] = lambda share: None,
        run: Runner = in_parallel,
    ) -> None:
        self.name, self.wording, self.like, self.progress, self.run = (
            name,
            wording,
            like,
            progress,
            run,
        )
        self.tokenizer, self.tally, self.summary = wording.tokenizer(like), Tally(), Summary()

    def in_memory(self, batches: Iterable[Batch]) -> Corpus:
        kept = self.count((batch, None) for batch in batches)
        vocabulary = self.choose_vocabulary()
        parts = list(self.run(partial(_match, vocabulary), kept))
        corpus = replace(Corpus.stack(parts), name=self.name)
        self.summary.n_empty = int((corpus.counts.lengths == 0).sum())
        self.summary.n_tokens = corpus.counts.data.sum(dtype=float)
        return corpus

    def count(self, tasks: Iterator[tuple[Batch, Path | None]]) -> list[Kept]:
        waiting = []
        while wave := list(islice(tasks, 2 * thread_count())):
            for kept, found in self.run(partial(_count, self.tokenizer), wave):
                waiting.append(kept)
                self.tally.add(*found)
            self.summary.n_documents += sum(len(batch.corpus) for batch, _ in wave)
        if not self.summary.n_documents:
            raise CcgError(
                f"There are no documents in {self.name}. Check that it is the right file."
            )
        return waiting

    def choose_vocabulary(self) -> Vocabulary:
        if self.like:
            return self.like
        keys, frequency, tokens = self.tally.totals()
        tokenizer, summary = self.tokenizer, self.summary
        if self.wording.stop_words is None and not tokenizer.stem:
            common = {keys[index]: tokens[index] for index in np.argsort(-tokens)[:2000]}
            summary.languages = stop_words.detect_languages(common, tokens.sum())
            tokenizer = replace(tokenizer, stop_words=stop_words.named(",".join(summary.languages)))
            is_stop = np.array([key in tokenizer.stop_words for key in keys], bool)
        else:
            is_stop = np.zeros(len(keys), bool)
        kept = is_word_or_phrase(keys, tokens, is_stop) if tokenizer.phrases else ~is_stop
        sums = frequency[kept], tokens[kept], summary.n_documents
        summary.thresholds = self.wording.thresholds.completed(*sums)
        kept[kept] = summary.thresholds.keep(*sums)
        keys = list(compress(keys, kept.tolist()))
        summary.n_words = len(keys)
        words, stems = (self.tally.shown_as(keys), keys) if tokenizer.stem else (keys, None)
        return Vocabulary(len(keys), words, stems, tokenizer.settings())
