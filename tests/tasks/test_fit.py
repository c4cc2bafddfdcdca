from dataclasses import replace

import numpy as np
import pytest
from generated import corpus_of, planted

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import load
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError, UsageError
from ccgtool.grid.completion import held_out
from ccgtool.grid.windows import cell_usage
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import fit
from ccgtool.tasks.score import score

TORUS = Torus((12, 12), (3, 3))
SETTINGS = {"grid": TORUS.grid, "window": TORUS.window}


@pytest.fixture(scope="module")
def corpus():
    return planted(TORUS)[0]


def roots(model, corpus):
    return np.sqrt(cell_usage(embed(model, corpus).theta_of(0), model.torus))


def recall_at_1(queries, targets):
    queries, targets = queries - targets.mean(axis=0), targets - targets.mean(axis=0)
    scores = queries @ targets.T / np.linalg.norm(targets, axis=1)
    return np.mean(scores.argmax(axis=1) == np.arange(len(queries)))


@pytest.mark.parametrize(
    ("torus", "kind"),
    [
        (TORUS, "ccg"),
        (Torus((96,), (4,)), "ccg"),
        (Torus((6, 6, 6), (2, 2, 2)), "ccg"),
        (Torus((20,), (1,)), "ccg"),
        (TORUS, "cg"),
    ],
    ids=str,
)
def test_a_planted_grid_is_recovered(torus, kind):
    corpus, truth = planted(torus, 2300, windows=3 if kind == "ccg" else 1)
    model = fit(
        corpus.take(slice(2000)), grid=torus.grid, window=torus.window, kind=kind, weighting="raw"
    )
    ours, true = (
        held_out(m, corpus.take(slice(2000, None))) for m in (model, replace(truth, kind=kind))
    )
    gained = np.log(ours.unigram_perplexity / ours.perplexity)
    assert gained > 0.8 * np.log(ours.unigram_perplexity / true.perplexity) > 0.3


def test_labels_never_reach_the_fit(corpus):
    labelled = replace(corpus, documents=Documents.numbered(2000, list("ab" * 1000)))
    assert fit(labelled, **SETTINGS).identity == fit(corpus, **SETTINGS).identity


def test_an_ensemble_holds_different_grids_best_first_and_predicts_better_than_their_mean(corpus):
    model = fit(corpus, **SETTINGS, ensemble=3, holdout=0.1)
    assert len({grid.fingerprint() for grid in model.grids}) == 3
    alone = [held_out(replace(model, grids=(grid,)), corpus).perplexity for grid in model.grids]
    assert alone[0] < alone[2]
    assert held_out(model, corpus).perplexity < np.mean(alone)
    theta = embed(model, corpus).theta.dense().reshape(len(corpus), 3, -1)
    np.testing.assert_allclose(theta.sum(axis=2), 1, rtol=1e-5)


def test_a_documents_place_does_not_depend_on_its_batch(sample):
    model, corpus = load(sample / "model.npz"), load(sample / "corpus.npz")
    together = embed(model, corpus).theta.dense()
    for rows in (np.array([7]), np.arange(300, 100, -3)):
        np.testing.assert_array_equal(embed(model, corpus.take(rows)).theta.dense(), together[rows])


@pytest.mark.parametrize("weighting", ["log", "raw"])
@pytest.mark.parametrize("intruder", ["repeated", "enormous"])
def test_neither_identical_answers_nor_one_enormous_document_take_over(intruder, weighting):
    counts = planted(TORUS, 300, length=12)[0].counts.dense()
    junk = np.ones((900, 2)) if intruder == "repeated" else np.full((1, 20_000), 9)
    both = np.block([[counts, np.zeros((300, junk.shape[1]))], [np.zeros((len(junk), 600)), junk]])
    model = fit(corpus_of(both), **SETTINGS, weighting=weighting, beta=1e-6)
    assert (model.pi[..., 600:].sum(axis=-1) > 0.5).mean() < 0.15


def test_long_training_on_rare_words_leaves_no_nan_and_no_dead_cell():
    corpus = planted(TORUS, 400, words=5000, length=15)[0]
    model = fit(corpus, **SETTINGS, effort="thorough")
    assert np.isfinite(np.log(model.pi)).all()
    assert score(model, corpus).grid_in_use > 0.95


def test_continuing_keeps_the_layout_and_learns_new_words(corpus):
    counts, model = corpus.counts.dense(), fit(corpus.take(slice(1500)), **SETTINGS)
    twin = counts[1500:].sum(axis=0).argmax()
    words = [*corpus.vocabulary.words[::-1], "newcomer"]
    later = corpus_of(np.c_[counts[1500:, ::-1], counts[1500:, twin]], words=words)
    continued = fit(later, init=model)
    assert continued.identity != model.identity
    assert continued.vocabulary.words == [*corpus.vocabulary.words, "newcomer"]
    assert continued.n_documents == 2000
    old = corpus.take(slice(200))
    assert recall_at_1(roots(continued, old), roots(model, old)) > 0.95
    h = TORUS.window_means(continued.grids[0].pi_of([twin, 600]))
    assert np.corrcoef(h)[0, 1] > 0.7
    assert held_out(continued, corpus.take(slice(1500))).perplexity is None
    with pytest.raises(UsageError, match="grid="):
        fit(later, grid=(20, 20), init=model)


def test_a_learnt_alpha_is_small_and_predicts_well(corpus):
    plain, learnt = (fit(corpus, **SETTINGS, alpha=alpha, holdout=0.1) for alpha in (1, "learn"))
    assert 0.5 < learnt.grids[0].alpha.sum() < 20
    assert held_out(learnt, corpus).perplexity < 1.07 * held_out(plain, corpus).perplexity


@pytest.mark.parametrize("kind", ["ccg", "cg"])
def test_a_second_modality_finds_its_partners(corpus, kind):
    counts = corpus.counts.dense()
    ids = Documents([f"item{row}" for row in range(2000)], [""] * 2000)
    left, right = (
        replace(corpus_of(side), documents=ids) for side in (counts[:, :300], counts[:, 300:])
    )
    model = fit(left.take(slice(1950)), **SETTINGS, kind=kind, ensemble=2)
    embedding = embed(model, left.take(slice(1950)))
    other = fit(right.take(np.random.default_rng(0).permutation(1950)), onto=embedding)
    assert (other.identity, other.kind, len(other.grids)) == (model.identity, kind, 2)
    new = slice(1950, None)
    assert recall_at_1(roots(other, right.take(new)), roots(model, left.take(new))) > 0.35
    with pytest.raises(CcgError, match="item1999"):
        fit(right.take(np.r_[:1949, 1999]), onto=embedding)


def test_stacked_corpora_share_their_words():
    first, second = corpus_of(np.eye(2), words=["a", "b"]), corpus_of(np.eye(2), words=["c", "a"])
    model = fit(Corpus.stack([first, second]))
    assert model.vocabulary.words == ["a", "b", "c"]
    np.testing.assert_allclose(model.idf, 1 + np.log(5 / np.array([3, 2, 2])), rtol=1e-6)
