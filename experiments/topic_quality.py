"""How well topics agree with labels, from words and with meaning, beside other tools."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
from judging import split
from measuring import bertopic, peer, print_table, public, workspace
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

import ccgtool
from ccgtool.similarity.graph import neighbour_graph, smoothed

WORK = workspace("topics")
CORPORA = ["banking77", "stack-titles", "ag-news", "bbc", "news-same", "news-all"]
WITH_MEANING = CORPORA[:5]
SEEDS = range(3)
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Figures = dict[str, float]


def nmi(one: object, other: object) -> float:
    return 100 * normalized_mutual_info_score(one, other)


def of_topics(corpus: ccgtool.Corpus, name: str) -> Figures:
    """Rows with no topic are one more group."""
    labels = corpus.documents.labels
    models = (ccgtool.fit(corpus, seed=seed) for seed in SEEDS)
    found = [ccgtool.topics(model, corpus, len(set(labels))).main for model in models]
    return {
        name: np.mean([nmi(labels, each) for each in found]),
        f"{name}: two seeds agree": np.mean([nmi(*pair) for pair in combinations(found, 2)]),
        f"{name}: rows with no topic, %": 100 * np.mean(np.array(found) < 0),
    }


def from_words(name: str) -> Figures:
    path = split(name).whole
    corpus = ccgtool.load(path)
    labels = np.array(corpus.documents.labels)
    count = len(set(labels))
    tf_idf = TfidfTransformer(sublinear_tf=True).fit_transform(corpus.counts.csr())
    shares = NMF(count, init="nndsvda", max_iter=400, random_state=0).fit_transform(tf_idf)
    lsa = normalize(TruncatedSVD(100, random_state=0).fit_transform(tf_idf))
    clusters = (KMeans(count, n_init=10, random_state=seed).fit_predict(lsa) for seed in SEEDS)
    ccgtool.save(corpus.take(corpus.placed), WORK / "placed.npz")
    peer("tomotopy", WORK / "placed.npz", count, 1000, WORK / "lda.npz")
    return of_topics(corpus, "ccg") | {
        "NMF on TF-IDF": nmi(labels, shares.argmax(axis=1)),
        "LSA, k-means": np.mean([nmi(labels, each) for each in clusters]),
        "tomotopy's LDA": nmi(
            labels[corpus.placed], np.load(WORK / "lda.theta.npy").argmax(axis=1)
        ),
    }


@cache
def encoded(name: str) -> tuple[ccgtool.Corpus, ccgtool.Embedding, dict[str, np.ndarray]]:
    """With meaning; and what BERTopic finds, with its encoder's vectors."""
    source = public(f"{name}.jsonl.gz")
    corpus = ccgtool.vectorize(source, meaning="english")
    bertopic(source, WORK / f"{name}.npz", len(set(corpus.documents.labels)))
    return corpus, ccgtool.embed(ccgtool.fit(corpus), corpus), dict(np.load(WORK / f"{name}.npz"))


def with_meaning(name: str) -> Figures:
    corpus, _, theirs = encoded(name)
    labels = corpus.documents.labels
    return of_topics(corpus, "ccg") | {
        "BERTopic, defaults": nmi(labels, theirs["defaults"]),
        "BERTopic: rows with no topic, %": 100 * np.mean(theirs["defaults"] < 0),
        "BERTopic, outliers placed": nmi(labels, theirs["placed"]),
        "BERTopic, k-means": nmi(labels, theirs["k_means"]),
    }


def ten_labels(*inputs: object) -> float:
    return 100 * ccgtool.classify(inputs, per_class=10, repeats=10)[0].accuracy


def alike(labels: list[str], embedding: ccgtool.Embedding) -> float:
    own = dict(zip(embedding.documents.ids, labels, strict=True))
    return 100 * np.mean([match.label == own[match.query] for match in ccgtool.retrieve(embedding)])


def labels_and_neighbours(name: str) -> Figures:
    corpus, embedding, theirs = encoded(name)
    labels = np.array(corpus.documents.labels)
    vectors = normalize(theirs["vectors"] - theirs["vectors"].mean(axis=0))
    random = np.random.default_rng(0)
    averaged = normalize(
        smoothed(neighbour_graph([(vectors, 1)], vectors, random), vectors, 0.8, 10)
    )
    accuracies = []
    for _ in range(10):
        drawn = np.concatenate(
            [random.permutation(np.flatnonzero(labels == each))[:10] for each in np.unique(labels)]
        )
        guesses = RidgeClassifier().fit(averaged[drawn], labels[drawn]).predict(averaged)
        accuracies.append(np.delete(guesses == labels, drawn).mean())
    hits = []
    for rows in np.array_split(np.arange(len(labels)), 20):
        nearness = vectors[rows] @ vectors.T
        nearness[np.arange(len(rows)), rows] = -1
        hits.append(labels[np.argpartition(-nearness, 10)[:, :10]] == labels[rows, None])
    words = ccgtool.load(split(name).whole)
    placed = ccgtool.embed(ccgtool.fit(words), words)
    return {
        "Ten labels a class: ccg": ten_labels(embedding, corpus),
        "ccg from words alone": ten_labels(placed, words),
        "The encoder, averaged over neighbours, and ridge": 100 * np.mean(accuracies),
        "Ten nearest with the same label: ccg": alike(labels.tolist(), embedding),
        "ccg from words alone ": alike(labels.tolist(), placed),
        "The encoder alone": 100 * np.vstack(hits).mean(),
    }


def chinese(choice: str) -> Figures:
    source, vectors = public("headlines-zh.jsonl.gz"), None
    if choice != "Words alone":
        bertopic(source, vectors := WORK / "zh.npy", MULTILINGUAL)
    corpus = ccgtool.vectorize(source, vectors=vectors)
    embedding = ccgtool.embed(ccgtool.fit(corpus), corpus)
    return {
        "Topics, NMI": of_topics(corpus, "ccg")["ccg"],
        "Ten labels a class": ten_labels(embedding, corpus),
        "Ten nearest with the same label": alike(corpus.documents.labels, embedding),
    }


def table(title: str, measure: object, names: list[str]) -> None:
    def rows() -> Iterator[list[str]]:
        columns = list(map(measure, names))
        for key in columns[0]:
            yield [key.strip(), *(f"{column[key]:.1f}" for column in columns)]

    print_table(title, ["", *names], rows())


SECTIONS = {
    "topics": lambda: table("Topics from words, NMI", from_words, CORPORA),
    "meaning": lambda: table("Topics with meaning, NMI", with_meaning, WITH_MEANING),
    "labels": lambda: table("Labels and neighbours, %", labels_and_neighbours, WITH_MEANING),
    "chinese": lambda: table("headlines-zh", chinese, ["Words alone", "With `--vectors`"]),
}
