"""The two passes of vectorizing, which serve a corpus in memory and a folder of shards alike.

The first counts each batch over the batch's own words. Then the vocabulary is chosen, and the
second moves each batch's counts to its columns. In between, batches wait in memory or on disk.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from ccgtool.counting.codebook import count_descriptors
from ccgtool.counting.codes import Words, WordTable, moved_columns
from ccgtool.counting.describing import Describer
from ccgtool.counting.languages import without_stop_words
from ccgtool.counting.pruning import Tally, Thresholds
from ccgtool.counting.spellings import NO_FORMS, Forms
from ccgtool.counting.tokenizer import Tokenizer, count_batch
from ccgtool.counting.wording import Wording
from ccgtool.counting.words import fold_apart, is_turkish
from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import load_corpus, save
from ccgtool.data.shard_folders import shard_name
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import Runner, require_memory
from ccgtool.readers.reader import Reader
from ccgtool.readers.tables import Batch
from ccgtool.reporting import counted, note

Waiting = Corpus | Path


@dataclass(frozen=True)
class _Counted:
    waiting: Waiting
    vocabulary: Vocabulary
    frequency: np.ndarray
    tokens: np.ndarray
    forms: Forms
    name: str
    holds: str
    reading: dict[str, Any]
    id_hashes: np.ndarray


def _first_pass(
    tokenizer: Tokenizer, like: Vocabulary | None, task: tuple[Batch, Path | None]
) -> _Counted:
    batch, path = task
    corpus, forms = batch.corpus, NO_FORMS
    if batch.holds == "texts":
        corpus, forms = count_batch(corpus, tokenizer, keep_markup=batch.is_users_table)
    elif batch.holds == "descriptors" and like:
        corpus = count_descriptors(corpus, batch.descriptors, like)
    if path:
        save(corpus, path)
    ids = (id.encode(errors="replace") for id in corpus.documents.ids)
    return _Counted(
        waiting=path or corpus,
        vocabulary=corpus.vocabulary,
        frequency=corpus.counts.column_lengths(),
        tokens=corpus.counts.column_sums(),
        forms=forms,
        name=corpus.name,
        holds=batch.holds,
        reading=batch.corpus.vocabulary.reading,
        id_hashes=np.fromiter(map(xxh3_64_intdigest, ids), np.uint64, len(corpus)),
    )


def _within_shards(
    batches: Iterable[Batch], n_before: int, shard_size: int, folder: Path
) -> Iterator[tuple[Batch, Path]]:
    """Pieces that each lie in one shard, with a file that is named after their first document."""
    for batch in batches:
        start = 0
        while start < len(batch.corpus):
            taken = min(shard_size - n_before % shard_size, len(batch.corpus) - start)
            yield batch.take(slice(start, start + taken)), folder / f"{n_before}.batch"
            start += taken
            n_before += taken


def _first_pass_of_input(
    first_pass: Callable[[tuple[Batch, Path]], _Counted],
    shard_size: int,
    folder: Path,
    task: tuple[int, Callable[[], Iterator[Batch]]],
) -> list[_Counted]:
    n_before, read = task
    return list(map(first_pass, _within_shards(read(), n_before, shard_size, folder)))


def _loaded(waiting: Waiting) -> Corpus:
    return load_corpus(waiting) if isinstance(waiting, Path) else waiting


def _applied(function: Callable[[Corpus], Any], waiting: Waiting) -> Any:
    return function(_loaded(waiting))


def _second_pass(vocabulary: Vocabulary, table: WordTable | None, waiting: Waiting) -> Corpus:
    """`table` holds the vocabulary's keys, if the batches were counted from text."""
    corpus = _loaded(waiting)
    own = corpus.vocabulary
    if table:
        if vocabulary.tokenizer.get("stop_lists") and not own.tokenizer["stop_lists"]:
            tokenizer = Tokenizer.of(vocabulary)
            corpus = without_stop_words(corpus, tokenizer.stop_lists, tokenizer.stop_words)
        targets = np.full(own.size, -1)
        np.put(targets, *table.find(Words.of(own.keys)))
        counts = moved_columns(corpus.counts, targets, vocabulary.size)
        return replace(corpus, counts=counts, vocabulary=vocabulary)
    if own.words is None and vocabulary.words and all(map(str.isdecimal, vocabulary.words)):
        # Pruning a bare matrix left its columns' numbers as their words.
        corpus = replace(corpus, vocabulary=replace(own, words=own.names))
    return corpus.matched_to(vocabulary, "the other input")


def _write_shard(
    second_pass: Callable[[Waiting], Corpus], task: tuple[list[Path], Path]
) -> Coverage:
    paths, destination = task
    shard = Corpus.stack(list(map(second_pass, paths)))
    save(shard, destination)
    return Coverage.of(shard)


class Counting:
    def __init__(
        self,
        name: str,
        wording: Wording,
        like: Vocabulary | None,
        run: Runner,
        describer: Describer | None = None,
    ) -> None:
        self.name = name
        self.describer = describer
        self.like = like
        self.run = run
        self.tokenizer = wording.tokenizer(like)
        self.wording = wording
        self.thresholds = wording.thresholds
        self._tally = Tally()
        self._n_documents = 0
        self._tokens_read = 0.0  # Stop words aside.
        self._given: Vocabulary | None = None  # The columns of the inputs, if they are counts.
        self._holds: set[str] = set()
        self._reading: dict[str, Any] = {}  # How the first input was read.
        self._id_hashes: list[np.ndarray] = []

    def in_memory(self, batches: Iterable[Batch]) -> Corpus:
        tasks = ((batch, None) for batch in _within_memory(self._peeked(batches), self.name))
        waiting = self._gather(self._first_passes(tasks))
        vocabulary = self._choose_vocabulary(waiting)
        corpus = Corpus.stack(list(self.run(self._moving_to(vocabulary), waiting)))
        corpus = self._described(replace(corpus, name=self.name))
        self._conclude(Coverage.of(corpus), vocabulary)
        return corpus

    def _described(self, corpus: Corpus) -> Corpus:
        return corpus if self.describer is None else self.describer(corpus, self.tokenizer)

    def into_shards(self, batches: Iterable[Batch], shard_size: int, folder: Path) -> None:
        """Fill a folder from `writing_folder`, which every worker of the runner must reach."""
        batches = self._peeked(batches)
        described = (replace(batch, corpus=self._described(batch.corpus)) for batch in batches)
        tasks = _within_shards(described, 0, shard_size, folder)
        self._write_shards(self._gather(self._first_passes(tasks)), shard_size, folder)

    def inputs_into_shards(self, reader: Reader, shard_size: int, folder: Path) -> None:
        """The same, with each input read by a worker."""
        self._peeked(reader)
        sizes, readers = zip(*reader.divided(self.run), strict=True)
        first_pass = partial(_first_pass, self.tokenizer, self.like)
        of_input = partial(_first_pass_of_input, first_pass, shard_size, folder)
        found = self.run(of_input, zip(accumulate(sizes, initial=0), readers, strict=False))
        self._write_shards(self._gather(chain.from_iterable(found)), shard_size, folder)

    def _write_shards(self, waiting: list[Any], shard_size: int, folder: Path) -> None:
        vocabulary = self._choose_vocabulary(waiting)
        by_shard = groupby(waiting, lambda path: int(path.stem) // shard_size)
        shards = [(list(paths), folder / shard_name(number)) for number, paths in by_shard]
        written = self.run(partial(_write_shard, self._moving_to(vocabulary)), shards)
        self._conclude(sum(written, Coverage()), vocabulary, len(shards))

    def _peeked(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, once the first has told whether they are in Turkish."""
        rest = iter(batches)
        ahead = list(islice(rest, 1))
        if ahead and not self.like and is_turkish(ahead[0].corpus.texts or []):
            self.tokenizer = self.wording.tokenizer(None, turkish=True)
        return chain(ahead, rest)

    def _first_passes(self, tasks: Iterable[tuple[Batch, Path | None]]) -> Iterable[_Counted]:
        return self.run(partial(_first_pass, self.tokenizer, self.like), tasks)

    def _gather(self, counted_batches: Iterable[_Counted]) -> list[Waiting]:
        waiting = []
        for batch in counted_batches:
            self._admit(batch)
            waiting.append(batch.waiting)
            self._tokens_read += float(batch.tokens.sum())
            if not self.like and (self._holds == {"texts"} or self._prunes_counts):
                self._tally.add(batch.vocabulary.keys, batch.frequency, batch.tokens, batch.forms)
        if not self._n_documents:
            raise CcgError(f"{self.name} holds no documents. Check that it is the right file.")
        self._find_repeated_ids(waiting)
        return waiting

    def _moving_to(self, vocabulary: Vocabulary) -> Callable[[Waiting], Corpus]:
        table = WordTable(vocabulary.keys) if self._holds == {"texts"} else None
        return partial(_second_pass, vocabulary, table)

    def _admit(self, batch: _Counted) -> None:
        self._holds.add(batch.holds)
        self._reading = self._reading or batch.reading
        if len(self._holds) > 1:
            raise UsageError(
                f"{batch.name} holds {batch.holds}, unlike the input before it. "
                "Vectorize them apart."
            )
        if batch.holds == "counts":
            if not self.like and (
                self.tokenizer.stem or self.tokenizer.phrases or self.tokenizer.strip
            ):
                raise UsageError(
                    f"{batch.name} holds counts. `--stem`, `--phrases` and `--strip` need text."
                )
            own = batch.vocabulary
            self._given = self._given.extended(own) if self._given else own
        if self.like and (batch.holds == "texts" and self.like.words is None):
            raise CcgError(
                "The `--like` file has no words to look for. Vectorize its counts with `--vocab`."
            )
        self._n_documents += len(batch.id_hashes)
        self._id_hashes.append(batch.id_hashes)

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        return self.wording.all_stop_words()

    @property
    def _prunes_counts(self) -> bool:
        return self.thresholds != Thresholds() or bool(self._stop_words)

    def _find_repeated_ids(self, waiting: list[Waiting]) -> None:
        ordered = np.sort(np.concatenate(self._id_hashes))
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        for part, hashes in zip(waiting, self._id_hashes, strict=True):
            if len(rows := np.flatnonzero(np.isin(hashes, repeated))):
                note(
                    f"Repeated ids: {counted(len(repeated), 'row')} with the id of an earlier one, "
                    f"such as {_loaded(part).documents.ids[rows[0]][:60]!r}. "
                    "All are kept, and none merged."
                )
                return

    def _choose_vocabulary(self, waiting: list[Waiting]) -> Vocabulary:
        vocabulary = self.like or (
            self._prune_given(self._given) if self._given else self._choose_words(waiting)
        )
        return replace(vocabulary, reading=self._reading) if self._reading else vocabulary

    def _prune_given(self, given: Vocabulary) -> Vocabulary:
        """Counts were prepared by their maker, so only what is asked for is dropped."""
        if not self._prunes_counts:
            return given
        frequency, tokens = self._tally.totals(given.keys)
        kept = np.array([word not in self._stop_words for word in fold_apart(given.names)], bool)
        kept[kept] = self.thresholds.keep(frequency[kept], tokens[kept], self._n_documents)
        if given.codebook is not None:
            raise UsageError("Visual words cannot be pruned. Lower `--quantize` instead.")
        return given.keeping(kept)

    def _choose_words(self, waiting: list[Waiting]) -> Vocabulary:
        def over_batches(function: Callable[[Corpus], Any]) -> Iterable[Any]:
            return self.run(partial(_applied, function), waiting)

        vocabulary, self._tokens_read = self.wording.choose_words(
            self.tokenizer, self._tally, self._n_documents, over_batches
        )
        return vocabulary

    def _conclude(self, kept: Coverage, vocabulary: Vocabulary, n_shards: int = 0) -> None:
        if self.describer is not None:
            self.describer.conclude(kept.documents)
        if kept.unplaced == kept.documents and not self.like:  # New documents keep their rows.
            if self._tokens_read:
                raise CcgError(f"No word of {self.name} is left. Ease `--min-df` and `--max-df`.")
            if self._given:
                raise CcgError(f"{self.name} holds no counts. Check that it is the right file.")
            raise CcgError(
                f"{self.name} has no words, or only stop words. "
                "Check `--text`, or give `--stop-words none`."
            )
        if self.like and self.like.codebook is None and self._tokens_read:
            note(f"{kept.known_tokens / self._tokens_read:.1%} of the tokens are known words.")
        shards = f" in {counted(n_shards, 'shard')}" if n_shards else ""
        note(
            f"Kept {counted(kept.documents, 'document')}{shards}, "
            f"{counted(vocabulary.size, 'word')} and {counted(round(kept.known_tokens), 'token')}; "
            f"{counted(kept.unplaced, 'row')} empty."
        )


def _within_memory(batches: Iterable[Batch], name: str) -> Iterator[Batch]:
    size = 0
    for batch in batches:
        size += sum(
            sum(map(len, cells)) + 20 * len(cells) for cells in batch.corpus.columns.values()
        )
        require_memory(
            5 * size, f"Holding {name}", "Write shards: `--shard-size 50000` `-o FOLDER`."
        )
        yield batch
