"""What a second modality's model keeps of its training pairs, for retrieval."""

from dataclasses import replace

import numpy as np

from ccgtool.data.corpus import Corpus
from ccgtool.data.embedding import Embedding
from ccgtool.data.model import Model
from ccgtool.grid.placing import embedding_of
from ccgtool.reporting import watching
from ccgtool.similarity.features import blocks
from ccgtool.similarity.hubs import pairing_of

MOST_PAIRS = 4096


def with_pairing(model: Model, corpus: Corpus, partners: Embedding, seed: int) -> Model:
    """From a sample of the pairs. Copies count once, or a group could be a single document."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(corpus))
    for side in corpus, partners:
        firsts = np.unique(side.identified.families()[rows], return_index=True)[1]
        rows = rows[np.sort(firsts)]
    rows = rows[blocks(partners, MOST_PAIRS)[0]]
    with watching(None):
        own = embedding_of(model, corpus.take(rows))
    placed = own.placed & partners.placed[rows]
    return replace(model, pairing=pairing_of(own.take(placed), partners.take(rows[placed]), random))
