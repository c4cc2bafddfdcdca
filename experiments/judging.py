"""Scoring any topic model, ours or a peer's, by one method."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring import ccg, public, workspace
from sklearn.linear_model import RidgeClassifier

import ccgtool
from ccgtool.data.files import load, load_corpus, save
from ccgtool.grid.completion import held_out
from ccgtool.grid.windows import cell_usage
from ccgtool.tasks.embed import embed
from ccgtool.tasks.score import coherence

MOST_HELD_OUT = 1000
MOST_REPEATS = 50  # One post repeats a token 11,151 times, and would decide a perplexity alone.


class Split(NamedTuple):
    whole: Path
    train: Path
    test: Path


@cache
def split(name: str) -> Split:
    """A public corpus, with a tenth of its documents (at most 1,000) set aside for perplexity.

    "bbc:400" is 400 random documents of bbc.
    """
    name, _, most = name.partition(":")
    paths = Split(
        *(workspace("corpora") / f"{name}{most}{part}.npz" for part in ("", ".train", ".test"))
    )
    ccg("vectorize", public(f"{name}.jsonl.gz"), "-o", paths.whole)
    corpus = load_corpus(paths.whole)
    if most:
        some = corpus.take(np.random.default_rng(0).permutation(len(corpus))[: int(most)])
        corpus = ccgtool.vectorize(some.columns, output=paths.whole)
    order = np.random.default_rng(0).permutation(np.flatnonzero(corpus.counts.lengths))
    size = min(len(order) // 10, MOST_HELD_OUT)
    train, test = corpus.take(np.sort(order[size:])), corpus.take(order[:size])
    test = test.take(~np.isin(test.text_hashes, train.text_hashes))
    counts = test.counts.with_data(np.minimum(test.counts.data, MOST_REPEATS))
    known = (train.counts.column_lengths() > 0)[counts.indices]
    save(train, paths.train)
    save(replace(test, counts=counts.where(known)), paths.test)
    return paths


class Quality(NamedTuple):
    accuracy: float
    perplexity: float
    npmi: float
    diversity: float

    def cells(self) -> list[str]:
        return [format(*pair) for pair in zip(self, (".1f", ",.0f", ".3f", ".2f"), strict=True)]


QUALITY = ["Accuracy, %", "Perplexity", "NPMI", "Diversity"]


def _accuracy(features: np.ndarray, labels: np.ndarray) -> float:
    """A ridge classifier on square roots, with a quarter of the labelled documents held out."""
    rows = np.random.default_rng(0).permutation(len(labels))
    test, train = np.split(rows, [len(rows) // 4])
    ridge = RidgeClassifier().fit(np.sqrt(features[train]), labels[train])
    return 100 * ridge.score(np.sqrt(features[test]), labels[test])


def judge(path: Path, corpus: Split) -> Quality:
    """Our accuracy is that of the default embedding.

    A peer's is the best of its own θ and of ours for its topics, after 1, 2, 4 and 8 steps.
    """
    model, train = (
        replace(load(path), row_hashes=np.zeros(0, np.uint64)),
        load_corpus(corpus.train),
    )
    labels, own = np.array(train.documents.labels), path.with_suffix(".theta.npy")
    labelled = train.take(labels != "")
    choices = [np.load(own)[labels != ""]] if own.exists() else []
    for steps in (1, 2, 4, 8) if own.exists() else [None] * any(labels):
        choices.append(cell_usage(embed(model, labelled, steps).theta, model.torus))
    accuracy = max((_accuracy(each, labels[labels != ""]) for each in choices), default=np.nan)
    perplexity = held_out(model, load_corpus(corpus.test)).perplexity
    assert perplexity is not None
    return Quality(accuracy, perplexity, *coherence(model, train))
