"""Each document's nearest others, found in linear time, and averaging over them."""

from collections.abc import Sequence

import numpy as np

from ccgtool.data.rows import Rows, offsets
from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import Sparse, main_directions
from ccgtool.similarity.features import BLOCK
from ccgtool.similarity.ranking import Best, Leaders
from ccgtool.similarity.sparse import SparseProducts

NEIGHBOURS = 10
_GROUP = 2048  # Documents are only compared within groups of at most this many,
_GROUPINGS = 3  # formed in this many ways.


def neighbour_graph(
    features: Sequence[tuple[Rows | np.ndarray, float]],
    layout: np.ndarray,
    random: np.random.Generator,
) -> Sparse:
    """(documents, documents): a step of a random walk among nearest neighbours.

    Nearness is the sum of the `features`' dot products, each times its weight. Documents that lie
    together in the dense `layout` are compared; in a small collection, all are.
    """
    count = len(layout)
    groups = [np.arange(count)]
    if count > _GROUP * _GROUPINGS:
        groups = [part for _ in range(_GROUPINGS) for part in _halves(groups[0], layout, random)]
    dense = np.hstack(
        [
            each * np.float32(weight**0.5)
            for each, weight in features
            if isinstance(each, np.ndarray)
        ]
    )
    sparse = [(each, weight) for each, weight in features if isinstance(each, Rows)]

    def nearest(group: np.ndarray) -> Best:
        points = dense[group]
        sides = [(own := each.take(group), SparseProducts(own), weight) for each, weight in sparse]
        each = np.arange(len(group))
        leaders = Leaders.above(np.zeros(len(group)), NEIGHBOURS, own=each)

        def compare(start: int) -> None:
            run = slice(start, start + BLOCK)
            scores = points[run] @ points.T
            for own, times, weight in sides:
                scores += np.float32(weight) * times(own.take(run))
            leaders.add(scores, each[run], each)

        in_parallel(compare, range(0, len(group), BLOCK))
        best = leaders.best()
        return Best(group[best.rows], group[best.columns], best.scores)

    parts = in_parallel(nearest, groups) if len(groups) > 1 else [nearest(groups[0])]
    best = _leading(Best(*map(np.concatenate, zip(*parts, strict=True))), count)
    # A faint link to itself keeps a lonely document where it is.
    each = np.arange(count)
    pairs = np.concatenate(
        [best.rows * count + best.columns, best.columns * count + best.rows, each * count + each]
    )
    pairs, slots = np.unique(pairs, return_inverse=True)
    strengths = np.bincount(slots, np.concatenate([best.scores, best.scores, np.full(count, 1e-9)]))
    starts = offsets(np.bincount(pairs // count))
    links = Rows(starts, (pairs % count).astype(np.int32), strengths.astype(np.float32), count)
    return Sparse(links.scaled(1 / links.row_sums()))


def _leading(found: Best, count: int) -> Best:
    """Each row's best, where several groups have found some."""
    order = np.unique(found.rows * count + found.columns, return_index=True)[1]
    order = order[np.lexsort((-found.scores[order], found.rows[order]))]
    ranks = np.arange(len(order)) - np.searchsorted(found.rows[order], found.rows[order])
    return Best(*(each[order[ranks < NEIGHBOURS]] for each in found))


def _halves(rows: np.ndarray, layout: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Cut in two along a direction in which the rows vary much, until the parts are small."""
    if len(rows) <= _GROUP:
        return [rows]
    centred = layout[rows] - layout[rows].mean(axis=0)
    along = centred @ main_directions(centred, 1, random)[0].sum(axis=1)
    halves = np.array_split(rows[np.argsort(along, kind="stable")], 2)
    return [part for half in halves for part in _halves(half, layout, random)]


def smoothed(graph: Sparse, values: np.ndarray, share: float, steps: int) -> np.ndarray:
    """Rows that take `share` from their neighbours' smoothed rows, and the rest from their own."""
    result, own = values, (1 - share) * values
    for _ in range(steps):
        result = own + share * (graph @ result)
    return result
