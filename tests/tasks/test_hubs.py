from dataclasses import replace

import numpy as np
import pytest
from generated import corpus_of, planted

from ccgtool import embed, fit, load, rank_pairs, retrieve, save
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.grid import coarsening
from ccgtool.similarity import nearest
from ccgtool.similarity.features import Measure, Space
from ccgtool.similarity.hubs import FEWEST_IN_GROUP, SHARPNESS

TORUS = Torus((16, 16), (4, 4))
KNOWN, NEW = slice(1600), slice(1600, None)


@pytest.fixture(scope="module")
def sides():
    """Long documents, and the far shorter ones that go with them."""
    counts = planted(TORUS, length=120)[0].counts.dense()
    return corpus_of(counts[:, :500]), corpus_of(counts[:, 500:])


@pytest.fixture(scope="module")
def models(sides):
    first = fit(sides[0].take(KNOWN), TORUS.grid, TORUS.window, ensemble=2)
    return first, fit(sides[1].take(KNOWN), onto=embed(first, sides[0].take(KNOWN)))


@pytest.fixture(scope="module")
def placed(sides, models):
    return [embed(model, side.take(NEW)) for model, side in zip(models, sides, strict=True)]


def scores_of(*sides, **options):
    return np.array([match.score for match in retrieve(*sides, top=3, **options)])


@pytest.mark.parametrize("asking", [0, 1])
def test_scores_across_modalities_lose_each_targets_offset(placed, asking):
    queries, targets = placed[asking], placed[1 - asking]
    space, pairing = Space.around([targets], Measure("centred")), placed[1].pairing
    features = space.features(targets)
    growth = np.exp(SHARPNESS * pairing.means[1 - asking].astype(float) @ features.T)
    offsets = np.log(np.average(growth, axis=0, weights=pairing.sizes)) / SHARPNESS
    expected = space.features(queries) @ features.T - offsets
    best = -np.sort(-expected)[:, :3].ravel()
    assert scores_of(queries, targets) == pytest.approx(best, abs=1e-5)
    ranks = (expected >= expected.diagonal()[:, None]).sum(axis=1)
    assert rank_pairs(queries, targets).ranks == pytest.approx(ranks, abs=1)


@pytest.mark.parametrize("asking", [0, 1])
def test_offsets_bring_partners_forward(placed, asking):
    plain = [replace(side, pairing=None) for side in placed]
    areas = [rank_pairs(each[asking], each[1 - asking]).auc for each in (placed, plain)]
    assert areas[0] < areas[1]


def test_offsets_owe_nothing_to_the_batch_or_to_screening(placed, monkeypatch):
    targets, queries = placed
    together = scores_of(queries, targets)
    assert scores_of(queries.take(slice(7, 8)), targets) == pytest.approx(together[21:24], abs=1e-5)
    monkeypatch.setattr(nearest, "_FEWEST_SCREENED", 1)
    assert scores_of(queries, targets) == pytest.approx(together, abs=1e-5)


def test_a_halved_grid_has_the_offsets_of_the_whole(sides, models, monkeypatch):
    monkeypatch.setattr(coarsening, "MOST_IN_FULL", 100)
    second = fit(sides[1].take(KNOWN), onto=embed(models[0], sides[0].take(KNOWN)))
    queries, targets = embed(second, sides[1].take(NEW)), embed(models[0], sides[0].take(NEW))
    assert coarsening.smallest_form(queries).torus != TORUS
    halved = scores_of(queries, targets)
    monkeypatch.undo()
    assert scores_of(queries, targets) == pytest.approx(halved, abs=1e-4)


def test_one_modality_and_other_similarities_have_no_offsets(placed):
    first, second = placed
    plain = replace(second, pairing=None)
    assert np.array_equal(scores_of(second, second.take(KNOWN)), scores_of(plain, plain))
    linear = [scores_of(each, first, similarity="linear") for each in (second, plain)]
    assert np.array_equal(*linear)


def test_no_group_is_a_few_documents_or_their_copies(sides, models):
    assert models[1].pairing.sizes.min() >= FEWEST_IN_GROUP
    first, second = (corpus_of(side.counts.dense()[np.arange(300) % 6]) for side in sides)
    assert fit(second, onto=embed(models[0], first)).pairing is None


def test_files_keep_the_pairing_and_refuse_a_damaged_one(models, placed, tmp_path):
    for name, kept in ("model.npz", models[1]), ("embedding.npz", placed[1]):
        save(kept, tmp_path / name)
        assert load(tmp_path / name).pairing == kept.pairing is not None
    pairing = replace(kept.pairing, sizes=0 * kept.pairing.sizes)
    save(replace(kept, pairing=pairing), tmp_path / "damaged.npz")
    with pytest.raises(CcgError, match="pairing"):
        load(tmp_path / "damaged.npz")
