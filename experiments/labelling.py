"""How well `ccg classify` labels, beside TF-IDF. Prints the tables of docs/classifying.md."""

from collections import Counter
from dataclasses import replace

import numpy as np
from measuring import print_table, public, run_sections
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import ccgtool
from ccgtool.tasks.classify.folds import deal

CORPORA = [
    "news-different", "news-similar", "news-same", "bbc", "recipes-15-cuisines", "news-all",
    "headlines-zh", "ingredients-20-cuisines", "imdb", "banking77", "stack-titles", "ag-news",
]  # fmt: skip
MOST_ROWS, SMALLEST_CLASS = 5000, 20


def some_of(name, most=MOST_ROWS):
    """Random labelled rows, of classes that are not tiny."""
    corpus = ccgtool.vectorize(public(f"{name}.jsonl.gz"))
    labels = corpus.documents.labels
    rows = np.random.default_rng(0).permutation(np.flatnonzero(list(map(bool, labels))))[:most]
    sizes = Counter(labels[row] for row in rows)
    return corpus.take(np.sort([row for row in rows if sizes[labels[row]] >= SMALLEST_CLASS]))


def placed(corpus, ensemble=1):
    return ccgtool.embed(ccgtool.fit(corpus, ensemble=ensemble), corpus)


def drawn(labels, size, random):
    """A mask of `size` rows of each class."""
    mask = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        mask[random.permutation(np.flatnonzero(labels == label))[:size]] = True
    return mask


def relabelled(corpus, labels):
    return replace(corpus, documents=replace(corpus.documents, labels=list(map(str, labels))))


def folds_of(corpus, count):
    problem = ccgtool.Problem([corpus])
    return deal(problem.classes.codes, problem.families, count, problem.random(0))


def of_tf_idf(corpus, n_folds, unit, longest):
    """scikit-learn's accuracy from ten labels a class, and from all."""
    labels, random = np.array(corpus.documents.labels), np.random.default_rng(0)
    terms = TfidfVectorizer(sublinear_tf=True, analyzer=unit, ngram_range=(1, longest), min_df=2)
    features = terms.fit_transform(corpus.texts)
    masks = (drawn(labels, 10, random) for _ in range(20))
    few = [
        RidgeClassifier().fit(features[m], labels[m]).score(features[~m], labels[~m]) for m in masks
    ]
    pipeline = make_pipeline(terms, LinearSVC(random_state=0))
    folds = PredefinedSplit(folds_of(corpus, n_folds))
    return np.mean(few), cross_val_score(pipeline, corpus.texts, labels, cv=folds).mean()


def accuracy():
    for name in CORPORA:
        corpus = some_of(name)
        embedding = placed(corpus, 4)
        few = [
            ccgtool.classify(inputs, per_class=10, repeats=20)[0].accuracy
            for inputs in ([embedding, corpus], [embedding])
        ]
        count = 10 if len(corpus) < 4000 else 5
        every = ccgtool.classify(embedding, corpus, folds=count).accuracy
        unit = "char" if name.endswith("-zh") else "word"
        choices = [of_tf_idf(corpus, count, unit, longest) for longest in (1, 2)]
        theirs_few, theirs = np.max(choices, axis=0)
        figures = *few, theirs_few, every, theirs
        yield [name, f"{len(corpus):,}", *(f"{100 * each:.1f}" for each in figures)]


def totals():
    ingredients = ccgtool.vectorize(public("ingredients-20-cuisines.jsonl.gz")).take(slice(8000))
    corpora = {"ingredients-20-cuisines": ccgtool.vectorize(dict(ingredients.columns))}
    corpora |= {name: some_of(name) for name in ("recipes-15-cuisines", "bbc", "stack-titles")}
    for name, corpus in corpora.items():
        embedding, labels = placed(corpus), np.array(corpus.documents.labels)
        classes, sizes = np.unique(labels, return_counts=True)
        truth, figures = sizes / len(labels), []
        for seed in range(10):
            mask = drawn(labels, 15, np.random.default_rng(seed))
            filled = ccgtool.classify(
                embedding, relabelled(corpus, np.where(mask, labels, "")), fill=True
            )
            estimate, low, high = np.array([filled.shares[each] for each in classes]).T
            tally = Counter(answer.label for answer in filled)
            counted = np.array([tally[each] for each in classes]) / len(labels)
            errors = (np.abs(each - truth).sum() / 2 for each in (counted, estimate))
            figures.append([*errors, np.mean((low <= truth) & (truth <= high))])
        yield [name, *(f"{100 * each:.1f}" for each in np.mean(figures, axis=0))]


def jobs():
    for meaning in (None, "english"):
        how = "with meaning" if meaning else "from words"
        corpus = ccgtool.vectorize(public("banking77.jsonl.gz"), meaning=meaning)
        found = ccgtool.classify(placed(corpus), corpus, split="split")
        yield [f"banking77 by its split, {how}", f"{found.accuracy:.1%}"]
        corpus = ccgtool.vectorize(public("banking-multilabel.jsonl.gz"), meaning=meaning)
        found = ccgtool.classify(placed(corpus), corpus, folds=5, multi=";")
        yield [f"banking-multilabel, 5 folds, {how}", f"micro-F1 {found.micro_f1:.1%}"]
    corpus, random = some_of("bbc"), np.random.default_rng(0)
    classes, codes = np.unique(corpus.documents.labels, return_inverse=True)
    wrong = random.permutation(len(codes))[:50]
    codes[wrong] += random.integers(1, len(classes), len(wrong))
    suspects = ccgtool.classify(
        placed(corpus), relabelled(corpus, classes[codes % len(classes)]), audit=True
    )
    first = {suspect.id for suspect in list(suspects)[:60]}
    caught = sum(corpus.documents.ids[row] in first for row in wrong)
    yield ["`--audit`: of 50 wrong labels planted in bbc, those among its first 60", caught]


def saved():
    """Ten labels a class. The classifier never sees the fifth of the rows that it is tested on."""
    for name in ("banking77", "stack-titles", "news-same", "bbc"):
        corpus, figures = some_of(name, None), []
        labels = np.array(corpus.documents.labels)
        is_new = np.random.default_rng(0).random(len(labels)) < 0.2
        old = ccgtool.vectorize(dict(corpus.take(~is_new).columns))
        whole, part = placed(corpus), placed(old)
        for seed in range(3):
            mask = np.zeros(len(labels), bool)
            mask[~is_new] = drawn(labels[~is_new], 10, np.random.default_rng(seed))
            filled = ccgtool.classify(
                whole, relabelled(corpus, np.where(mask, labels, "")), fill=True
            )
            problem = ccgtool.Problem([part, relabelled(old, np.where(mask, labels, "")[~is_new])])
            answers = ccgtool.train(problem).label(corpus.take(is_new).texts)
            said = np.array([each.label for each in filled])[is_new], [e.label for e in answers]
            figures.append([np.mean(labels[is_new] == each) for each in said])
        yield [name, *(f"{100 * each:.1f}" for each in np.mean(figures, axis=0))]


if __name__ == "__main__":
    few = ["10 labels: ccg", "grid alone", "scikit-learn", "All labels: ccg", "scikit-learn"]
    errors = ["Misplaced by counting, %", "By the estimates, %", "Intervals that hold, %"]
    run_sections(
        {
            "accuracy": lambda: print_table("Accuracy, %", ["Corpus", "Rows", *few], accuracy()),
            "totals": lambda: print_table("Totals", ["Corpus", *errors], totals()),
            "jobs": lambda: print_table("Other jobs", ["", "Measured"], jobs()),
            "saved": lambda: print_table("Unseen rows", ["Corpus", "`--fill`", "Saved"], saved()),
        }
    )
