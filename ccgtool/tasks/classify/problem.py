"""The inputs and settings of a classification, checked and ready to learn from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.gram import Gram
from ccgtool.data.matching import Comparable, corpus_in, in_same_order
from ccgtool.errors import CcgError
from ccgtool.inputs import CorpusLike, Given, listed, whole_of
from ccgtool.keywords import public
from ccgtool.reporting import counted, note
from ccgtool.similarity.features import Measure
from ccgtool.tasks.classify.calibration import Calibration
from ccgtool.tasks.classify.classes import Classes, validation_masks
from ccgtool.tasks.classify.nearest import Nearest, positions_view
from ccgtool.tasks.classify.supervised import Svm
from ccgtool.tasks.classify.unlabelled import Collection
from ccgtool.tasks.classify.views import View, placed_in_any


@dataclass(frozen=True, eq=False)
class Classifier:
    learner: Svm | Nearest
    used: list[int]  # Which inputs it reads.

    def probabilities(self, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        """(rows, classes). Each row's depend on that document alone."""
        return self.learner.probabilities([views[index] for index in self.used], rows)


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
        self.placed = placed_in_any(self.inputs)
        self.measure = Measure(similarity, of, weighting)
        self.method = method
        self.choose = choose
        self.seed = seed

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
        return Classes.of(self.documents.labels, self.name)

    @cached_property
    def views(self) -> list[View]:
        return self.views_of(self.inputs)

    def views_of(self, sources: Sequence[Comparable]) -> list[View]:
        if self.method == "nearest":
            return [positions_view(source) for source in sources]
        return [View.of(source, self.measure) for source in sources]

    def random(self, *purpose: int) -> np.random.Generator:
        """A generator of its own for each purpose, so that no result depends on another's draws."""
        return np.random.default_rng([self.seed, *purpose])

    def learnable(self, rows: np.ndarray) -> np.ndarray:
        """Those of some labelled rows that have a known word."""
        rows = rows[self.placed[rows]]
        if np.count_nonzero(self.classes.sizes(rows)) < 2:
            raise CcgError(
                f"{self.name} leaves fewer than two classes to learn from. "
                "Label more documents, with words that the vocabulary knows."
            )
        return rows

    def train(self, rows: np.ndarray) -> Classifier:
        """Learn from these labelled rows. No other row is looked at."""
        rows, everything = self.learnable(rows), list(range(len(self.inputs)))
        if not self.choose or len(everything) == 1:
            return self._train(rows, everything)
        hits = np.zeros(len(everything))
        for mask in validation_masks(self.classes.codes[rows], 10, self.random(1))[:1]:
            for index in everything:
                found = self._train(rows[~mask], [index]).probabilities(self.views, rows[mask])
                truth = self.classes.codes[rows[mask]]
                surety = found[np.arange(len(truth)), truth].mean()  # Below 1: only settles ties.
                hits[index] = (found.argmax(axis=1) == truth).sum() + surety
        return self._train(rows, [int(hits.argmax())])

    def _train(self, rows: np.ndarray, used: list[int]) -> Classifier:
        learner = Nearest if self.method == "nearest" else Svm
        views, codes = [self.views[index] for index in used], self.classes.codes[rows]
        return Classifier(
            learner.train(views, rows, codes, len(self.classes), self.random(2)), used
        )

    @cached_property
    def collection(self) -> Collection | None:
        """None if these inputs and settings can only learn from labelled rows."""
        if self.method != "svm" or self.choose or not Collection.suits(self.views):
            return None
        return Collection.of(self.views, np.flatnonzero(self.placed), self.random(4))

    def complete(self, rows: np.ndarray, calibrated: bool = True) -> np.ndarray:
        """(documents, classes): probabilities, from these rows' labels and all rows' contents.

        Calibrating takes most of the time, and never changes the order of the classes.
        """
        rows, count = self.learnable(rows), len(self.documents)
        if (collection := self.collection) is None:
            return self.train(rows).probabilities(self.views, np.arange(count))
        lesson = (rows, self.classes.codes[rows], len(self.classes))
        scale = collection.calibration(*lesson, self.random(2)) if calibrated else Calibration()
        found = np.zeros((count, len(self.classes)))
        found[self.placed] = scale.probabilities(collection.scores(*lesson))
        return found
