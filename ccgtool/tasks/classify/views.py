"""What a classifier sees of each input file: a few hundred numbers a document, or its words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram, mean_diagonal
from ccgtool.data.matching import Comparable, match_documents
from ccgtool.data.rows import Rows
from ccgtool.errors import CcgError
from ccgtool.machine import in_parallel, require_memory
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.features import (
    Matrix,
    Measure,
    Space,
    blocks,
    comparable,
    half_window,
    raw_features,
    unit_rows,
)

RANK = (
    384  # Directions kept of a grid's features; half as many beside words, which have the detail.
)
_SAMPLE = 4000  # Documents that those directions are found from.


@dataclass(frozen=True, eq=False)
class View:
    """One input's features, each row of which depends on its document alone."""

    source: Comparable
    raw: Matrix
    measure: Measure = field(default_factory=Measure)

    @classmethod
    def of(cls, source: Comparable, measure: Measure) -> View:
        if isinstance(source, Corpus):
            return cls(source, raw_features(source, measure), measure)
        if isinstance(source, Embedding):
            return cls(source, _grid_features(source, measure), measure)
        matrix = source.matrix
        # A kernel cut to its top values is no longer a valid one, but its rows are good features.
        return cls(source, unit_rows(matrix.csr()) if isinstance(matrix, Rows) else matrix, measure)

    @property
    def is_kernel(self) -> bool:
        return isinstance(self.source, Gram) and isinstance(self.raw, np.ndarray)

    def encoder(self, rows: np.ndarray, rank: int, random: np.random.Generator) -> Encoder:
        """Learn from these rows alone, and without their labels, how to scale and shorten."""
        if self.is_kernel:
            scale = 1 / mean_diagonal(self.raw.diagonal()[rows])
            return Encoder(Space(self.measure, scale=scale), columns=rows)
        if isinstance(self.source, Gram):
            return Encoder(Space(self.measure))
        if isinstance(self.source, Corpus):
            return Encoder(Space.of(self.raw[rows], self.measure))
        sample = self.raw[np.sort(random.permutation(rows)[:_SAMPLE])]
        intersects = self.measure.similarity == "intersection"  # Its features take dot products.
        space = Space.of(sample, Measure("linear") if intersects else self.measure)
        sample = space.finish(sample)
        mean = sample.mean(axis=0)
        is_long = min(sample.shape) > rank
        return Encoder(
            space, mean, main_directions(sample - mean, rank, random)[0] if is_long else None
        )


@dataclass(frozen=True, eq=False)
class Encoder:
    """From a view's rows to the vectors a learner takes, or to a kernel with the training rows."""

    space: Space
    mean: np.ndarray | None = None
    basis: np.ndarray | None = None  # (features, rank)
    columns: np.ndarray | None = None

    def __call__(self, view: View, rows: np.ndarray) -> Matrix:
        if self.columns is not None:
            return self.space.finish(view.raw[np.ix_(rows, self.columns)])
        if self.mean is None:
            return self.space.finish(view.raw[rows])

        def shortened(some: np.ndarray) -> np.ndarray:
            centred = self.space.finish(view.raw[some]) - self.mean
            return centred if self.basis is None else centred @ self.basis

        return np.vstack(in_parallel(shortened, np.array_split(rows, len(rows) // 1024 + 1)))


def has_words(views: Sequence[View]) -> bool:
    return any(isinstance(view.source, Corpus) for view in views)


def encoders_of(
    views: Sequence[View], rows: np.ndarray, random: np.random.Generator
) -> list[Encoder]:
    rank = RANK // 2 if has_words(views) else RANK
    return [view.encoder(rows, rank, random) for view in views]


def encoded(encoders: Sequence[Encoder], views: Sequence[View], rows: np.ndarray) -> list[Matrix]:
    return [encode(view, rows) for encode, view in zip(encoders, views, strict=True)]


def in_columns_of(new: Comparable, source: Comparable) -> Comparable:
    """New documents in the terms of a training input, or a refusal."""
    if not isinstance(source, Gram) and not isinstance(new, Gram):
        return comparable(new, source)
    if not (
        isinstance(source, Gram)
        and isinstance(new, Gram)
        and isinstance(source.matrix, Rows) == isinstance(new.matrix, Rows)
    ):
        raise CcgError(
            f"{new.name} is not the kind of file that {source.name} is. "
            "Give `--predict` the same kinds of file as the inputs, in the same order."
        )
    if new.against is None and new.documents != source.documents:
        raise CcgError(
            f"{new.name} does not compare its documents with those of {source.name}. "
            "Make it with `ccg kernel NEW --against OLD`."
        )
    name = f"the `--against` side of {new.name}"
    columns = match_documents(source.documents, new.columns, source.name, name)
    matrix = new.matrix
    ordered = Rows.of(matrix.csr()[:, columns]) if isinstance(matrix, Rows) else matrix[:, columns]
    return replace(new, matrix=ordered, against=source.documents)


def placed_in_any(sources: Sequence[Comparable]) -> np.ndarray:
    return np.logical_or.reduce([source.placed for source in sources])


def sampled_cells(embedding: Embedding, measure: Measure) -> np.ndarray:
    """The columns of Λ worth keeping: it is so smooth that two a window, each way, say it all."""
    columns = np.arange(embedding.theta.width).reshape(-1, *embedding.torus.grid)
    if measure.of == "windows":
        return columns.ravel()
    return columns[:, *(slice(None, None, step) for step in half_window(embedding))].ravel()


def _grid_features(embedding: Embedding, measure: Measure) -> np.ndarray:
    cells, intersects = sampled_cells(embedding, measure), measure.similarity == "intersection"
    width = len(cells) * (2 if intersects else 1)
    job = f"Classifying the {len(embedding):,} documents of {embedding.name}"
    require_memory(len(embedding) * (4 * width + 40 * RANK), job, "Learn from fewer of them.")
    features = np.empty((len(embedding), width), np.float32)

    def fill(rows: slice) -> None:
        usage = raw_features(embedding, measure, rows, cells)
        features[rows] = intersection_features(usage) if intersects else usage

    in_parallel(fill, blocks(embedding))
    return features


def intersection_features(usage: np.ndarray) -> np.ndarray:
    """Vectors whose dot product estimates Σ min(a, b), with one random frequency for each cell.

    min(a, b) = √(ab) exp(-|log a - log b| / 2), and the last factor is the mean of
    cos(ω (log a - log b)) over ω from a Cauchy distribution of scale 1/2.
    """
    frequencies = np.asarray(np.random.default_rng(0).standard_cauchy(usage.shape[1]) / 2, "f")
    angles, roots = frequencies * np.log(np.maximum(usage, 1e-30)), np.sqrt(usage)
    return np.hstack([roots * np.cos(angles), roots * np.sin(angles)])
