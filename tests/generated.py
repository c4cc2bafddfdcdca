"""Counts drawn from a known grid, and small random grids to compare with the oracle."""

import numpy as np
import oracle

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.vocabulary import Vocabulary


def corpus_of(counts, labels=None, words=None):
    words = words or [f"w{column}" for column in range(counts.shape[1])]
    documents = Documents.numbered(len(counts), labels)
    return Corpus(Rows.of(counts), Vocabulary(len(words), words), documents)


def random_counts(rng, documents=30, words=40):
    return rng.poisson(rng.gamma(0.3, 3, (documents, words))) + np.eye(documents, words)


def random_grid(rng, torus, words=40, alpha=1.0):
    counts = rng.random((words, torus.size)) * (rng.random((words, torus.size)) < 0.3)
    pseudo = np.full(torus.size, alpha - 1, np.float32)
    return Grid.of(Rows.of(counts), 0.01 + 0.1 * rng.random(words), pseudo)


def dense_pi(grid, torus):
    return grid.pi_of(np.arange(len(grid.counts))).T.reshape(*torus.grid, -1).astype(float)


def planted(torus, documents=2000, words=600, length=80, windows=3, seed=0):
    """A corpus drawn from a grid on which each word has a random home, and that grid as a model."""
    rng = np.random.default_rng(seed)
    gaps = np.abs(
        np.indices(torus.grid).reshape(-1, torus.size).T[:, None]
        + 0.5
        - rng.random((words, len(torus.grid))) * torus.grid
    )
    distances = (np.minimum(gaps, torus.grid - gaps) ** 2).sum(axis=2)
    pi = np.exp(-distances / (2 * np.mean(torus.window) ** 2 / 9)) * rng.gamma(1, size=words) + 1e-9
    pi /= pi.sum(axis=1, keepdims=True)
    h = oracle.window_words(pi.reshape(*torus.grid, words), torus.window).reshape(-1, words)
    chosen = h[rng.integers(torus.size, size=(documents, windows))]
    mixed = np.einsum("dk,dkw->dw", rng.dirichlet(np.ones(windows), documents), chosen)
    corpus = corpus_of(rng.multinomial(length, mixed / mixed.sum(axis=1, keepdims=True)))
    grid = Grid.of(Rows.of(pi.T), np.full(words, 1e-6))
    idf, no_rows = np.ones(words, np.float32), np.zeros(0, np.uint64)
    return corpus, Model(torus, (grid,), "true", corpus.vocabulary, idf, no_rows, documents)
