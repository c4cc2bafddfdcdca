"""A classifier that needs nothing else, with what the unlabelled rows taught folded into it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ccgtool.counting.describing import FromArray, with_vectors_of
from ccgtool.counting.rereading import in_words_of
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.classifier import StoredClassifier
from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import save
from ccgtool.data.streams import Source
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError, UsageError
from ccgtool.keywords import public
from ccgtool.readers.memory import as_cells
from ccgtool.similarity.balance import lead_in
from ccgtool.tasks.classify.answers import Predictions, Scheme
from ccgtool.tasks.classify.calibration import Calibration, chosen_labels
from ccgtool.tasks.classify.evaluation import Evaluation
from ccgtool.tasks.classify.linear import Features, by_class, in_strips
from ccgtool.tasks.classify.prediction import judged
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.classify.supervised import Linear
from ccgtool.tasks.classify.terms import Counted
from ccgtool.tasks.classify.views import MeaningView, TermView, reads_texts, views_of

MOST_TAUGHT = 100_000  # Unlabelled rows that a classifier learns the guessed labels of.


class Classifier(StoredClassifier):
    """It can be shared between threads."""

    def __repr__(self) -> str:
        return f"<Classifier for {len(self.classes):,} classes>"

    def save(self, path: Source) -> None:
        save(self, path)

    @property
    def reads_texts(self) -> bool:
        return self.known_terms is not None and not self.vocabulary.size

    def label(self, texts: str | Sequence[str], vectors: Any = None) -> Predictions:
        """An `Answer` for each text. Give `vectors` if it learnt from vectors of your own."""
        cells = as_cells([texts] if isinstance(texts, str) else texts)
        corpus = Corpus.uncounted(
            {"text": cells}, ["text"], Documents.numbered(len(cells)), "the texts"
        )
        if vectors is not None:
            corpus = (given := FromArray(vectors))(corpus, Tokenizer.of(self.vocabulary))
            given.conclude(len(corpus))
        return replace(self.labelled(corpus), own_rows=None)

    @cached_property
    def _strips(self) -> np.ndarray:
        return in_strips(self.weights, len(self.known_terms.codes) if self.known_terms else 0)

    def labelled(self, corpus: Corpus) -> Predictions:
        """The documents of a corpus, which need not have been counted."""
        own_rows, rows = corpus, np.arange(len(corpus))
        if self.reads_texts and not corpus.text_columns:
            raise CcgError(f"{self.name} reads texts, and {corpus.name} has none. Give it texts.")
        corpus = replace(corpus, vocabulary=self.vocabulary) if self.reads_texts else corpus
        blocks: list[Any] = []
        familiarity = np.ones(len(corpus))
        placed = np.zeros(len(corpus), bool)
        if self.known_terms:
            counts = corpus if self.reads_texts else in_words_of(self.vocabulary, self.name, corpus)
            terms, familiarity = Counted.of(counts, self.reads_texts).features(
                self.known_terms, rows
            )
            blocks.append(terms)
            placed |= familiarity > 0
        if (
            vectors := with_vectors_of(self.origin, self.name, corpus).vectors
        ) and self.centre is not None:
            blocks.append(vectors.around(self.centre))
            placed |= vectors.filled
        scores = Features.of(blocks, self.strengths).scores(self._strips, len(self.classes))
        found = Calibration(bool(self.separator), *self.calibration).probabilities(
            scores, familiarity
        )
        found[~placed] = np.nan
        scheme = Scheme(self.classes, self.separator, self.mistakes)
        return Predictions(corpus.documents, scheme, found, None, own_rows)


@public()
def train(problem: Problem) -> Classifier:
    """A classifier of the corpus's terms and vectors, which `label` and `save` take."""
    return classifier_and_evaluation(problem)[0]


def require_savable(problem: Problem) -> Corpus:
    if problem.corpus is None:
        raise UsageError("`--save` learns from words. Add the corpus as an input.")
    if problem.method != "svm" or problem.choose or problem.measure.weighting == "raw":
        raise UsageError(
            "`--save` has one way to learn. Leave out `--method`, `--choose` and `--weighting`."
        )
    return problem.corpus


def classifier_and_evaluation(problem: Problem) -> tuple[Classifier, Evaluation]:
    """The classifier learns the true labels, and `fill`'s guesses for the other rows."""
    corpus = require_savable(problem)
    classes = problem.classes
    is_input = any(each is corpus for each in problem.inputs)
    views = (
        problem.views((problem.inputs.index(corpus),))
        if is_input
        else views_of([corpus], [corpus], problem.measure)
    )
    lead = lead_in(corpus)
    open_rows = np.flatnonzero(problem.placed & ~classes.members.any(axis=1))
    open_rows = np.sort(problem.random(9).permutation(open_rows)[:MOST_TAUGHT])
    problem.prepare()
    teacher = Calibration()
    if len(open_rows) and problem.is_multi:
        teacher = problem.calibration(problem.held_out_of_completion(classes.labelled))
    elif len(open_rows):
        _ = problem.collection

    def student(training: np.ndarray, tested: np.ndarray) -> Linear:
        rows = training[problem.placed[training]]
        members = classes.members[rows]
        if len(
            taught := open_rows[~np.isin(problem.families[open_rows], problem.families[tested])]
        ):
            found = teacher.probabilities(problem.completed(training)[taught])
            rows, members = (
                np.append(rows, taught),
                np.vstack([members, chosen_labels(found, problem.is_multi)]),
            )
        return Linear.train(views, rows, members, lead)

    held_out = problem.held_out(
        classes.labelled, lambda training, tested: student(training, tested).scores(views, tested)
    )
    calibration, scheme = judged(problem, held_out)
    linear = student(classes.labelled, open_rows[:0])
    learnt = dict(zip(map(type, views), linear.learnt, strict=True))
    vocabulary = corpus.vocabulary
    if reads_texts(corpus):
        vocabulary = Vocabulary(0, [], tokenizer=vocabulary.tokenizer, reading=vocabulary.reading)
    origin = corpus.vectors.origin if corpus.vectors else None
    known_terms = learnt.get(TermView)
    height = (len(known_terms.codes) if known_terms else 0) + 1 + (origin.width if origin else 0)
    classifier = Classifier(
        classes.names,
        classes.separator,
        vocabulary,
        known_terms,
        origin,
        learnt.get(MeaningView),
        linear.strengths,
        by_class(linear.weights)[:height, : len(classes)].astype(np.float16),
        list(calibration[1:]),
        scheme.mistakes,
    )
    problem.note_classes()
    return classifier, Evaluation.of(problem, held_out)
