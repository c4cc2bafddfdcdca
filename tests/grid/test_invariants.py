"""What holds on any torus and any counts."""

from itertools import pairwise

import numpy as np
import pytest
from generated import corpus_of, random_counts, random_grid
from hypothesis import given
from hypothesis import strategies as st

from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.grid.counts import Rounding, added, moved
from ccgtool.grid.em import Step
from ccgtool.grid.inference import Plan
from ccgtool.grid.schedule import choose_torus, ladder, schedule
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import fit

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
kinds = st.sampled_from(["ccg", "cg"])


@st.composite
def toruses(draw):
    dimensions = draw(st.integers(1, 4))
    longest = {1: 300, 2: 30, 3: 9, 4: 5}[dimensions]
    grid = tuple(draw(st.integers(1, longest)) for _ in range(dimensions))
    return Torus(grid, tuple(draw(st.integers(1, min(side, 9))) for side in grid))


@given(toruses(), seeds, kinds, st.integers(1, 12), st.sampled_from([0.0, 1.0]))
def test_a_pruned_step_conserves_each_words_mass(torus, rng, kind, keep, faint):
    counts, plan = random_counts(rng), Plan(4, 3, keep, quantum=0.01, wants_ratios=True)
    step = Step(
        random_grid(rng, torus),
        torus,
        kind,
        plan,
        Rounding.of(np.zeros(40), torus.size),
        faint=faint,
    )
    outcome = step(Rows.of(counts))
    np.testing.assert_allclose(outcome.counts.rows.row_sums(), counts.sum(axis=0), rtol=1e-4)
    np.testing.assert_allclose(outcome.counts.totals, outcome.counts.rows.column_sums(), rtol=1e-4)
    np.testing.assert_allclose(outcome.theta.row_sums(), 1, rtol=1e-5)


@given(toruses(), seeds)
def test_growing_conserves_each_words_mass(torus, rng):
    rungs = [*ladder(torus), torus]
    counts = random_grid(rng, rungs[0]).counts
    mass = counts.row_sums()
    for old, new in pairwise(rungs):
        counts = moved(counts, old, new, Rounding.of(np.zeros(40), new.size)).rows
        assert counts.width == new.size
        np.testing.assert_allclose(counts.row_sums(), mass, rtol=1e-4)


@given(seeds)
def test_rounding_thins_counts_and_keeps_their_mass(rng):
    counts = Rows.of(rng.random((5, 2000)) * 0.02)
    rounded = added(
        counts, counts, Rounding.of(np.full(5, 0.2), 2000, int(rng.integers(1000)))
    ).rows
    assert len(rounded.data) < 0.15 * len(counts.data)
    assert rounded.data.sum() == pytest.approx(2 * counts.data.sum(), rel=0.1)


@given(
    toruses(),
    seeds,
    kinds,
    st.integers(1, 40),
    st.integers(1, 30),
    st.sampled_from([1e-40, 1e-3, 1, 1e6, 1e36]),
)
def test_any_fit_gives_distributions_and_places_every_document(
    torus, rng, kind, n_documents, n_words, scale
):
    counts = scale * random_counts(rng, n_documents, n_words)
    corpus, weighting = corpus_of(counts), rng.choice(["log", "raw"]).item()
    model = fit(
        corpus, grid=torus.grid, window=torus.window, kind=kind, weighting=weighting, effort="quick"
    )
    assert model.pi.shape == (*torus.grid, n_words)
    assert model.pi.min() > 0
    np.testing.assert_allclose(model.pi.sum(axis=-1), 1, rtol=1e-4)
    np.testing.assert_allclose(embed(model, corpus).theta.row_sums(), counts.any(axis=1), rtol=1e-5)


@given(
    toruses(),
    st.integers(1, 10**7),
    st.integers(1, 3000),
    st.sampled_from(["quick", "normal", "thorough"]),
    st.sampled_from(["ccg", "cg"]),
)
def test_a_schedule_ends_on_the_torus_and_sweeps_every_document(
    torus, n_documents, length, effort, kind
):
    stages = schedule(torus, n_documents, n_documents * length, effort, kind)
    assert stages[-1].torus == torus
    assert all(stage.steps > 0 and 0 < stage.recipe.rate <= 1 for stage in stages)
    assert any(stage.batch is None for stage in stages)


def test_a_plain_grid_lays_out_half_of_a_small_corpus_at_a_time():
    *_, layout, _sweep, _settle = schedule(choose_torus(1000), 1000, 50_000, "normal", "cg")
    assert (layout.batch, layout.recipe.rate) == (500, 1)


def test_the_chosen_grid_grows_with_the_corpus():
    chosen = [str(choose_torus(count)) for count in (1, 50, 330, 3000, 100_000, 10**8)]
    assert chosen == ["16x16/4x4", "16x16/4x4", "24x24/4x4", "40x40/4x4", "80x80/4x4", "80x80/4x4"]
