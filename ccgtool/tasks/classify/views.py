"""What a classifier sees of its inputs: terms, a few hundred numbers of a grid, and meaning.

A view holds features that depend on each document alone. Its `learnt` adds what comes from the
training rows, without their labels, and `block` applies that to any rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ccgtool.data.classifier import KnownTerms
from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.gram import Gram, mean_diagonal
from ccgtool.data.matching import Comparable, match_documents
from ccgtool.data.rows import Rows, in_range
from ccgtool.data.torus import enclosing_cells
from ccgtool.data.vectors import Vectors
from ccgtool.errors import CcgError
from ccgtool.grid.coarsening import smallest_form
from ccgtool.machine import in_parallel, require_memory
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.features import (
    Measure,
    Space,
    blocks,
    comparable,
    raw_features,
    squared_lengths,
)
from ccgtool.tasks.classify.linear import Block
from ccgtool.tasks.classify.terms import Counted

RANK = 384  # Directions kept of a grid's features,
RANK_BESIDE_WORDS = 128  # or beside words, which have the detail.
_SAMPLE = 4000  # Documents that those directions are found from.


@dataclass(frozen=True, eq=False)
class TermView:
    counted: Counted

    def learnt(self, rows: np.ndarray, n_classes: int) -> KnownTerms:
        return self.counted.known_terms(rows, n_classes)

    def block(self, known_terms: KnownTerms, rows: np.ndarray) -> Block:
        return self.counted.features(known_terms, rows)[0]


@dataclass(frozen=True, eq=False)
class PlainView:
    """The paper's bag of raw counts, or the rows of a kernel that was cut to its top values."""

    raw: Rows

    def learnt(self, rows: np.ndarray, n_classes: int) -> float:
        own = self.raw.take(rows)
        return _typical_scale(own.sum_entries(own.data.astype(float) ** 2))

    def block(self, scale: float, rows: np.ndarray) -> Block:
        own = self.raw.take(rows)
        return own.with_data(own.data * scale)


@dataclass(frozen=True, eq=False)
class MeaningView:
    vectors: Vectors

    def learnt(self, rows: np.ndarray, n_classes: int) -> np.ndarray:
        return self.vectors.take(rows).centre

    def block(self, centre: np.ndarray, rows: np.ndarray) -> Block:
        return self.vectors.take(rows).around(centre)


class _Shortening(NamedTuple):
    space: Space
    mean: np.ndarray
    basis: np.ndarray  # (features, rank), scaled so that a typical document has length 1


@dataclass(frozen=True, eq=False)
class GridView:
    raw: np.ndarray
    measure: Measure
    rank: int

    @classmethod
    def of(cls, embedding: Embedding, measure: Measure, rank: int) -> GridView:
        # Both forms of a window give the same features, once each cell has its share.
        small = smallest_form(embedding) if measure.of == "cells" else embedding
        share = small.torus.size / embedding.torus.size
        share **= 0.5 if measure.similarity in ("hellinger", "centred") else 1
        cells = _sampled_cells(embedding, measure)
        if small is not embedding:
            blocks_of = enclosing_cells(embedding.torus, small.torus)
            grids, places = np.divmod(cells, embedding.torus.size)
            cells = grids * small.torus.size + blocks_of[places]
        intersects = measure.similarity == "intersection"
        width = len(cells) * (2 if intersects else 1)
        job = f"Classifying the {len(embedding):,} documents of {embedding.name}"
        require_memory(len(embedding) * (4 * width + 20 * rank), job, "Learn from fewer of them.")
        features = np.empty((len(embedding), width), np.float32)

        def fill(rows: slice) -> None:
            usage = raw_features(small, measure, rows, cells)
            usage *= share
            features[rows] = intersection_features(usage) if intersects else usage

        in_parallel(fill, blocks(embedding))
        # The features of an intersection take plain dot products.
        return cls(features, Measure("linear") if intersects else measure, rank)

    def learnt(self, rows: np.ndarray, n_classes: int) -> _Shortening:
        random = np.random.default_rng(0)
        sample = self.raw[np.sort(random.permutation(rows)[:_SAMPLE])]
        space = Space.of(sample, self.measure)
        sample = space.finish(sample)
        mean = sample.mean(axis=0)
        sample -= mean
        basis = main_directions(sample, self.rank, random, passes=0)[0]
        scale = _typical_scale(squared_lengths(sample @ basis))
        return _Shortening(space, mean, basis * np.float32(scale))

    def block(self, learnt: _Shortening, rows: np.ndarray) -> Block:
        def shortened(some: np.ndarray) -> np.ndarray:
            return (learnt.space.finish(self.raw[some]) - learnt.mean) @ learnt.basis

        return np.vstack(in_parallel(shortened, np.array_split(rows, len(rows) // 1024 + 1)))


@dataclass(frozen=True, eq=False)
class KernelView:
    """Its block is the kernel with the training rows."""

    matrix: np.ndarray

    def learnt(self, rows: np.ndarray, n_classes: int) -> tuple[np.ndarray, float]:
        return rows, 1 / mean_diagonal(self.matrix.diagonal()[rows])

    def block(self, learnt: tuple[np.ndarray, float], rows: np.ndarray) -> Block:
        columns, scale = learnt
        return self.matrix[np.ix_(rows, columns)] * np.float32(scale)


View = Any  # One of the above.


def _typical_scale(squares: np.ndarray) -> float:
    """A mean would not do for typical: in raw counts, one huge document can outweigh the rest."""
    return float(np.median(squares[squares > 0]) ** -0.5) if squares.any() else 1.0


def views_of(
    sources: Sequence[Comparable], like: Sequence[Comparable], measure: Measure
) -> list[View]:
    """The views of some inputs, which are read as the training inputs `like` them are."""
    has_words = any(isinstance(each, Corpus) and each.counts.width for each in like)
    views: list[View] = []
    origins = set()
    for source, trained in zip(sources, like, strict=True):
        if isinstance(source, Gram):
            matrix = source.matrix
            views.append(PlainView(matrix) if isinstance(matrix, Rows) else KernelView(matrix))
            continue
        assert not isinstance(trained, Gram)
        if isinstance(source, Embedding):
            views.append(GridView.of(source, measure, RANK_BESIDE_WORDS if has_words else RANK))
        elif measure.weighting == "raw":
            views.append(PlainView(in_range(source.counts)))
        elif source.counts.width:
            views.append(TermView(Counted.of(source, reads_texts(trained))))
        # A corpus and its embedding hold the same vectors.
        if trained.vectors and (key := trained.vectors.values[:8].tobytes()) not in origins:
            origins.add(key)
            trained.vectors.origin.require(
                source.vectors.origin if source.vectors else None, source.name, trained.name
            )
            views.append(MeaningView(source.vectors))  # type: ignore[arg-type]
    return views


def reads_texts(source: Comparable) -> bool:
    return isinstance(source, Corpus) and bool(source.text_columns)


def in_columns_of(new: Comparable, source: Comparable) -> Comparable:
    """New documents in the terms of a training input, or a refusal."""
    if reads_texts(source) and isinstance(new, Corpus) and not new.text_columns:
        raise CcgError(f"{source.name} holds texts, and {new.name} only counts. Give its texts.")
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


def _sampled_cells(embedding: Embedding, measure: Measure) -> np.ndarray:
    """The columns of Λ worth keeping: it is so smooth that two a window, each way, say it all."""
    columns = np.arange(embedding.theta.width).reshape(-1, *embedding.torus.grid)
    if measure.of == "windows":
        return columns.ravel()
    return columns[:, *(slice(None, None, step) for step in half_window(embedding))].ravel()


def intersection_features(usage: np.ndarray) -> np.ndarray:
    """Vectors whose dot product estimates Σ min(a, b), with one random frequency for each cell.

    min(a, b) = √(ab) exp(-|log a - log b| / 2), and the last factor is the mean of
    cos(ω (log a - log b)) over ω from a Cauchy distribution of scale 1/2.
    """
    frequencies = np.asarray(np.random.default_rng(0).standard_cauchy(usage.shape[1]) / 2, "f")
    angles, roots = frequencies * np.log(np.maximum(usage, 1e-30)), np.sqrt(usage)
    return np.hstack([roots * np.cos(angles), roots * np.sin(angles)])


def half_window(embedding: Embedding) -> tuple[int, ...]:
    """The steps, along each axis, within which Λ changes little."""
    return tuple(max(1, side // 2) for side in embedding.torus.window)
