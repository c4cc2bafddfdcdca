from pathlib import Path

import numpy as np
import pytest
from planted import plain_kernel, random_embedding
from scipy.stats import rankdata

from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.keywords import SIMILARITIES
from ccgtool.similarity import ranking
from ccgtool.tasks.retrieve import Match, rank_pairs, retrieve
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


@pytest.mark.parametrize("similarity", ["centred", "hellinger", "linear"])
@pytest.mark.parametrize("torus", [Torus((13, 10), (4, 6)), Torus((61,), (8,))])
def test_screening_skips_pairs_and_changes_no_result(similarity, torus, monkeypatch):
    queries, targets = (
        random_embedding(30, 1, torus, unplaced=[2]),
        random_embedding(6000, 0, torus),
    )
    plain = list(retrieve(queries, targets, top=3, similarity=similarity))
    skipped, scores = [], ranking.Screen.scores

    def watched(*arguments):
        skipped.append(np.isinf(found := scores(*arguments)).mean())
        return found

    monkeypatch.setattr(ranking.Screen, "scores", watched)
    monkeypatch.setattr(ranking, "_FEWEST_QUERIES", 1)
    monkeypatch.setattr(ranking, "_MOST_RESCORED", 1)
    screened = list(retrieve(queries, targets, top=3, similarity=similarity))
    assert [match[:3] for match in screened] == [match[:3] for match in plain]
    assert max(skipped) > 0.5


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
