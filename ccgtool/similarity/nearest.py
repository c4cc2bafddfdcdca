"""Each query's nearest targets, in memory that does not grow with either side.

Between many dense features, a few hundred principal components and the length of the rest give
an upper bound on each dot product. Only the pairs whose bound could matter are then computed, so
the result is exact.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ccgtool.data.embedding import Embedding
from ccgtool.data.rows import offsets
from ccgtool.errors import UsageError
from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.clustering import learnt_codebook, nearest_centres
from ccgtool.similarity.features import BLOCK, Matrix, Space, Vectorized, blocks, squared_lengths
from ccgtool.similarity.ranking import Best, Exact, Leaders

HELD_BYTES = 350_000_000  # Of each side's features.
_HELD_ENTRIES = 10_000_000  # Of matches, or of a corpus's counts.
_QUERIES, _TARGETS = 256, 2048  # In a tile.
_FEWEST_SCREENED = 2000  # On each side. With fewer, making the bounds costs more than it saves.
_FEWEST_FEATURES = 512
_MOST_RANK, _FEATURES_A_RANK, _SAMPLE = 320, 5, 3000
_BOUNDS_AT_A_TIME = 14_000_000
_ROUNDING = 1e-4
LIST_SIZE, LISTS_SEARCHED = 400, 100  # For an approximate search.
# Candidates for each match wanted: to set the bar of an exact search, and as an approximate one.
_FOR_A_BAR, _FOR_AN_ANSWER = 2, 8

Parts = Iterable[tuple[int, Vectorized]]  # Each after the number of its first row.


def require_approximable(is_of_embeddings: bool, similarity: str) -> None:
    if not is_of_embeddings or similarity == "intersection":
        raise UsageError(
            "`--approximate` finds the `--top` matches of one embedding in itself or in another, "
            "by any `--similarity` but intersection."
        )


def held_runs(part: Vectorized, top: int = 1) -> list[slice]:
    """Runs of rows whose features, and whose `top` matches, can be held at once."""
    size = HELD_BYTES // (4 * part.theta.width) if isinstance(part, Embedding) else len(part)
    if not isinstance(part, Embedding):
        size = size * _HELD_ENTRIES // max(len(part.counts.data), _HELD_ENTRIES)
    size = max(min(size, _HELD_ENTRIES // top), 1)
    return [slice(start, min(start + size, len(part))) for start in range(0, len(part), size)]


@dataclass(frozen=True, eq=False)
class Held:
    """The features of some documents."""

    space: Space
    part: Vectorized

    @cached_property
    def features(self) -> Matrix:
        if not self.is_dense:
            return self.space.features(self.part)
        first = self.space.features(self.part, slice(1))
        features = np.empty((len(self.part), first.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            features[rows] = self.space.features(self.part, rows)

        in_parallel(fill, blocks(self.part))
        return features

    @property
    def is_dense(self) -> bool:
        return isinstance(self.part, Embedding) and not self.space.intersects

    @cached_property
    def basis(self) -> np.ndarray:
        sample = self.features[:: len(self.part) // _SAMPLE + 1]
        rank = min(max(sample.shape[1] // _FEATURES_A_RANK, 64), _MOST_RANK)
        axes = main_directions(sample, rank, np.random.default_rng(0))[0]
        return np.linalg.qr(axes)[0]  # A bound needs them to be orthogonal to the last digits.

    @cached_property
    def sketches(self) -> np.ndarray:
        return self.sketches_on(self.basis)

    def sketches_on(self, basis: np.ndarray) -> np.ndarray:
        """Short vectors whose dot products are at least those of the features."""

        def sketch(rows: slice) -> np.ndarray:
            kept = self.features[rows] @ basis
            rest = (1 + _ROUNDING) * squared_lengths(self.features[rows]) - squared_lengths(kept)
            return np.column_stack([kept, np.sqrt(rest.clip(min=0))])

        return np.vstack(in_parallel(sketch, blocks(self.part)))

    @cached_property
    def tiles(self) -> list[tuple[np.ndarray, Callable[[Matrix], np.ndarray]]]:
        """Runs of the placed rows, each with a function from queries to their scores."""
        runs = _split(np.flatnonzero(self.part.placed), _TARGETS)
        features = self.features
        return in_parallel(lambda rows: (rows, self.space.comparer(features[rows])), runs)

    @cached_property
    def lists(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """Centres, and the placed rows that are nearest to each."""
        rows = np.flatnonzero(self.part.placed)
        points = self.sketches[rows, :-1]
        count = len(rows) // LIST_SIZE + 1
        random = np.random.default_rng(0)
        centres = learnt_codebook(points[:: LIST_SIZE // 80], count, random, on_sphere=True)[0]
        own = nearest_centres(points, centres)
        ends = offsets(np.bincount(own, minlength=len(centres)))[1:-1]
        return centres, np.split(rows[np.argsort(own, kind="stable")], ends)


def _split(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def nearest(
    space: Space,
    queries: Parts,
    targets: Parts,
    top: int,
    *,
    floor: float,
    skips_own: bool = False,
    approximate: bool = False,
) -> Iterator[tuple[int, Vectorized, Best]]:
    """Runs of queries, each after its first row and with its scores above `floor`.

    `targets` is gone through for each run. An `approximate` search holds each part whole.
    """
    held: dict[Any, Held] = {}  # The last targets, which are often the only ones.

    def runs(side: Parts, top: int) -> Iterator[tuple[int, Vectorized, slice]]:
        for start, part in side:
            for run in [slice(0, len(part))] if approximate else held_runs(part, top):
                yield start + run.start, part, run

    for first, part, run in runs(queries, top):
        asking = held.get((id(part), run.start, run.stop)) or Held(space.of_queries, part.take(run))
        floors = np.where(asking.part.placed, floor, np.inf)
        leaders = Leaders.above(floors, top, first + np.arange(len(floors)) if skips_own else None)
        for start, whole, own in runs(targets, 1):
            key = id(whole), own.start, own.stop
            is_same = whole is part and own == run
            among = asking if is_same else held.get(key) or Held(space, whole.take(own))
            held, _alive = {key: among}, whole  # Or another part could get its id.
            _match(leaders, asking, among, start, approximate)
        yield first, asking.part, leaders.best()


def _match(leaders: Leaders, queries: Held, targets: Held, start: int, approximate: bool) -> None:
    rows = np.flatnonzero(queries.part.placed)
    features = queries.features
    is_many = min(len(rows), int(targets.part.placed.sum())) >= _FEWEST_SCREENED
    if is_many and targets.is_dense and (approximate or features.shape[1] >= _FEWEST_FEATURES):
        sketches = targets.sketches if queries is targets else queries.sketches_on(targets.basis)
        screen = _Screen(
            leaders, sketches, targets, start, Exact(features, targets.features, features.shape[1])
        )
        return screen.in_nearest_lists(rows) if approximate else screen.in_all(rows)
    tiles = targets.tiles

    def compare(some: np.ndarray) -> None:
        own = features[some]
        for columns, scores_of in tiles:
            leaders.add(scores_of(own), some, columns, start)

    in_parallel(compare, _split(rows, _QUERIES if targets.is_dense else BLOCK))


@dataclass(frozen=True, eq=False)
class _Screen:
    leaders: Leaders
    sketches: np.ndarray  # Of the queries.
    targets: Held
    start: int
    exact: Exact

    def _shortlist(self, rows: np.ndarray, times: int) -> Leaders:
        """For candidates, which are judged by their sketches alone."""
        own = self.leaders.own[rows] - self.start
        return Leaders.above(np.full(len(rows), -np.inf), times * self.leaders.size + 4, own)

    def in_all(self, rows: np.ndarray) -> None:
        columns = np.flatnonzero(self.targets.part.placed)
        theirs = self.targets.sketches[columns]

        def screen(some: np.ndarray) -> None:
            bounds = self.sketches[some] @ theirs.T
            # The likeliest few show how high a bound must be, before any other is followed up.
            likeliest = self._shortlist(some, _FOR_A_BAR)
            likeliest.add(bounds, np.arange(len(some)), columns)
            reached = np.sort(self.exact.scores(some, likeliest.columns))[:, -self.leaders.size]
            floors = np.nextafter(reached, np.float32(-np.inf))
            self.leaders.add(bounds, some, columns, self.start, self.exact, floors)

        in_parallel(screen, _split(rows, min(_QUERIES, _BOUNDS_AT_A_TIME // len(columns) + 1)))

    def in_nearest_lists(self, rows: np.ndarray) -> None:
        centres, lists = self.targets.lists
        theirs = [self.targets.sketches[columns, :-1] for columns in lists]
        count = min(LISTS_SEARCHED, len(lists))

        def search(some: np.ndarray) -> None:
            own = self.sketches[some, :-1]
            nearness = own @ centres.T
            is_near = nearness >= np.partition(nearness, -count, axis=1)[:, -count, None]
            likeliest = self._shortlist(some, _FOR_AN_ANSWER)
            for at in np.argsort(-nearness.mean(axis=0)):
                if len(asking := np.flatnonzero(is_near[:, at])):
                    likeliest.add(own[asking] @ theirs[at].T, asking, lists[at])
            scores = self.exact.scores(some, likeliest.columns)
            self.leaders.merge(
                some, np.where(likeliest.columns < 0, -1, likeliest.columns + self.start), scores
            )

        # Queries that lie together search the same lists.
        order = np.argsort(nearest_centres(self.sketches[:, :-1], centres)[rows], kind="stable")
        in_parallel(search, _split(rows[order], 2 * BLOCK))
