import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ccgtool
from ccgtool import ComponentialCountingGrid, CountingGrid

KINDS = [ComponentialCountingGrid, CountingGrid]


@pytest.fixture(scope="module")
def corpus(sample):
    return ccgtool.load(sample / "corpus.npz")


@pytest.fixture(scope="module")
def counts(corpus):
    return corpus.counts.csr()


@parametrize_with_checks(
    [ComponentialCountingGrid(effort="quick"), CountingGrid(grid=6, window=2, effort="quick")]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_fits_the_model_that_the_command_fits(sample, corpus, counts):
    model = ccgtool.load(sample / "model.npz")
    for data, jobs in (corpus, 1), (counts, -1), (counts.toarray(), 3):
        assert ComponentialCountingGrid(n_jobs=jobs).fit(data).model_.identity == model.identity


def test_it_classifies_better_than_lda_in_the_same_pipeline(corpus):
    def accuracy(step):
        steps = make_pipeline(CountVectorizer(stop_words="english"), step, LogisticRegression())
        return cross_val_score(steps, corpus.texts, corpus.documents.labels, cv=2).mean()

    lda = accuracy(LatentDirichletAllocation(20, random_state=0))
    assert accuracy(ComponentialCountingGrid()) > lda + 0.1
    assert accuracy(ComponentialCountingGrid(20)) > lda


@pytest.mark.parametrize("count", [1, 7, 20])
@pytest.mark.parametrize("kind", KINDS)
def test_n_components_keeps_ldas_shapes_and_sums(kind, count, counts):
    estimator = kind(count)
    found = estimator.fit_transform(counts)
    assert found.shape == (counts.shape[0], count)
    assert estimator.components_.shape == (count, counts.shape[1])
    assert np.allclose(found.sum(axis=1), 1, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_features_and_components_agree(kind, counts):
    fitted = kind(grid="8x8", window=(2, 2), ensemble=2).fit(counts)
    rows = np.vstack([counts[:20].toarray(), np.zeros(counts.shape[1])])
    roots, cells, windows = (
        kind.from_model(fitted.model_, features=name) for name in ("roots", "cells", "windows")
    )
    usage = cells.transform(rows)
    assert usage.shape[1] == len(set(fitted.get_feature_names_out())) == 128
    assert np.allclose(usage.sum(axis=1), 1, atol=1e-4)
    assert np.allclose(usage[-1], 1 / 128)
    assert np.allclose(roots.transform(rows) ** 2, usage, atol=1e-6)
    assert np.array_equal(roots.transform(rows), fitted.transform(rows))
    assert np.allclose(cells.components_.sum(axis=1), 1, atol=1e-4)
    by_windows = windows.transform(rows) @ windows.components_
    assert np.allclose(usage @ cells.components_, by_windows, atol=1e-6)


def test_a_search_passes_over_a_grid_that_is_too_small(counts):
    search = GridSearchCV(ComponentialCountingGrid(window="2x2"), {"grid": ["2x2", "8x8"]}, cv=3)
    assert search.fit(counts).best_params_ == {"grid": "8x8"}


def test_perplexity_is_the_commands_and_covers_training_rows_too(corpus):
    train, test = corpus.take(slice(0, 260)), corpus.take(slice(260, None))
    fitted = ComponentialCountingGrid().fit(train)
    held_out = ccgtool.score(fitted.model_, test).held_out
    assert fitted.perplexity(test) == held_out.perplexity > fitted.perplexity(train) > 1
    assert np.exp(-fitted.score(test) / held_out.tokens) == pytest.approx(held_out.perplexity)


def test_partial_fit_learns_from_each_batch_and_fit_starts_again(counts):
    estimator = ComponentialCountingGrid(grid="12x12").partial_fit(counts[:100])
    before, components = estimator.perplexity(counts[280:]), estimator.components_
    estimator.partial_fit(counts[100:280]).partial_fit(0 * counts[:2])
    assert estimator.perplexity(counts[280:]) < before
    assert estimator.model_.n_documents == 280
    assert not np.array_equal(estimator.components_, components)
    assert np.array_equal(estimator.fit(counts[:100]).components_, components)


def test_a_model_goes_to_the_commands_and_comes_back(ccg, sample, corpus, counts, tmp_path):
    fitted = ComponentialCountingGrid(12).fit(counts, words=corpus.vocabulary)
    ccgtool.save(fitted.model_, path := tmp_path / "model.npz")
    assert ccg("search", path, sample / "corpus.npz", "fry", "--json").json["islands"]
    ccg("map", path, sample / "corpus.npz", "-o", tmp_path / "map.html")
    loaded = ComponentialCountingGrid.from_model(ccgtool.load(path), features="cells")
    assert np.allclose(loaded.transform(counts), fitted.transform(corpus), atol=1e-5)
    assert clone(loaded).fit(counts).model_.identity == fitted.model_.identity
    with pytest.raises(ValueError, match="Use ComponentialCountingGrid"):
        CountingGrid.from_model(fitted.model_)


@pytest.mark.parametrize(
    "wrong", [{"grid": 2.5}, {"grid": "big"}, {"features": "theta"}, {"n_components": 0}]
)
def test_wrong_parameters_are_named(wrong, counts):
    with pytest.raises(ccgtool.UsageError, match=str(*wrong.values())):
        ComponentialCountingGrid(**wrong).fit(counts)
