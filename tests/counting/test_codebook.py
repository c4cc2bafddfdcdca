import numpy as np
import pytest

from ccgtool.data.files import load

CENTRES = 1000 + 10 * np.eye(4, 8)


@pytest.fixture
def items(tmp_path):
    """Item n has n + 1 descriptors near centre n % 4."""
    random = np.random.default_rng(0)
    for n in range(12):
        (folder := tmp_path / "items" / "ab"[n % 2]).mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{n:02}.npy", CENTRES[n % 4] + random.normal(0, 0.1, (n + 1, 8)))
    np.save(tmp_path / "items" / "b" / "none.npy", np.zeros((0, 8)))
    return tmp_path / "items"


def test_descriptors_count_as_their_centre(ccg, items, tmp_path):
    ccg("vectorize", items, "--quantize", 4, "-o", tmp_path / "c.npz")
    corpus = load(tmp_path / "c.npz")
    assert corpus.documents.labels == ["a"] * 6 + ["b"] * 7
    assert corpus.counts.lengths.tolist() == [1] * 12 + [0]
    for row, item_id in enumerate(corpus.documents.ids[:12]):
        (word,), (count,) = corpus.counts.row(row)
        assert count == (n := int(item_id[2:])) + 1
        assert np.allclose(corpus.vocabulary.codebook[word], CENTRES[n % 4], atol=0.3)


def test_like_reuses_the_codebook(ccg, items, tmp_path):
    ccg("vectorize", items, "--quantize", 4, "--shard-size", 5, "-o", tmp_path / "shards")
    np.save(tmp_path / "stack.npy", np.stack([CENTRES[[0, 0]], CENTRES[[0, 2]]]))
    ccg(
        "vectorize", tmp_path / "stack.npy", "--like", tmp_path / "shards", "-o", tmp_path / "n.npz"
    )
    first, second = load(tmp_path / "shards").counts.indices[:2]
    new = load(tmp_path / "n.npz").counts.dense()
    assert new[:, [first, second]].tolist() == [[2, 0], [1, 1]]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((2, 5)), "5 features"),
        (np.full((2, 8), np.nan), "NaN"),
        (np.array([{}], object), "no plain array"),
    ],
)
def test_a_bad_item_is_named(ccg, items, array, cause, tmp_path):
    np.save(items / "b" / "odd.npy", array)
    error = ccg("vectorize", items, "--quantize", 4, "-o", tmp_path / "c.npz", code=1).err
    assert cause in error and "b/odd" in error


def test_wrong_calls(ccg, items, tmp_path):
    assert "--quantize" in ccg("vectorize", items, "-o", tmp_path / "c.npz", code=2).err
    assert (
        "only 78" in ccg("vectorize", items, "--quantize", 99, "-o", tmp_path / "c.npz", code=1).err
    )
