"""Gathering a sample of the documents into bundles, which is `fit`'s part in making topics."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ccgtool.counting.terms import TokenStream
from ccgtool.data.bundles import Bundles
from ccgtool.data.corpus import Corpus, Coverage
from ccgtool.data.files import Shards
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows, offsets
from ccgtool.machine import in_parallel, meanwhile
from ccgtool.reporting import note
from ccgtool.similarity.algebra import Chained, Sparse, main_directions, sums_by_group, tf_idf
from ccgtool.similarity.balance import between
from ccgtool.similarity.clustering import k_means, nearest_centres
from ccgtool.similarity.features import unit_rows
from ccgtool.similarity.graph import smoothed
from ccgtool.tasks.topics.phrases import in_bundles, phrases_of, tokens_of, with_openings

SAMPLE_DOCUMENTS, SAMPLE_ENTRIES = 20_000, 2_000_000
MOST_BUNDLES = 2000
LEAST_SIZE = 3  # Documents in a bundle.
RANK = 48  # Directions kept of each way to see a document.
BUNDLES_AT_A_TIME = 250  # Documents are first cut into parts with about this many bundles each.
STRENGTH_POWER = 0.25  # Between all directions counting equally, and each by its strength.
LINKS, SMOOTHING_STEPS = 5, 20
# These two are for where meaning helps, and for where it leads.
MEANING_IN_FEATURES = 0.5, 0.85
NEIGHBOURS_IN_PLACE = 0, 0.98
WORD_PRIOR = 0.5  # The TF-IDF that a word needs before its documents say half of what it means.


def sample_of(shard: Corpus, n_shards: int, random: np.random.Generator) -> Corpus:
    """A shard's part of the sample: distinct documents that have a word, with short texts only."""
    placed = random.permutation(np.flatnonzero(shard.placed))
    firsts = np.unique(np.asarray(shard.identified.fingerprints)[placed], return_index=True)[1]
    rows = placed[np.sort(firsts)][: -(-SAMPLE_DOCUMENTS // n_shards)]
    entries = np.cumsum(shard.counts.lengths[rows])
    rows = np.sort(rows[: np.searchsorted(entries, SAMPLE_ENTRIES / n_shards) + 1])
    sample = shard if len(rows) == len(shard) else shard.take(rows)
    return with_openings(sample, n_shards, random)


def with_bundles(model: Model, shards: Shards[Corpus]) -> Model:
    """A model of format version 1 has none, and gets them from the corpus at hand."""
    if model.bundles is not None:
        return model
    note(f"{model.name} holds no topics, so these come from {shards.name}. Fit again to fix them.")
    random = np.random.default_rng(0)
    sample = Corpus.stack([sample_of(shard, len(shards), random) for shard in shards])
    Coverage.of(sample).require_known_words(shards.name, model.name)
    return bundler(sample, random)(model)


def bundler(sample: Corpus, random: np.random.Generator) -> Callable[[Model], Model]:
    """What gives a model its bundles. The texts are read while the caller still fits it."""
    tokens = meanwhile(partial(tokens_of, sample))
    return lambda model: replace(model, bundles=_bundles(model, sample, tokens(), random))


def _bundles(
    model: Model, sample: Corpus, tokens: TokenStream | None, random: np.random.Generator
) -> Bundles:
    sample = sample.matched_to(model.vocabulary, model.name)
    words = tf_idf(sample.counts, model.idf)
    features = _features(model, Sparse(words), random) if len(words.data) else words.dense()
    meanings = None
    if model.meaning and sample.vectors:
        meanings = model.meaning.shortened(sample.vectors)
        lead = model.meaning.lead
        share = between(*MEANING_IN_FEATURES, lead)
        features = unit_rows(np.hstack([(1 - share) ** 0.5 * features, share**0.5 * meanings]))
    bundle = _bundled(features, random)
    count = int(bundle.max()) + 1
    members = Sparse.of_members(bundle, count)
    sizes = members.rows.lengths.astype(np.float32)
    places = unit_rows(members @ features)
    places = unit_rows(places - sizes @ places / sizes.sum())
    if meanings is not None:
        meanings = (members @ meanings / sizes[:, None]).astype(np.float16)
        if share := between(*NEIGHBOURS_IN_PLACE, lead):
            places = _drawn_together(places, share)
    summed = meanwhile(partial(sums_by_group, words, bundle, count))
    phrases = in_bundles(phrases_of(sample, tokens), bundle, count)
    sums, having = summed()
    return Bundles(sizes, places.astype(np.float16), sums, having, model.idf, phrases, meanings)


def _drawn_together(places: np.ndarray, share: float) -> np.ndarray:
    """An encoder lays a subject out as a chain of paraphrases, which k-means would cut."""
    nearness = places @ places.T
    count = min(LINKS + 1, len(places))
    is_near = nearness >= np.partition(nearness, -count, axis=1)[:, -count, None]
    links = Rows.of_dense(is_near + is_near.T.astype(np.float32))
    walk = Sparse(links.scaled(1 / links.row_sums()))
    return unit_rows(smoothed(walk, places, share, SMOOTHING_STEPS))


def _features(model: Model, words: Sparse, random: np.random.Generator) -> np.ndarray:
    """(documents, features): where the grids put its words, and which words they go with."""
    on_grids = [
        _on_grid(model, grid, words, random) / len(model.grids) ** 0.5 for grid in model.grids
    ]
    directions, strengths = main_directions(words, RANK, random)
    own = unit_rows(words @ (directions * strengths**STRENGTH_POWER))
    first = unit_rows(np.hstack([*on_grids, own]))
    # A word lies among its documents, and so a document near those that use such words.
    totals = words.T.rows.row_sums()
    word_places = (
        words.T @ (first - first.mean(axis=0)) / (totals[:, None] + np.float32(WORD_PRIOR))
    )
    return unit_rows(np.hstack([first, unit_rows(words @ word_places)]))


def _on_grid(model: Model, grid: Grid, words: Sparse, random: np.random.Generator) -> np.ndarray:
    """The main directions of √p(cell | word), summed over a document's words and over windows."""
    counts = grid.counts
    roots = Sparse(
        counts.with_data(np.sqrt(counts.scaled(1 / counts.row_sums().clip(min=1e-30)).data))
    )
    torus = model.torus
    windows = Sparse(
        Rows(
            offsets(np.full(torus.size, torus.area)),
            torus.cells_of.ravel(),
            np.ones(torus.cells_of.size, np.float32),
            torus.size,
        )
    )
    documents = Chained([words, roots, windows])
    directions, strengths = main_directions(documents, RANK, random)
    # The first direction is common to all documents.
    return unit_rows(documents @ (directions * strengths**STRENGTH_POWER)[:, 1:])


def _bundled(features: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each document's bundle, numbered from 0."""
    size = max(len(features) / MOST_BUNDLES, LEAST_SIZE)

    def clustered(rows: np.ndarray, count: float, seed: int, least: int) -> np.ndarray:
        points = features[rows]
        starts = np.random.default_rng(seed).permutation(len(rows))[: max(round(count), 1)]
        clusters, centres = k_means(points, points[starts], 3, on_sphere=True)
        sizes = np.bincount(clusters, minlength=len(centres))
        is_kept = sizes >= min(least, sizes.max())
        # The members of a cluster that is too small join the nearest others.
        strays = ~is_kept[clusters]
        clusters = (np.cumsum(is_kept) - 1)[clusters]
        clusters[strays] = nearest_centres(points[strays], centres[is_kept])
        return clusters

    seed = int(random.integers(1 << 32))
    everything = np.arange(len(features))
    part_of = clustered(everything, len(features) / size / BUNDLES_AT_A_TIME, seed, LEAST_SIZE)
    parts = [np.flatnonzero(part_of == part) for part in range(part_of.max() + 1)]
    found = in_parallel(lambda rows: clustered(rows, len(rows) / size, seed, LEAST_SIZE), parts)
    bundle = np.empty(len(features), np.intp)
    start = 0
    for rows, clusters in zip(parts, found, strict=True):
        bundle[rows] = start + clusters
        start += clusters.max() + 1
    return bundle
