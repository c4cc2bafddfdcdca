from itertools import combinations

import numpy as np
import oracle
import pytest
from generated import planted

from ccgtool.data.files import load
from ccgtool.data.torus import Torus
from ccgtool.grid.completion import SHARPNESS, held_out, log_probabilities
from ccgtool.tasks.score import coherence
from ccgtool.tasks.tune import candidates

TORUS = Torus((7, 6), (3, 2))


def test_completion_is_the_oracles_probability_of_the_other_half():
    corpus, model = planted(TORUS, 20, words=50)
    given, asked = corpus.counts.take(slice(10)), corpus.counts.take(slice(10, 20))
    found, theta, pi = (
        log_probabilities(model, given, asked),
        np.ones((10, *TORUS.grid)),
        model.pi.astype(float),
    )
    for step in range(1, 9):
        theta = oracle.ccg_theta(given.dense(), theta, pi, TORUS.window)
        if step in SHARPNESS:
            expected = oracle.word_probabilities(theta, pi, TORUS.window)[asked.dense() > 0]
            np.testing.assert_allclose(found[SHARPNESS.index(step)], np.log(expected), atol=1e-3)


def test_npmi_and_diversity_equal_a_literal_version():
    corpus, model = planted(TORUS, 150, words=900, length=30)
    h, present = oracle.window_words(model.pi, TORUS.window), corpus.counts.dense() > 0
    tops = [np.argsort(-h[row, column])[:10] for row in (0, 3) for column in (0, 2, 4)]
    values = []
    for a, b in (pair for top in tops for pair in combinations(present.T[top], 2)):
        joint = (a & b).mean()
        values.append(np.log(joint / a.mean() / b.mean()) / -np.log(joint) if joint else -1)
    assert coherence(model, corpus) == pytest.approx((np.mean(values), len(np.unique(tops)) / 60))


def test_training_documents_are_never_scored_as_held_out(ccg, sample, sample_csv, tmp_path):
    result = ccg("score", sample / "model.npz", sample / "corpus.npz", "--json")
    assert result.json["perplexity"] is None
    assert "--holdout" in result.err
    assert -1 < result.json["npmi"] < 1
    ccg("vectorize", sample_csv, "--max-words", 100, "-o", tmp_path / "fewer.npz")
    ccg("info", sample / "corpus.npz", "-o", tmp_path / "counts.mtx")
    for name in ("fewer.npz", "counts.mtx"):
        assert held_out(load(sample / "model.npz"), load(tmp_path / name)).training_documents == 330


def test_holdout_is_the_short_way(ccg, sample, tmp_path):
    corpus, model = sample / "corpus.npz", tmp_path / "model.npz"
    summary = ccg("fit", corpus, "--holdout", 0.2, "-o", model).err
    scores = ccg("score", model, corpus, "--json").json
    assert f"perplexity {scores['perplexity']:,.0f}" in summary
    assert scores["perplexity"] < 0.85 * scores["unigram_perplexity"]
    assert scores["held_out"] + load(model).n_documents == 330
    assert 45 < scores["held_out"] < 90


@pytest.mark.parametrize(
    ("flags", "measure", "best"), [((), "perplexity", min), (("--use-labels",), "accuracy", max)]
)
def test_tune_writes_the_best_model_fitted_to_every_document(
    ccg, sample, tmp_path, flags, measure, best
):
    sizes = ("--grid", "3x3,16x16", "--window", "2x2,4x4")
    result = ccg(
        "tune", sample / "corpus.npz", *sizes, *flags, "--json", "-o", tmp_path / "best.npz"
    ).json
    assert len(result["trials"]) == 3
    assert result["best"] == best(result["trials"], key=lambda trial: trial[measure])
    assert result["best"]["grid"] == [16, 16]
    model = load(tmp_path / "best.npz")
    assert (list(model.torus.window), model.n_documents) == (result["best"]["window"], 330)


def test_tune_tries_the_size_that_fit_picks():
    assert list(map(str, candidates(3000))) == ["24x24/4x4", "40x40/4x4", "57x57/4x4", "80x80/4x4"]
