"""The two passes of vectorizing, which serve a corpus in memory and a folder of shards alike.

The first counts each batch over the batch's own words. Then the vocabulary is chosen, and the
second moves each batch's counts to its columns. In between, batches wait in memory or on disk.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import load_corpus, save, shard_name
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import Runner, require_memory
from ccgtool.text import stop_words
from ccgtool.text.counting import Forms, count_batch
from ccgtool.text.pruning import Tally, Thresholds, is_word_or_phrase
from ccgtool.text.quantize import count_descriptors
from ccgtool.text.sources import Batch
from ccgtool.text.tokens import Tokenizer

Waiting = Corpus | Path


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
    languages: list[str] = field(default_factory=list)  # Those whose stop words were chosen.
    thresholds: Thresholds = field(default_factory=Thresholds)
    skipped: Counter[str] = field(default_factory=Counter)  # Files, by reason.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Counted:
    waiting: Waiting
    vocabulary: Vocabulary
    frequency: np.ndarray
    tokens: np.ndarray
    forms: Forms


def _first_pass(
    tokenizer: Tokenizer, like: Vocabulary | None, task: tuple[Batch, Path | None]
) -> _Counted:
    batch, path = task
    corpus, forms = batch.corpus, Forms()
    if batch.holds == "texts":
        corpus, forms = count_batch(corpus, tokenizer, keep_markup=batch.is_users_table)
    elif batch.holds == "descriptors" and like:
        corpus = count_descriptors(corpus, batch.descriptors, like)
    if path:
        save(corpus, path)
    sums = corpus.counts.column_lengths(), corpus.counts.column_sums()
    return _Counted(path or corpus, corpus.vocabulary, *sums, forms)


def _loaded(waiting: Waiting) -> Corpus:
    return load_corpus(waiting) if isinstance(waiting, Path) else waiting


def _second_pass(vocabulary: Vocabulary, waiting: Waiting) -> Corpus:
    corpus = _loaded(waiting)
    own = corpus.vocabulary
    if own.words is None and vocabulary.words and all(map(str.isdecimal, vocabulary.words)):
        # Pruning a bare matrix left its columns' numbers as their words.
        corpus = replace(corpus, vocabulary=replace(own, words=own.names))
    return corpus.matched_to(vocabulary, "the other input")


def _write_shard(vocabulary: Vocabulary, task: tuple[list[Path], Path]) -> tuple[int, float]:
    paths, destination = task
    shard = Corpus.stack([_second_pass(vocabulary, path) for path in paths])
    save(shard, destination)
    return _sizes(shard)


def _sizes(corpus: Corpus) -> tuple[int, float]:
    """The empty documents, and the tokens."""
    return int((corpus.counts.lengths == 0).sum()), float(corpus.counts.data.sum(dtype=float))


class Job:
    def __init__(
        self,
        name: str,
        tokenizer: Tokenizer,
        thresholds: Thresholds,
        detects_language: bool,
        like: Vocabulary | None,
        run: Runner,
    ) -> None:
        self.name, self.tokenizer, self.thresholds = name, tokenizer, thresholds
        self.detects_language, self.like, self.run = detects_language, like, run
        self.summary, self._tally = Summary(), Tally()
        self._given: Vocabulary | None = None  # The columns of the inputs, if they are counts.
        self._holds: set[str] = set()
        self._id_hashes: list[np.ndarray] = []

    def in_memory(self, batches: Iterable[Batch]) -> Corpus:
        waiting = self._count(
            (self._admit(batch), None) for batch in _within_memory(batches, self.name)
        )
        vocabulary = self._choose_vocabulary()
        corpus = Corpus.stack(list(self.run(partial(_second_pass, vocabulary), waiting)))
        self._conclude([_sizes(corpus)])
        return replace(corpus, name=self.name)

    def into_shards(self, batches: Iterable[Batch], shard_size: int, folder: Path) -> None:
        """Fill a folder from `writing_folder`, which every worker of the runner must reach."""
        paths_by_shard: list[list[Path]] = []

        def tasks() -> Iterator[tuple[Batch, Path]]:
            room = 0
            for batch in batches:
                start, size = 0, len(batch.corpus)
                while start < size:
                    if not room:
                        room = shard_size
                        paths_by_shard.append([])
                    taken = min(room, size - start)
                    paths = paths_by_shard[-1]
                    paths.append(folder / f"{len(paths_by_shard)}-{len(paths)}.batch")
                    yield self._admit(batch.take(slice(start, start + taken))), paths[-1]
                    start, room = start + taken, room - taken

        self._count(tasks())
        write = partial(_write_shard, self._choose_vocabulary())
        shards = [(paths, folder / shard_name(i)) for i, paths in enumerate(paths_by_shard)]
        self._conclude(self.run(write, shards))
        self.summary.n_shards = len(shards)

    def _count(self, tasks: Iterator[tuple[Batch, Path | None]]) -> list[Waiting]:
        waiting = []
        for counted in self.run(partial(_first_pass, self.tokenizer, self.like), tasks):
            waiting.append(counted.waiting)
            self.summary.n_tokens_read += float(counted.tokens.sum())
            if not self.like and (self._holds == {"texts"} or self._prunes_counts):
                keys = counted.vocabulary.keys
                self._tally.add(keys, counted.frequency, counted.tokens, counted.forms)
        if not self.summary.n_documents:
            raise CcgError(f"{self.name} holds no documents. Check that it is the right file.")
        self._find_repeated_ids(waiting)
        return waiting

    def _admit(self, batch: Batch) -> Batch:
        corpus, own = batch.corpus, batch.corpus.vocabulary
        self._holds.add(batch.holds)
        if len(self._holds) > 1:
            raise UsageError(
                f"{corpus.name} holds {batch.holds}, unlike the input before it. "
                "Vectorize them apart."
            )
        if batch.holds == "counts":
            if not self.like and (
                self.tokenizer.stem or self.tokenizer.phrases or self.tokenizer.strip
            ):
                raise UsageError(
                    f"{corpus.name} holds counts. --stem, --phrases and --strip need text."
                )
            self._given = self._given.extended(own) if self._given else own
        if self.like and (batch.holds == "texts" and self.like.words is None):
            raise CcgError(
                "The --like file has no words to look for. Vectorize its counts with --vocab."
            )
        self.summary.n_documents += len(corpus)
        self._id_hashes.append(np.fromiter(map(hash, corpus.documents.ids), np.int64, len(corpus)))
        return batch

    @property
    def _prunes_counts(self) -> bool:
        return self.thresholds != Thresholds() or bool(self.tokenizer.stop_words)

    def _find_repeated_ids(self, waiting: list[Waiting]) -> None:
        ordered = np.sort(np.concatenate(self._id_hashes))
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        self.summary.n_repeated_ids = len(repeated)
        for part, hashes in zip(waiting, self._id_hashes, strict=True):
            if len(rows := np.flatnonzero(np.isin(hashes, repeated))):
                self.summary.repeated_id = _loaded(part).documents.ids[rows[0]]
                return

    def _choose_vocabulary(self) -> Vocabulary:
        vocabulary = self.like or (
            self._prune_given(self._given) if self._given else self._choose_words()
        )
        self.summary.n_words = vocabulary.size
        return vocabulary

    def _prune_given(self, given: Vocabulary) -> Vocabulary:
        """Counts were prepared by their maker, so only what is asked for is dropped."""
        if not self._prunes_counts:
            return given
        frequency, tokens = self._tally.totals(given.keys)
        stopped = self.tokenizer.stop_words
        kept = np.array([word.casefold() not in stopped for word in given.names], bool)
        kept[kept] = self.thresholds.keep(frequency[kept], tokens[kept], self.summary.n_documents)
        words, stems = (each and list(compress(each, kept)) for each in (given.names, given.stems))
        if given.codebook is not None:
            raise UsageError("Visual words cannot be pruned. Lower --quantize instead.")
        return Vocabulary(int(kept.sum()), words, stems, given.tokenizer)

    def _choose_words(self) -> Vocabulary:
        keys, tokenizer, summary = sorted(self._tally), self.tokenizer, self.summary
        frequency, tokens = self._tally.totals(keys)
        kept = np.ones(len(keys), bool)
        if self.detects_language:
            single = np.array([" " not in key for key in keys], bool)
            commonest = np.argsort(-tokens * single, kind="stable")[:2000]
            common = {keys[index]: tokens[index] for index in commonest}
            summary.languages = stop_words.detect_languages(common, tokens[single].sum())
            stopped = frozenset().union(*map(stop_words.of_language, summary.languages))
            tokenizer = replace(tokenizer, stop_words=stopped)
            kept = np.array([key not in stopped for key in keys], bool)
        if tokenizer.phrases:
            kept = is_word_or_phrase(keys, tokens, ~kept)
        sums = frequency[kept], tokens[kept], summary.n_documents
        summary.n_tokens_read = float(sums[1].sum())
        summary.thresholds = self.thresholds.completed(*sums)
        kept[kept] = summary.thresholds.keep(*sums)
        keys = list(compress(keys, kept.tolist()))
        words, stems = (self._tally.shown_as(keys), keys) if tokenizer.stem else (keys, None)
        return Vocabulary(len(keys), words, stems, tokenizer.settings())

    def _conclude(self, sizes: Iterable[tuple[int, float]]) -> None:
        summary = self.summary
        for n_empty, n_tokens in sizes:
            summary.n_empty += n_empty
            summary.n_tokens += n_tokens
        if summary.n_tokens or self.like:  # New documents keep their rows, known words or none.
            return
        if summary.n_tokens_read:
            raise CcgError(f"No word of {self.name} is left. Ease --min-df and --max-df.")
        if self._given:
            raise CcgError(f"{self.name} holds no counts. Check that it is the right file.")
        raise CcgError(
            f"{self.name} has no words, or only stop words. "
            "Check --text, or give --stop-words none."
        )


def _within_memory(batches: Iterable[Batch], name: str) -> Iterator[Batch]:
    size = 0
    for batch in batches:
        size += sum(
            sum(map(len, cells)) + 20 * len(cells) for cells in batch.corpus.columns.values()
        )
        require_memory(5 * size, f"Holding {name}", "Write shards: --shard-size 50000 -o FOLDER.")
        yield batch
