"""Other libraries, each run as a process of its own. Prints its timings as JSON.

    peers.py tomotopy|scikit-learn|gensim CORPUS TOPICS PASSES OUTPUT

The topics are saved as a ccg model with a window of one cell, so the same code scores everyone.
"""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ccgtool.data.corpus import inverse_document_frequency
from ccgtool.data.files import load_corpus, save
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus

WORKERS = 2
Topics = tuple[np.ndarray, np.ndarray, dict[str, float]]  # (topics, words), θ, seconds


def tomotopy_lda(counts: Rows, topics: int, passes: int) -> Topics:
    import tomotopy

    warnings.filterwarnings("ignore", "The training result may differ")
    model, names = tomotopy.LDAModel(k=topics, seed=0), np.arange(counts.width).astype(str)
    texts = [
        names[np.repeat(w, c.astype(int))].tolist() for w, c in map(counts.row, range(len(counts)))
    ]
    for text in texts:
        model.add_doc(text)
    start = time.perf_counter()
    model.train(passes, workers=WORKERS)
    seconds = {"train": time.perf_counter() - start}
    weights = np.full((topics, counts.width), model.eta, np.float32)
    weights[:, list(map(int, model.used_vocabs))] = [
        model.get_topic_word_dist(k, normalize=False) for k in range(topics)
    ]
    return weights, np.array([document.get_topic_dist() for document in model.docs]), seconds


def scikit_learn_lda(counts: Rows, topics: int, passes: int) -> Topics:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(topics, max_iter=passes, n_jobs=WORKERS, random_state=0)
    start = time.perf_counter()
    model.fit(counts.csr())
    seconds = {"train": time.perf_counter() - start}
    return model.components_, model.transform(counts.csr()), seconds


def gensim_lda(counts: Rows, topics: int, passes: int) -> Topics:
    from gensim.models import LdaMulticore

    documents = [
        list(zip(w.tolist(), c.tolist(), strict=True))
        for w, c in map(counts.row, range(len(counts)))
    ]
    names, start = {word: str(word) for word in range(counts.width)}, time.perf_counter()
    model = LdaMulticore(
        documents, topics, names, WORKERS, passes=passes, eval_every=None, random_state=0
    )
    seconds = {"train": time.perf_counter() - start}
    gamma = model.inference(documents)[0]
    return model.state.get_lambda(), gamma / gamma.sum(axis=1, keepdims=True), seconds


def fit_topics(library: str, source: str, topics: str, passes: str, output: str) -> Any:
    corpus = load_corpus(source)
    trainer = {"tomotopy": tomotopy_lda, "scikit-learn": scikit_learn_lda, "gensim": gensim_lda}
    weights, theta, seconds = trainer[library](corpus.counts, int(topics), int(passes))
    background = weights.min(axis=0)
    model = Model(
        torus=Torus((int(topics),), (1,)),
        grids=(Grid.of(Rows.of((weights - background).T), background),),
        identity=library,
        vocabulary=corpus.vocabulary,
        idf=inverse_document_frequency(corpus.counts.column_lengths(), len(corpus)),
        row_hashes=np.zeros(0, np.uint64),
        n_documents=len(corpus),
    )
    save(model, output)
    np.save(Path(output).with_suffix(".theta.npy"), theta.astype(np.float32))
    return seconds


if __name__ == "__main__":
    print(json.dumps(fit_topics(*sys.argv[1:])))
