"""Measure `ccg classify` from ten labels a class and from all labels, beside TF-IDF.

    CCG_DATA=folder python experiments/few_labels.py [--most N] [--only few|all] [CORPUS...]

It prints the table of docs/classifying.md. Each corpus is CORPUS.jsonl.gz in the folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ccgtool.data.files import load_corpus, save
from ccgtool.tasks.classify import Problem
from ccgtool.tasks.classify.folds import deal

CORPORA = [
    "news-different", "news-similar", "news-same", "bbc", "recipes-15-cuisines",
    "news-all", "headlines-zh", "ingredients-20-cuisines", "imdb",
]  # fmt: skip
SMALLEST_CLASS = 20
COLUMNS = {
    "few": ["10 labels: ccg", "grid alone", "TF-IDF"],
    "all": ["All labels: ccg", "TF-IDF", "scikit-learn"],
}


def ccg(*arguments):
    command = [sys.executable, "-m", "ccgtool", *map(str, arguments), "--quiet"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def accuracy(*arguments):
    return json.loads(ccg("classify", *arguments, "--json"))["accuracy"]


def prepare(source, most, path):
    """The labelled rows of classes that are not tiny, or a random `most` of them."""
    ccg("vectorize", source, "-o", path)
    corpus = load_corpus(path)
    labels = corpus.documents.labels
    rows = np.random.default_rng(0).permutation(np.flatnonzero(list(map(bool, labels))))[:most]
    sizes = Counter(labels[row] for row in rows)
    corpus = corpus.take(np.sort([row for row in rows if sizes[labels[row]] >= SMALLEST_CLASS]))
    save(corpus, path)
    return corpus


def scikit_learn(corpus, folds):
    """Sublinear TF-IDF and LinearSVC as people run them, on the folds that ccg uses."""
    problem = Problem([corpus])
    codes = problem.classes.codes
    pipeline = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=0))
    splitter = PredefinedSplit(deal(codes, problem.families, folds, problem.random(0)))
    return cross_val_score(pipeline, corpus.counts.csr(), codes, cv=splitter).mean()


def measure(source, most, parts, folder):
    corpus, model, embedding = (folder / f"{name}.npz" for name in ("corpus", "model", "embedding"))
    documents = prepare(source, most, corpus)
    ccg("fit", corpus, "--ensemble", 4, "-o", model)
    ccg("embed", model, corpus, "-o", embedding)
    figures, folds = [], 10 if len(documents) < 4000 else 5
    if "few" in parts:
        blends = ([embedding, corpus], [embedding], [corpus])
        figures += [accuracy(*files, "--per-class", 10, "--repeats", 20) for files in blends]
    if "all" in parts:
        figures += [accuracy(*files, "--folds", folds) for files in ([embedding, corpus], [corpus])]
        figures.append(scikit_learn(documents, folds))
    return [f"{len(documents):,}", *(f"{100 * figure:.1f}" for figure in figures)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--most", type=int, default=5000, help="rows taken of a larger corpus")
    parser.add_argument("--only", choices=list(COLUMNS))
    asked = parser.parse_args()
    if "CCG_DATA" not in os.environ:
        parser.error("CCG_DATA must name the folder of public corpora")
    parts = [asked.only] if asked.only else list(COLUMNS)
    header = ["Corpus", "Rows", *(column for part in parts for column in COLUMNS[part])]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for name in asked.corpora:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(os.environ["CCG_DATA"], f"{name}.jsonl.gz")
            cells = measure(source, asked.most, parts, Path(folder))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
