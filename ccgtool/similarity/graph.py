"""Each document's nearest others, found in linear time, and averaging over them."""

from collections.abc import Sequence

import numpy as np

from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.features import BLOCK, Matrix, products
from ccgtool.similarity.ranking import Best

NEIGHBOURS = 10
_GROUP = 2048  # Documents are only compared within groups of at most this many,
_GROUPINGS = 3  # formed in this many ways.


def neighbour_graph(
    features: Sequence[Matrix],
    weights: Sequence[float],
    layout: np.ndarray,
    random: np.random.Generator,
) -> Matrix:
    """(documents, documents), sparse: a step of a random walk among nearest neighbours.

    Nearness is the weighted sum of the `features`' dot products. Documents that lie together in
    the dense `layout` are compared; in a small collection, all are.
    """
    from scipy.sparse import csr_array, diags_array

    count = len(layout)
    groups = [np.arange(count)]
    if count > _GROUP * _GROUPINGS:
        groups = [part for _ in range(_GROUPINGS) for part in _halves(groups[0], layout, random)]

    def nearest(piece: tuple[np.ndarray, int]) -> Best:
        group, start = piece
        rows = group[start : start + BLOCK]
        pairs = zip(features, weights, strict=True)
        scores = np.asarray(
            sum(weight * products(each[rows], each[group]) for each, weight in pairs)
        )
        np.fill_diagonal(scores[:, start:], 0)
        best = Best.of(scores, NEIGHBOURS, 0, floors=0)
        return Best(rows[best.rows], group[best.columns], best.scores)

    pieces = [(group, start) for group in groups for start in range(0, len(group), BLOCK)]
    found = Best(*map(np.concatenate, zip(*in_parallel(nearest, pieces), strict=True)))
    distinct = np.unique(found.rows * count + found.columns, return_index=True)[1]
    best = Best.merge([found.take(distinct)], NEIGHBOURS)
    links = csr_array((best.scores, (best.rows, best.columns)), shape=(count, count))
    links = links + links.T
    links += diags_array((links.sum(axis=1) == 0).astype(np.float32))  # The lonely stay put.
    return (diags_array(1 / links.sum(axis=1)) @ links).tocsr()


def _halves(rows: np.ndarray, layout: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Cut in two along a direction in which the rows vary much, until the parts are small."""
    if len(rows) <= _GROUP:
        return [rows]
    centred = layout[rows] - layout[rows].mean(axis=0)
    along = centred @ main_directions(centred, 1, random)[0].sum(axis=1)
    halves = np.array_split(rows[np.argsort(along, kind="stable")], 2)
    return [part for half in halves for part in _halves(half, layout, random)]


def smoothed(graph: Matrix, values: np.ndarray, share: float, steps: int) -> np.ndarray:
    """Rows that take `share` from their neighbours' smoothed rows, and the rest from their own."""
    result, own = values, (1 - share) * values
    for _ in range(steps):
        result = own + share * (graph @ result)
    return result
