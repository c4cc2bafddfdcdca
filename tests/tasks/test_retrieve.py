from pathlib import Path

import numpy as np
import pytest
from planted import plain_kernel, random_embedding, themed_rows
from scipy.stats import rankdata

from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.grid.coarsening import smallest_form
from ccgtool.keywords import SIMILARITIES
from ccgtool.similarity import nearest
from ccgtool.tasks.embed import embed
from ccgtool.tasks.fit import fit
from ccgtool.tasks.kernel import kernel
from ccgtool.tasks.retrieve import Match, retrieve
from ccgtool.tasks.retrieve.pairs import rank_pairs
from ccgtool.tasks.vectorize import vectorize


def in_shards(embedding, size):
    starts = range(0, len(embedding), size)
    return Shards([embedding.take(slice(at, at + size)) for at in starts], "embedding", "shards")


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_the_top_targets_are_exact_across_tiles(similarity):
    queries, targets = random_embedding(6, seed=1), random_embedding(2300, unplaced=[5])
    scores = plain_kernel(queries, targets, similarity)
    found = list(retrieve(queries, targets, top=4, similarity=similarity))
    assert [match.target for match in found] == [f"d{at}" for at in np.argsort(-scores)[:, :4].flat]
    assert [match.rank for match in found] == [1, 2, 3, 4] * 6
    np.testing.assert_allclose(
        [m.score for m in found], -np.sort(-scores)[:, :4].ravel(), atol=1e-5
    )


def test_neighbours_are_never_the_document_itself_nor_unplaced():
    found = list(retrieve(random_embedding(6, unplaced=[2]), top=50))
    assert [match for match in found if match.query == "d2"] == [Match("d2")]
    assert len(found) == 1 + 5 * 4
    assert not any(match.target in (match.query, "d2") for match in found)


def test_shards_give_what_the_whole_gives():
    whole, other = random_embedding(50), random_embedding(50, seed=1)
    expected = [match[:3] for match in retrieve(whole, top=3)]
    assert [match[:3] for match in retrieve(in_shards(whole, 16), top=3)] == expected
    streamed = rank_pairs(in_shards(whole, 16), in_shards(other, 9))
    assert np.array_equal(streamed.ranks, rank_pairs(whole, other).ranks)


def test_a_query_does_not_depend_on_its_batch():
    queries, targets = random_embedding(9, seed=1), random_embedding(40)
    alone, together = (
        list(retrieve(queries.take(slice(1)), targets)),
        list(retrieve(queries, targets)),
    )
    assert [match.target for match in alone] == [match.target for match in together[:10]]


def test_pairs_are_ranked_by_id():
    queries, targets = random_embedding(60, seed=1), random_embedding(60)
    expected = rankdata(-plain_kernel(queries, targets, "centred"), axis=1).diagonal()
    found = rank_pairs(queries, targets.take(np.arange(60)[::-1]))
    assert np.array_equal(found.ranks, expected)
    inspected, error = found.error_curve()
    assert (error[0], error[-1]) == (1, 0)
    assert 100 * np.trapezoid(error, inspected) == pytest.approx(found.auc, abs=1)
    perfect = rank_pairs(targets, targets)
    assert (perfect.auc, perfect.recall_at(1), perfect.median_rank) == (0, 1, 1)


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_a_constant_scorer_is_at_chance(similarity):
    queries = random_embedding(37)
    same = queries.take(np.zeros(37, int))
    targets = type(same)(same.theta, same.torus, same.identity, Documents.numbered(37))
    found = rank_pairs(queries, targets, similarity=similarity)
    assert (found.auc, found.recall_at(1)) == (50, 0)


def test_an_unplaced_query_is_at_chance_and_is_counted():
    found = rank_pairs(random_embedding(9, unplaced=[4]), random_embedding(9))
    assert (found.ranks[4], found.n_unplaced) == (5, 1)


def test_grids_of_one_shape_from_two_fits_are_refused():
    with pytest.raises(CcgError, match="unrelated grids"):
        list(retrieve(random_embedding(4), random_embedding(4, identity="another")))


@pytest.fixture(scope="module")
def reviews():
    return vectorize(Path(__file__).parent.parent / "cases" / "words" / "negation.csv")


@pytest.mark.parametrize(("query", "label"), [("was good", "happy"), ("was not good", "unhappy")])
def test_a_query_tells_good_from_not_good(reviews, query, label):
    found = list(retrieve(reviews, query=query, top=5))
    assert {(match.label, match.snippet.split(" ", 2)[2]) for match in found} == {(label, query)}


def test_corpora_are_compared_by_negations_and_pairs():
    targets = vectorize(["Very good", "Not good", "good not bad"])
    found = list(retrieve(vectorize(["Not good at all", "not"], stop_words="none"), targets))
    assert [match.target for match in found if match.rank == 1] == ["2", "2"]
    assert max(match.score for match in found if match.target == "1") < 0.9


def test_terms_come_from_the_targets_alone_in_any_shards(reviews, tmp_path, guarded_loops):
    texts = reviews.texts
    shards = vectorize(texts, shard_size=7, output=tmp_path / "shards")
    asked = ["the pool was not nice", "unheard of, but clean"]
    expected = [match[1:4] for match in retrieve(vectorize(texts), query=asked)]
    assert [match[1:4] for match in retrieve(shards, query=asked)] == expected
    assert [match[1:4] for match in retrieve(vectorize(asked), shards)] == expected
    assert [match[1:4] for match in retrieve(shards, query=asked[0])] == expected[:10]
    assert rank_pairs(shards, vectorize(texts)).recall_at(1) == 1


def test_counts_without_texts_are_compared_by_their_words(reviews):
    found = list(retrieve(reviews.without_columns(), reviews, top=2))
    assert [match.score for match in found[:2]] == pytest.approx([1, 1])


@pytest.mark.parametrize("similarity", ["centred", "hellinger", "linear"])
@pytest.mark.parametrize("torus", [Torus((13, 10), (4, 6)), Torus((61,), (8,))])
def test_screening_and_holding_less_change_no_result(similarity, torus, monkeypatch):
    queries, targets = (
        random_embedding(30, 1, torus, unplaced=[2]),
        random_embedding(900, 0, torus, unplaced=[5]),
    )

    def found():
        matches = [
            *retrieve(queries, targets, top=3, similarity=similarity),
            *retrieve(targets, top=3, similarity=similarity),
        ]
        return [match.score or 0 for match in matches]

    plain = found()
    monkeypatch.setattr(nearest, "_FEWEST_SCREENED", 1)
    monkeypatch.setattr(nearest, "_FEWEST_FEATURES", 1)
    assert found() == pytest.approx(plain, rel=1e-5, abs=2e-6)
    monkeypatch.setattr(nearest, "HELD_BYTES", 200_000)
    assert found() == pytest.approx(plain, rel=1e-5, abs=2e-6)


def test_an_approximate_search_finds_nearly_all(monkeypatch):
    corpus = vectorize(row["text"] for row in themed_rows(3000))
    embedding = embed(fit(corpus, "24x24"), corpus)
    monkeypatch.setattr(nearest, "LIST_SIZE", 80)
    monkeypatch.setattr(nearest, "LISTS_SEARCHED", 12)
    exact, quick = (
        {m[:3:2]: m.score for m in retrieve(embedding, approximate=each)} for each in (False, True)
    )
    shared = exact.keys() & quick.keys()
    assert 0.95 < len(shared) / len(exact) < 1 and len(quick) == len(exact)
    assert all(exact[pair] == pytest.approx(quick[pair], abs=1e-5) for pair in shared)


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_a_halved_grid_gives_the_similarities_of_the_whole(similarity):
    corpus = vectorize(row["text"] for row in themed_rows(60))
    embedding = embed(fit(corpus, "52x52", "4x4", ensemble=2), corpus)
    assert smallest_form(embedding).torus == Torus((26, 26), (2, 2))
    expected = plain_kernel(embedding, embedding, similarity)
    np.testing.assert_allclose(kernel(embedding, similarity=similarity).matrix, expected, atol=1e-4)
