from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import plain_kernel, random_embedding
from scipy.sparse import load_npz
from sklearn.feature_extraction.text import TfidfTransformer

from ccgtool.data.corpus import Corpus
from ccgtool.data.files import load, save
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.keywords import SIMILARITIES
from ccgtool.machine import limit_threads
from ccgtool.similarity.features import Measure
from ccgtool.tasks.kernel import kernel

TORI = [Torus((9,), (4,)), Torus((6, 5), (3, 2)), Torus((4, 3, 3), (2, 2, 3)), Torus((7,), (1,))]


def random_corpus(count, seed=0):
    return Corpus.of(Rows.of(np.random.default_rng(seed).poisson(1.0, (count, 25))))


@given(
    st.sampled_from(SIMILARITIES),
    st.sampled_from(["cells", "windows"]),
    st.sampled_from(TORI),
    st.integers(1, 3),
)
def test_every_similarity_equals_its_formula(similarity, of, torus, grids):
    old = random_embedding(14, 0, torus, grids, unplaced=[3])
    new = random_embedding(5, 1, torus, grids, unplaced=[0])
    measure = Measure(similarity, of)
    square, across = kernel([old], **vars(measure)), kernel([new], against=[old], **vars(measure))
    np.testing.assert_allclose(square.matrix, plain_kernel(old, old, similarity, of), atol=2e-5)
    np.testing.assert_allclose(across.matrix, plain_kernel(new, old, similarity, of), atol=2e-5)


def test_a_corpus_gives_scikit_learns_tfidf_with_the_idf_of_the_columns():
    old, new = random_corpus(30), random_corpus(4, seed=1)
    tfidf = TfidfTransformer(sublinear_tf=True).fit(old.counts.csr())
    expected = tfidf.transform(new.counts.csr()) @ tfidf.transform(old.counts.csr()).T
    np.testing.assert_allclose(kernel([new], against=[old]).matrix, expected.toarray(), atol=1e-6)


def test_raw_weighting_gives_products_of_counts():
    counts = (corpus := random_corpus(9)).counts.dense()
    expected = counts @ counts.T / (counts**2).sum(axis=1).mean()
    np.testing.assert_allclose(kernel([corpus], weighting="raw").matrix, expected, 1e-5)


def test_inputs_are_matched_by_id_and_averaged():
    one, other = random_embedding(20), random_embedding(20, seed=1, identity="another")
    shuffled = np.random.default_rng(0).permutation(20)
    expected = (plain_kernel(one, one) + plain_kernel(other, other)) / 2
    for second in (other, kernel([other])):
        np.testing.assert_allclose(kernel([one, second.take(shuffled)]).matrix, expected, atol=1e-5)


def test_tiles_and_threads_change_nothing():
    embedding = random_embedding(2100, grids=1)
    roots = np.sqrt(embedding.torus.spread(embedding.theta.dense()))
    dense, sparse = kernel([embedding]).matrix, kernel([embedding], top=3).matrix
    assert np.array_equal(dense, dense.T)
    np.testing.assert_allclose(dense, roots @ roots.T, atol=1e-5)
    kept = np.sort(sparse.data.reshape(-1, 3))
    np.testing.assert_allclose(kept, np.sort(dense)[:, -3:], atol=1e-6)
    np.testing.assert_allclose(dense[sparse.entry_rows(), sparse.indices], sparse.data, atol=1e-6)
    with limit_threads(1):
        assert np.array_equal(kernel([embedding]).matrix, dense)


def test_files_open_with_numpy_and_scipy(tmp_path):
    old, new, path = random_embedding(8), random_embedding(3, unplaced=[1]), tmp_path / "k.npz"
    save(kernel([old]), path)
    assert np.load(path)["kernel"].shape == (8, 8)
    save(kernel([new], against=[old], top=2), path)
    assert np.diff(load_npz(path).indptr).tolist() == [2, 0, 2]
    assert load(path).against == old.documents


@pytest.mark.parametrize("matrix", [np.full((4, 4), np.nan, "f"), np.ones((4, 3), "f")])
def test_a_damaged_kernel_is_refused(tmp_path, matrix):
    save(replace(kernel([random_embedding(4)]), matrix=matrix), tmp_path / "k.npz")
    with pytest.raises(CcgError, match="damaged"):
        load(tmp_path / "k.npz")


def test_a_kernel_too_large_for_memory_is_refused_up_front(monkeypatch):
    monkeypatch.setattr("ccgtool.machine.memory_bytes", lambda: 50_000)
    with pytest.raises(CcgError, match=r"top=50.*classify"):
        kernel([random_embedding(100)])


def test_unrelated_grids_are_refused():
    with pytest.raises(CcgError, match="unrelated grids"):
        kernel([random_embedding(4)], against=[random_embedding(4, identity="another")])


def test_an_approximate_top_is_of_one_embedding(sample):
    exact, rough = (kernel(sample / "embedding.npz", top=5, approximate=a) for a in (False, True))
    np.testing.assert_array_equal(exact.matrix.indices, rough.matrix.indices)
    for file, top in (("embedding.npz", None), ("corpus.npz", 5)):
        with pytest.raises(CcgError, match="approximate"):
            kernel(sample / file, top=top, approximate=True)
