"""The inputs and settings of a classification, checked and ready to learn from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.gram import Gram
from ccgtool.data.matching import Comparable, corpus_in, in_same_order
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import CorpusLike, Given, listed, whole_of
from ccgtool.keywords import public
from ccgtool.machine import in_stream
from ccgtool.reporting import counted, note, progress
from ccgtool.similarity.balance import lead_in
from ccgtool.similarity.features import Measure
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import NO_SEPARATOR, Classes
from ccgtool.tasks.classify.descriptions import read_descriptions, seeds_from
from ccgtool.tasks.classify.folds import enough_held_out, validation_masks
from ccgtool.tasks.classify.kernel_machine import KernelMachine
from ccgtool.tasks.classify.nearest import Nearest, positions_view
from ccgtool.tasks.classify.supervised import Linear
from ccgtool.tasks.classify.unlabelled import Collection
from ccgtool.tasks.classify.views import KernelView, TermView, View, views_of


@dataclass(frozen=True, eq=False)
class Trained:
    learner: Linear | KernelMachine | Nearest
    used: tuple[int, ...]  # Which inputs it reads.


class HeldOut(NamedTuple):
    """Labelled rows, each scored by a learner that never saw it or its family."""

    rows: np.ndarray
    scores: np.ndarray
    folds: np.ndarray


class Problem:
    """Embeddings, corpora or kernels about the same documents, some or all of them labelled."""

    @public()
    def __init__(
        self,
        inputs: Given | Sequence[Given],
        *,
        method: str = "svm",
        choose: bool = False,
        similarity: str = "hellinger",
        of: str = "cells",
        weighting: str = "log",
        multi: str | None = None,
        codebook: Source | Mapping[str, str] | None = None,
        plain_folds: bool = False,
        corpus: CorpusLike = None,
        seed: int = 0,
    ) -> None:
        """`corpus` gives texts and columns for the results, and is not learnt from."""
        files = [whole_of(each, "embedding", "corpus", "kernel") for each in listed(inputs)]
        for source in files:
            if isinstance(source, Gram) and source.against is not None:
                raise CcgError(
                    f"{source.name} compares two sets of documents. Learn from a kernel made "
                    "without `--against`, and give this one to `--predict`."
                )
        self.own_rows = None if corpus is None else whole_of(corpus, "corpus")
        # The rows follow the user's sheet, however it has been sorted since.
        self.inputs, self.documents = in_same_order(files, corpus_in([self.own_rows, *files]))
        self.name = self.inputs[0].name
        self.measure = Measure(similarity, of, weighting)
        self.method = method
        self.choose = choose
        self.multi = multi
        self.is_multi = multi not in (None, NO_SEPARATOR)
        self.descriptions = {} if codebook is None else read_descriptions(codebook)
        self.families = np.arange(len(self.documents)) if plain_folds else self.documents.families()
        self.seed = seed
        self.all_inputs = tuple(range(len(self.inputs)))
        self._views: dict[tuple[int, ...], list[View]] = {}
        has_kernel = any(
            isinstance(each, Gram) and isinstance(each.matrix, np.ndarray) for each in files
        )
        if self.is_multi and (has_kernel or method == "nearest"):
            raise UsageError("`--multi` learns from embeddings and corpora, with `--method svm`.")

    @property
    def corpus(self) -> Corpus | None:
        """The documents' texts and columns, if any input has them."""
        return corpus_in([self.own_rows, *self.inputs])

    def note_classes(self) -> None:
        classes = self.classes
        note(f"{counted(len(classes.labelled), 'labelled document')} in {len(classes):,} classes.")
        if changes := [f"{old!r} as {new!r}" for old, new in classes.respelled.items()]:
            more = f", and {len(changes) - 3:,} more" * (len(changes) > 3)
            note(f"Read {', '.join(changes[:3])}{more}.")

    @cached_property
    def classes(self) -> Classes:
        return Classes.of(self.documents.labels, self.name, self.multi, list(self.descriptions))

    @cached_property
    def lead(self) -> float:
        """How far meaning leads words."""
        sources = (each for each in self.inputs if not isinstance(each, Gram) and each.vectors)
        return next(map(lead_in, sources), 0)

    @cached_property
    def placed(self) -> np.ndarray:
        """False for the documents that have nothing in common with any other."""
        placed = np.logical_or.reduce([source.placed for source in self.inputs])
        for view in () if placed.all() else self.views(self.all_inputs):
            if isinstance(view, TermView):  # Stop words alone, such as "not at all", say something.
                placed |= view.counted.share_a_term()
        return placed

    def views(
        self, used: tuple[int, ...], sources: Sequence[Comparable] | None = None
    ) -> list[View]:
        """Of some of the inputs, or of new documents' files in their place."""
        if sources is None:
            if used not in self._views:
                self._views[used] = self.views(used, self.inputs)
            return self._views[used]
        if self.method == "nearest":
            return [positions_view(sources[index]) for index in used]
        return views_of(
            [sources[at] for at in used], [self.inputs[at] for at in used], self.measure
        )

    def random(self, *purpose: int) -> np.random.Generator:
        """A generator of its own for each purpose, so that no result depends on another's draws."""
        return np.random.default_rng([self.seed, *purpose])

    def lesson(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of some labelled rows that are placed, then any seeds; and their classes."""
        rows = rows[self.placed[rows]]
        members = self.classes.members[rows]
        if self.descriptions:
            rows, members = np.append(rows, self._seeds[0]), np.vstack([members, self._seeds[1]])
        return rows, members

    @cached_property
    def _seeds(self) -> tuple[np.ndarray, np.ndarray]:
        """The unlabelled rows that fit the descriptions best, which stand in for labelled ones."""
        corpus = corpus_in(self.inputs)
        if corpus is None or not corpus.text_columns or self.collection is None:
            raise UsageError(
                "`--codebook` needs a corpus of texts among the inputs, with the usual way to "
                "learn."
            )
        return seeds_from(self.descriptions, self.classes, corpus, self.collection)

    def prepare(self) -> None:
        """Check the labels, and do on all threads what every fold needs."""
        for used in [(index,) for index in self.all_inputs] if self.choose else [self.all_inputs]:
            self.views(used)
        if self.lesson(self.classes.labelled)[1].any(axis=0).sum() < 2:
            raise CcgError(
                f"{self.name} leaves fewer than two classes to learn from. "
                "Label more documents, with words that the vocabulary knows."
            )
        _ = self.lead

    def train(self, rows: np.ndarray) -> Trained:
        """Learn from these labelled rows. No other row is looked at."""
        if not self.choose or len(self.inputs) == 1:
            return self._train(rows, self.all_inputs)
        hits = np.zeros(len(self.inputs))
        codes = self.classes.codes[rows]
        for mask in validation_masks(codes, self.families[rows], 10, self.random(1))[:1]:
            for index in self.all_inputs:
                scores = self.scores(self._train(rows[~mask], (index,)), rows[mask])
                members = self.classes.members[rows[mask]]
                found = Calibration.of(scores, members, self.is_multi).probabilities(scores)
                surety = found[members].mean()  # Below 1: only settles ties.
                hits[index] = (found.argmax(axis=1) == codes[mask]).sum() + surety
        return self._train(rows, (int(hits.argmax()),))

    def _train(self, rows: np.ndarray, used: tuple[int, ...]) -> Trained:
        rows, members = self.lesson(rows)
        views = self.views(used)
        if self.method == "nearest":
            return Trained(Nearest.train(views, rows, members), used)
        if any(isinstance(view, KernelView) for view in views):
            if members.any(axis=0).sum() < 2:
                raise CcgError(f"A fold of {self.name} has one class to learn from. Label more.")
            masks = enough_held_out(members.argmax(axis=1), self.families[rows], self.random(2))
            return Trained(KernelMachine.train(views, rows, members, masks), used)
        return Trained(Linear.train(views, rows, members, self.lead), used)

    def scores(self, trained: Trained, rows: np.ndarray) -> np.ndarray:
        return trained.learner.scores(self.views(trained.used), rows)

    @cached_property
    def collection(self) -> Collection | None:
        """None if these inputs and settings can only learn from labelled rows."""
        if (
            self.method != "svm"
            or self.choose
            or not Collection.suits(views := self.views(self.all_inputs))
        ):
            return None
        n_classes = len(set(self.documents.labels))
        return Collection.of(
            views, np.flatnonzero(self.placed), n_classes, self.lead, self.random(4)
        )

    def completed(self, rows: np.ndarray) -> np.ndarray:
        """(documents, classes): scores, from these rows' labels and all rows' contents."""
        if self.collection is None:
            return self.scores(self.train(rows), np.arange(len(self.documents)))
        scores = np.zeros((len(self.documents), len(self.classes)), np.float32)
        scores[self.placed] = self.collection.scores(*self.lesson(rows), self.is_multi)
        return scores

    def held_out(
        self,
        rows: np.ndarray,
        scorer: Callable[[np.ndarray, np.ndarray], np.ndarray],
        masks: Any = None,
    ) -> HeldOut:
        """`scorer(training, tested)` for each mask of `rows`; by default, enough to calibrate."""
        rows = rows if masks is not None else rows[self.placed[rows]]
        if masks is None:
            codes = self.classes.codes[rows]
            masks = enough_held_out(codes, self.families[rows], self.random(2)) if len(rows) else []
        scores = []
        # A lone mask has all the threads to itself.
        for found in (in_stream if len(masks) > 1 else map)(
            lambda mask: scorer(rows[~mask], rows[mask]), masks
        ):
            scores.append(found)
            progress(len(scores) / (len(masks) + 1))
        return HeldOut(
            np.concatenate([rows[:0], *(rows[mask] for mask in masks)]),
            np.vstack([np.zeros((0, len(self.classes)), np.float32), *scores]),
            np.repeat(np.arange(len(masks)), list(map(len, scores))),
        )

    def calibration(self, held_out: HeldOut, among: Any = slice(None)) -> Calibration:
        members = self.classes.members[held_out.rows[among]]
        return Calibration.of(held_out.scores[among], members, self.is_multi)

    def validated(self, rows: np.ndarray) -> tuple[Trained, HeldOut]:
        """What `train` gives, and how such a learner does on rows that it has not seen."""
        self.prepare()
        held_out = self.held_out(
            rows, lambda training, tested: self.scores(self.train(training), tested)
        )
        return self.train(rows), held_out

    def held_out_of_completion(self, rows: np.ndarray) -> HeldOut:
        """A label colours its neighbours' guesses, so it is held out of all the learning."""
        self.prepare()
        _ = self.collection
        return self.held_out(rows, lambda training, tested: self.completed(training)[tested])
