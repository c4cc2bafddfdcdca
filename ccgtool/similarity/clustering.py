"""k-means. scikit-learn's takes longer to import than these take to run."""

from typing import Any

import numpy as np

from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import Sparse

_SCORES_AT_A_TIME = 2_000_000
_MOST_SPREAD_OUT = 1024  # Choosing more starts than this with care would take longer than the rest.


def nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    half_lengths = np.einsum("ij,ij->i", centres, centres) / 2

    def nearest(start: int) -> np.ndarray:
        closeness = points[start : start + step] @ centres.T
        closeness -= half_lengths
        return closeness.argmax(axis=1)

    step = _SCORES_AT_A_TIME // len(centres) + 1
    return np.concatenate(in_parallel(nearest, range(0, len(points) or 1, step)))


def k_means(
    points: np.ndarray,
    centres: np.ndarray,
    steps: int,
    weights: np.ndarray | None = None,
    on_sphere: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cluster, and the centres, after at most so many steps from `centres`."""
    clusters = np.zeros(0, np.intp)
    for _ in range(steps):
        before, clusters = clusters, nearest_centres(points, centres)
        if np.array_equal(before, clusters):
            break
        sums = Sparse.of_members(clusters, len(centres), weights) @ points
        sizes = (
            np.linalg.norm(sums, axis=1)
            if on_sphere
            else np.bincount(clusters, weights, len(centres))
        )
        centres = np.where(
            sizes[:, None] > 0, sums / sizes.clip(min=1e-30)[:, None], centres
        ).astype(np.float32)
    return clusters, centres


def spread_out_centres(
    points: np.ndarray, count: int, random: np.random.Generator, weights: np.ndarray
) -> np.ndarray:
    """Greedy k-means++: each next centre is the best of a few points far from those so far."""
    lengths = np.einsum("ij,ij->i", points, points)
    distances = np.full(len(points), 4 * lengths.max() + 1e-9, np.float32)
    tries = 2 + int(np.log(count))
    chosen: list[int] = []
    for _ in range(count):
        chances = np.cumsum(distances * weights)
        tried: Any = np.searchsorted(chances, random.random(tries if chosen else 1) * chances[-1])
        to_tried = lengths + lengths[tried, None] - 2 * points[tried] @ points.T
        after = np.minimum(distances, to_tried.clip(min=0))
        best = (after @ weights).argmin()
        chosen.append(tried[best])
        distances = after[best]
    return points[chosen]


def learnt_codebook(
    points: np.ndarray, size: int, random: np.random.Generator, on_sphere: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` centres, and how many points each has. Early steps see few of the points."""
    points = points[random.permutation(len(points))]
    firsts = {point.tobytes(): row for row, point in enumerate(points)}
    distinct = points[list(firsts.values())[: max(3 * size, _MOST_SPREAD_OUT)]]
    centres = distinct[:size]
    if len(centres) <= _MOST_SPREAD_OUT:
        centres = spread_out_centres(
            distinct, len(centres), random, np.ones(len(distinct), np.float32)
        )
    for part in 8, 4, 2, 1:
        seen = points[: max(len(points) // part, 4 * size)]
        clusters, centres = k_means(seen, centres, 2, on_sphere=on_sphere)
    return centres, np.bincount(clusters, minlength=len(centres))
