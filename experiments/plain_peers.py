"""Each command's job as people do it without ccg, from a file. Nothing of ours is imported.

plain_peers.py JOB FILE.jsonl.gz [MORE]
"""

import gzip
import json
import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer


def counted(source):
    with gzip.open(source) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    counter = CountVectorizer(stop_words="english", min_df=5, max_df=0.5)
    return counter.fit_transform(texts), counter.get_feature_names_out()


def stored(corpus):
    """For the jobs that start, as ours do, from counts."""
    from scipy.sparse import load_npz

    counts = load_npz(corpus)
    counts.indices, counts.indptr = counts.indices.astype("i"), counts.indptr.astype("i")
    return counts


def tomotopy_topics(source):
    import tomotopy

    (counts, words), model = counted(source), tomotopy.LDAModel(k=100, seed=0)
    for start, stop in zip(counts.indptr, counts.indptr[1:], strict=False):
        if start < stop:
            model.add_doc(
                words[counts.indices[start:stop].repeat(counts.data[start:stop])].tolist()
            )
    model.train(200, workers=2)
    return len([document.get_topics(1) for document in model.docs])


def nmf_topics(source):
    from sklearn.decomposition import NMF

    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counted(source)[0])
    return len(NMF(20, random_state=0).fit_transform(weights).argmax(axis=1))


def neighbours(corpus):
    from sklearn.neighbors import NearestNeighbors

    weights = TfidfTransformer(sublinear_tf=True).fit_transform(stored(corpus))
    return len(NearestNeighbors(metric="cosine", n_jobs=2).fit(weights).kneighbors()[0])


def folds(corpus, plan):
    from sklearn.model_selection import PredefinedSplit, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline, plan = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC()), np.load(plan)
    splitter = PredefinedSplit(plan["folds"])
    return cross_val_score(pipeline, stored(corpus), plan["labels"], cv=splitter, n_jobs=2).mean()


def count(source):
    return counted(source)[0].nnz


if __name__ == "__main__":
    jobs = count, tomotopy_topics, nmf_topics, neighbours, folds
    print({job.__name__: job for job in jobs}[sys.argv[1]](*sys.argv[2:]))
