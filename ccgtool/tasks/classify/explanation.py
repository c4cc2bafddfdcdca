"""The words and grid regions that set each class apart, and those of them that a document has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ccgtool.data.documents import Selection
from ccgtool.data.embedding import Embedding
from ccgtool.data.matching import Comparable, corpus_in
from ccgtool.data.model import Model
from ccgtool.data.rows import Rows
from ccgtool.data.sheets import Sheet, Tabular
from ccgtool.data.vocabulary import Vocabulary, telling_words
from ccgtool.errors import CcgError, UsageError
from ccgtool.inputs import ModelLike, corpus_of, model_of
from ccgtool.similarity.features import Measure, Space
from ccgtool.tasks.classify.classes import NO_CLASS
from ccgtool.tasks.classify.problem import Problem
from ccgtool.tasks.topics.bundling import with_bundles
from ccgtool.tasks.topics.editing import Names
from ccgtool.tasks.topics.outline import Outline
from ccgtool.tasks.topics.regions import Regions

_WORDS_A_DOCUMENT, _REGIONS = 5, 2
_TFIDF = Measure()


@dataclass(frozen=True, eq=False)
class Contrast:
    """How much each class uses each feature, beside how much the other classes do."""

    usage: np.ndarray  # (classes, features): each row sums to 1
    others: np.ndarray
    masses: np.ndarray  # (classes,): what the rows summed to at first

    @classmethod
    def of(cls, totals: np.ndarray) -> Contrast:
        masses = np.maximum(totals.sum(axis=1), 1e-30)
        usage = totals / masses[:, None]
        return cls(usage, (usage.sum(axis=0) - usage).clip(0) / (len(usage) - 1), masses)

    def evidence(
        self, code: int, amounts: np.ndarray, features: Selection = slice(None), own: bool = False
    ) -> np.ndarray:
        """How much these amounts of some features speak for a class.

        Amounts that are the class's `own` are first taken out of it, or every rare word would.
        """
        usage = (self.usage[code, features] - own * amounts / self.masses[code]).clip(0)
        floor = 0.2 / self.usage.shape[1]  # So that a feature seen once is not infinitely telling.
        return amounts * np.log((usage + floor) / (self.others[code, features] + floor))

    def typical(self, code: int) -> np.ndarray:
        """Each feature's part in the class's divergence from the others."""
        return self.evidence(code, self.usage[code])


@dataclass(frozen=True, eq=False)
class Explainer(Tabular):
    """It describes the evidence, whichever learner weighed it. `sheet()` has each class's."""

    classes: list[str]
    vocabulary: Vocabulary
    words: Contrast
    space: Space
    regions: Regions | None
    region_use: Contrast | None
    identity: str | None  # Of the grid that the regions are on.

    @classmethod
    def of(
        cls, problem: Problem, model: ModelLike | None = None, members: np.ndarray | None = None
    ) -> Explainer:
        """From the labels, or else `members`. Words take a corpus or a model; regions, a model."""
        inputs = [*problem.inputs, problem.own_rows]
        model = None if model is None else model_of(model)
        members = (problem.classes.members if members is None else members).astype(np.float32)
        regions = region_use = embedding = None
        if model is not None:
            if (embedding := _embedding_on(model.identity, inputs)) is None:
                raise CcgError(
                    f"No input is an embedding on the grid of {model.name}. "
                    "Give the model that made the embedding."
                )
            theta = embedding.theta_of(0)
            regions = _regions(model, problem)
            region_use = Contrast.of(members.T @ regions.usage(theta)) if regions else None
        if (corpus := corpus_in(inputs)) is not None:
            vocabulary, space = corpus.vocabulary, Space.around([corpus], _TFIDF)
            totals = (space.features(corpus).T @ members).T
        elif model is not None:
            vocabulary, space = model.vocabulary, Space(_TFIDF, idf=model.idf)
            cells = model.torus.spread((theta.csr().T @ members).T)
            totals = (model.grids[0].pi_above_background().csr() @ cells.T).T * model.idf
        else:
            raise UsageError(
                "`--explain` needs words. Add the corpus as an input, or `--model FILE`."
            )
        identity = embedding.identity if embedding is not None else None
        return cls(
            problem.classes.names,
            vocabulary,
            Contrast.of(totals),
            space,
            regions,
            region_use,
            identity,
        )

    def typical(self, code: int) -> tuple[list[str], list[str]]:
        """A class's words and regions."""
        words = telling_words(self.words.typical(code), self.vocabulary.names)
        return words, self._named(self.region_use.typical(code)) if self.region_use else []

    def sheet(self) -> Sheet:
        rows = [[name, *_joined(*self.typical(code))] for code, name in enumerate(self.classes)]
        return Sheet(["label", "words", "regions"], rows)

    def behind(
        self, inputs: Sequence[Comparable | None], codes: np.ndarray, seen: bool = False
    ) -> Iterator[tuple[str, str]]:
        """For each document, its words and regions that speak most for its class.

        The documents were `seen` if they are those that the explainer was made from.
        """
        corpus, embedding = corpus_in(inputs), _embedding_on(self.identity, inputs)
        tfidf = usage = None
        if corpus is not None:
            tfidf = Rows.of(self.space.features(corpus.matched_to(self.vocabulary)))
        if self.regions is not None and embedding is not None:
            usage = self.regions.usage(embedding.theta_of(0))
        for row, code in enumerate(codes.tolist()):
            words, regions = [], []
            if code != NO_CLASS and tfidf is not None:
                columns, amounts = tfidf.row(row)
                best = _top(self.words.evidence(code, amounts, columns, seen), _WORDS_A_DOCUMENT)
                words = [self.vocabulary.names[column] for column in columns[best]]
            if code != NO_CLASS and usage is not None and self.region_use is not None:
                regions = self._named(self.region_use.evidence(code, usage[row], own=seen))
            yield _joined(words, regions)

    def _named(self, evidence: np.ndarray) -> list[str]:
        assert self.regions is not None
        return [self.regions.names[region] for region in _top(evidence, _REGIONS)]


def _top(evidence: np.ndarray, count: int) -> np.ndarray:
    best = np.argsort(-evidence, kind="stable")[:count]
    return best[evidence[best] > 0]


def _regions(model: Model, problem: Problem) -> Regions | None:
    """The model's topics. One of format version 1 needs a corpus to have any."""
    if model.bundles is None and problem.corpus is not None:
        model = with_bundles(model, corpus_of(problem.corpus, model))
    return (
        None if model.bundles is None else Regions(Outline(model, None, (), Names()), np.zeros(0))
    )


def _joined(words: list[str], regions: list[str]) -> tuple[str, str]:
    return ", ".join(words), "; ".join(regions)


def _embedding_on(identity: str | None, inputs: Sequence[Comparable | None]) -> Embedding | None:
    embeddings = (source for source in inputs if isinstance(source, Embedding))
    return next((source for source in embeddings if source.identity == identity), None)
