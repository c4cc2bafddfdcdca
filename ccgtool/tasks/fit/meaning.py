"""Learning a model's meaning words, and how far they should lead, from a sample of vectors."""

from dataclasses import replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.meaning import Meaning
from ccgtool.data.rows import Rows
from ccgtool.data.vectors import Vectors, cosines, directions
from ccgtool.similarity.algebra import main_directions
from ccgtool.similarity.balance import between, lead_of
from ccgtool.similarity.clustering import learnt_codebook

SAMPLE_VECTORS = 20_000
MOST_WORDS, RANK = 512, 128
DOCUMENTS_A_WORD = 8  # At least, so that no centre or direction is one document's.
WEIGHT = 4, 30  # The tokens that meaning words count as, where meaning helps and where it leads.


def learnt_meaning(sample: Vectors, usual_length: float, random: np.random.Generator) -> Meaning:
    """`usual_length` is the number of distinct words in an average document."""
    points = sample.around(sample.centre)
    room = max(len(points) // DOCUMENTS_A_WORD, 2)
    basis = main_directions(points, min(RANK, room), random, passes=2)[0].T
    shortened = directions(cosines(points, basis))
    centres, sizes = learnt_codebook(shortened, min(MOST_WORDS, room), random, on_sphere=True)
    codebook = centres[sizes >= min(DOCUMENTS_A_WORD // 2, sizes.max())]
    lead = lead_of(points, usual_length, random)
    return Meaning(sample.origin, sample.centre, basis, codebook, lead, between(*WEIGHT, lead))


def sample_of_vectors(shard: Corpus, n_shards: int, seed: int) -> Corpus:
    """A shard's part of the sample: distinct vectors, in a corpus that holds nothing else."""
    if shard.vectors is None:
        return Corpus.of(Rows.empty(0, 0), shard.name)
    firsts = np.unique(np.asarray(shard.fingerprints_on("vectors")), return_index=True)[1]
    rows = np.random.default_rng(seed).permutation(firsts[shard.vectors.filled[firsts]])
    rows = rows[: -(-SAMPLE_VECTORS // n_shards)]
    return replace(
        Corpus.of(Rows.empty(len(rows), 0), shard.name), vectors=shard.vectors.take(rows)
    )
