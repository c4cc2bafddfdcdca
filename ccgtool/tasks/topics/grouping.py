"""Grouping a model's bundles into topics. It depends on nothing but the bundles and the count."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ccgtool.data.bundles import Bundles
from ccgtool.data.rows import Rows
from ccgtool.data.vectors import cosines, directions
from ccgtool.grid.batches import tally
from ccgtool.loops.compiled import run_loop
from ccgtool.machine import in_parallel
from ccgtool.similarity.algebra import Sparse, main_directions
from ccgtool.similarity.balance import between
from ccgtool.similarity.clustering import k_means, spread_out_centres

RUNS = 8  # Of k-means, whose agreement is the start.
MOST_K_MEANS_STEPS = 15
ROUNDS = 2  # Of moving each bundle to the topic that explains its words best.
STRONG_DIRECTION = 0.0075  # Of the variance among the bundles.
CLEAR_DROP = 3  # A direction this many times as strong as the next ends the corpus's structure.
BACKGROUND = 0.3  # The share of a topic's words that is taken to come from the corpus at large.
PULL_SHARPNESS = 12
# These are for where meaning helps, and for where it leads.
MEANING_IN_REFINING = 4, 12
NEAREST_IN_NEARNESS = 0, 0.6
FEWEST_TOPICS, MOST_USUAL_TOPICS = 2, 50


def usual_count(bundles: Bundles) -> int:
    """One more topic than there are strong directions among the bundles."""
    places = bundles.places.astype(np.float32) * np.sqrt(bundles.sizes)[:, None]
    variances = np.append(np.linalg.eigvalsh(places.T @ places)[::-1].clip(min=0), 0)
    strong = np.count_nonzero(variances > STRONG_DIRECTION * variances.sum())
    drops = variances[:strong] > CLEAR_DROP * variances[1 : strong + 1]
    # The first few directions often stand out, and yet leave most of the structure to the rest.
    drops &= np.cumsum(variances)[:strong] > variances.sum() / 2
    directions = np.flatnonzero(drops)[-1] + 1 if drops.any() else strong
    most = min(MOST_USUAL_TOPICS, round(bundles.sizes.sum() ** 0.5))
    return min(max(min(int(directions) + 1, most), FEWEST_TOPICS), len(bundles))


def grouped(bundles: Bundles, members: np.ndarray, count: int, lead: float) -> np.ndarray:
    """For each of some bundles its topic, from 0 for the largest. None is empty."""
    sizes = bundles.sizes[members]
    places = bundles.places[members].astype(np.float32)

    def clustered(points: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
        centres = spread_out_centres(points, count, np.random.default_rng(seed), sizes)
        clusters, centres = k_means(points, centres, MOST_K_MEANS_STEPS, sizes)
        return float(sizes @ ((points - centres[clusters]) ** 2).sum(axis=1)), clusters

    words = Sparse(bundles.words if len(members) == len(bundles) else bundles.words.take(members))
    refined = partial(_refined, words, _by_meaning(bundles, members, count, lead), count)
    runs = in_parallel(
        lambda seed: refined(clustered(places, seed)[1]), range(RUNS if count > 2 else RUNS // 2)
    )
    votes = np.hstack([np.eye(count, dtype=np.float32)[clusters] for clusters in runs])
    agreed = min(in_parallel(partial(clustered, votes), range(4)), key=lambda run: run[0])[1]
    topics = _none_empty(refined(agreed), count, places)
    return np.argsort(np.argsort(-np.bincount(topics, sizes), kind="stable"))[topics]


def word_totals(words: Rows, topics: np.ndarray, count: int) -> np.ndarray:
    """(words, topics): the sums over each topic's bundles."""
    totals = np.zeros((words.width, count), np.float32)
    run_loop("add_to_columns", words, len(words), topics.astype(np.int32), count, totals)
    return totals


def _by_meaning(
    bundles: Bundles, members: np.ndarray, count: int, lead: float
) -> Callable[[np.ndarray], Any]:
    """From the bundles' topics to what meaning adds to their log-likelihoods under each."""
    if bundles.meanings is None:
        return lambda topics: 0
    sums = bundles.meanings[members] * bundles.sizes[members, None]
    points = directions(sums)
    pulls = pulls_on(points, sums)
    np.fill_diagonal(pulls, 0)
    weight = between(*MEANING_IN_REFINING, lead)
    return lambda topics: weight * Nearness.of(sums, topics, count, lead)(points, pulls)


def _refined(
    words: Sparse, by_meaning: Callable[[np.ndarray], Any], count: int, topics: np.ndarray
) -> np.ndarray:
    """Naive Bayes, in which a bundle's own words are first taken out of its topic."""
    rows = words.rows
    own_totals = rows.row_sums()
    entry_rows = rows.entry_rows()
    of_words = tally(rows)[1].astype(np.float32) + 1e-9
    for _ in range(ROUNDS):
        totals = word_totals(rows, topics, count)
        masses = np.bincount(topics, own_totals, count).astype(np.float32) + 1e-9
        odds = np.float32((1 - BACKGROUND) / BACKGROUND) * masses.sum() / of_words
        scores = words @ np.log1p(totals / masses * odds[:, None])
        others = (totals[rows.indices, topics[entry_rows]] - rows.data).clip(min=0)
        others /= np.repeat((masses[topics] - own_totals).clip(min=1e-6), rows.lengths)
        scores[np.arange(len(rows)), topics] = rows.sum_entries(
            rows.data * np.log1p(others * odds[rows.indices])
        )
        topics = (scores + by_meaning(topics)).argmax(axis=1)
    return topics


def _none_empty(topics: np.ndarray, count: int, places: np.ndarray) -> np.ndarray:
    """A topic that lost all its bundles takes the far end of the one that has the most."""
    for empty in np.setdiff1d(np.arange(count), topics):
        members = np.flatnonzero(topics == np.bincount(topics).argmax())
        centred = places[members] - places[members].mean(axis=0)
        along = centred @ main_directions(centred, 1, np.random.default_rng(0), 4)[0].sum(axis=1)
        topics[members[np.argsort(along, kind="stable")[: len(members) // 2]]] = empty
    return topics


@dataclass(frozen=True, eq=False)
class Nearness:
    """How near in meaning a point is to each topic: to its centre, and to its nearest bundles."""

    centres: np.ndarray  # (topics, rank)
    members: np.ndarray  # (bundles, topics): 1 where a bundle is in a topic
    share_of_nearest: float

    @classmethod
    def of(cls, sums: np.ndarray, topics: np.ndarray, count: int, lead: float) -> "Nearness":
        """`sums` are those of each bundle's meanings."""
        members = np.eye(count, dtype=np.float32)[topics]
        return cls(
            directions(Sparse.of_members(topics, count) @ sums),
            members,
            between(*NEAREST_IN_NEARNESS, lead),
        )

    def __call__(self, points: np.ndarray, pulls: np.ndarray) -> np.ndarray:
        """(points, topics), given `pulls_on` the points."""
        nearest = (
            1 + np.log(Sparse(Rows.of_dense(self.members.T)) @ pulls + 1e-30).T / PULL_SHARPNESS
        )
        return (1 - self.share_of_nearest) * cosines(
            points, self.centres
        ) + self.share_of_nearest * nearest


def pulls_on(points: np.ndarray, meanings: np.ndarray) -> np.ndarray:
    """(bundles, points): weights whose sum is a soft maximum of the cosines."""
    pulls = cosines(directions(meanings.astype(np.float32)), points)
    pulls -= 1
    pulls *= PULL_SHARPNESS
    return np.exp(pulls, out=pulls)
