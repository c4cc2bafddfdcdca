import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccgtool.data.corpus import Corpus
from ccgtool.data.documents import Documents
from ccgtool.data.files import Shards
from ccgtool.data.model import Grid, Model
from ccgtool.data.rows import Rows
from ccgtool.data.snippets import snippet
from ccgtool.data.torus import Torus, neighbours
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.errors import CcgError
from ccgtool.tasks.search import search
from ccgtool.tasks.search.islands import find_islands


def model_of(torus, counts, words):
    grid = Grid.of(Rows.of(counts), np.full(len(words), 0.01, np.float32))
    idf = np.linspace(1, 3, len(words), dtype=np.float32)
    return Model(torus, (grid,), "x", Vocabulary(len(words), words), idf, np.zeros(0, "u8"), 1)


def corpus_of(model, texts):
    counts = [[text.split().count(word) for word in model.vocabulary.words] for text in texts]
    documents = Documents(texts, [""] * len(texts))
    return Corpus(Rows.of(counts), model.vocabulary, documents, {"text": texts}, ("text",))


@pytest.fixture(scope="module")
def kitchen():
    """A ring on which "fry" has two senses, and "rare" no cell at all."""
    words = ["fry", "deep", "batter", "wok", "soy", "cake", "rare"]
    counts = np.zeros((7, 30))
    counts[5] = 5
    counts[[0, 1, 2], 4:7], counts[[3, 4], 19:22], counts[0, 19:22] = 50, 50, 20
    model = model_of(Torus((30,), (3,)), counts, words)
    texts = ["fry deep batter", "stir fry wok soy", "cake", "stir deep fry", "wok soy rare", ""]
    return model, corpus_of(model, texts)


@pytest.mark.parametrize("shape", [((9,), (3,)), ((6, 5), (3, 2)), ((4, 3, 5), (3, 3, 1))])
def test_the_weighting_is_the_papers(shape):
    torus, random = Torus(*shape), np.random.default_rng(0)
    words = [f"w{letter}" for letter in "abcdefgh"]
    counts = random.random((8, torus.size)) * (random.random((8, torus.size)) < 0.4)
    counts[0, 1] = 1
    model, texts = model_of(torus, counts, words), ["wa wb wc", "wa wd", "we wf wb", "wg wh"]
    pi, windows = model.pi.reshape(torus.size, 8), list(map(set, torus.cells_of.tolist()))

    light = np.zeros(torus.size)
    above = pi[:, 0] - model.grids[0].background[0] / model.grids[0].totals
    for j in range(torus.size):
        near = [i for i in range(torus.size) if any({i, j} <= window for window in windows)]
        light[j] = above[near].sum()
    together = [any({"wa", word} <= set(text.split()) for text in texts) for word in words]

    # These two factors weight every word that names an island or is drawn on it.
    found = search(model, corpus_of(model, texts), "wa")
    np.testing.assert_allclose(found.light, light, atol=0.01 * light.max())
    assert found.co_occurs.tolist() == together
    assert {word for island in found for word in island.words} <= {"wb", "wc", "wd"}


def test_each_sense_is_an_island_with_its_own_words_and_documents(kitchen):
    deep, stir = search(*kitchen, "FRY").islands
    assert (deep.place, stir.place) == ((5,), (20,))
    assert deep.share > stir.share
    assert (set(deep.words[:2]), set(stir.words[:2])) == ({"deep", "batter"}, {"wok", "soy"})
    assert (set(deep.ids), stir.ids) == ({"fry deep batter", "stir deep fry"}, ["stir fry wok soy"])


@pytest.mark.parametrize("query", ["fry wok", '"stir fry"', "fry -deep", 'stir -"deep fry"'])
def test_more_words_narrow_the_search_even_if_the_model_lacks_one(kitchen, query):
    assert [island.ids for island in search(*kitchen, query).islands] == [["stir fry wok soy"]]


def test_no_island_is_listed_without_a_document(kitchen, tmp_path):
    found = search(*kitchen, "fry cake")
    assert (found.islands, list(found.sheet().rows), len(found.arrays()["rows"])) == ([], [], 0)


def test_a_match_that_lies_on_no_island_is_listed_apart(kitchen):
    model, _ = kitchen
    found = search(model, corpus_of(model, ["cake", "in 2004", "2004 wok"]), "2004")
    assert found.elsewhere.ids == ["in 2004"]
    assert [row[-4] for row in found.sheet().rows] == [1, None]


def test_a_word_that_no_cell_emits_still_finds_its_documents(kitchen):
    (island,) = search(*kitchen, "rare").islands
    assert island.ids == ["wok soy rare"]
    assert 20 in island.cells


@pytest.mark.parametrize("query", ["bater", "fry bater"])
def test_an_unknown_word_gets_the_nearest_spellings(kitchen, query):
    with pytest.raises(CcgError, match=r"'bater'.*Nearest: batter"):
        search(*kitchen, query)


@pytest.mark.parametrize("query", ["fry", "stir fry", "rare"])
def test_shards_give_what_the_whole_gives(kitchen, query):
    model, corpus = kitchen
    shards = Shards([corpus.take(slice(at, at + 2)) for at in (0, 2, 4)], "corpus", "shards")
    whole, parts = (search(model, each, query).islands for each in (corpus, shards))
    assert [(i.rows.tolist(), i.words) for i in whole] == [
        (i.rows.tolist(), i.words) for i in parts
    ]


def test_an_island_may_cross_every_edge():
    torus, levels = Torus((9, 9, 9), (2, 2, 2)), np.zeros((9, 9, 9))
    levels[np.ix_([0, -1], [0, -1], [0, -1])] = 100
    assert find_islands(torus, levels.reshape(1, -1)).shares.tolist() == [1]


@pytest.mark.parametrize(("other", "count"), [(12, 1), (15, 2)])
def test_touching_peaks_are_separated_only_by_a_real_dip(other, count):
    levels = np.zeros((1, 40))
    levels[0, [10, other]] = 100, 90
    islands = find_islands(Torus((40,), (4,)), levels)
    assert (islands.of_cell[10 : other + 1] >= 0).all()
    assert len(islands) == count


@given(
    st.integers(0, 999), st.sampled_from([((30,), (3,)), ((12, 9), (3, 2)), ((5, 6, 4), (2,) * 3)])
)
def test_islands_are_connected_and_ranked(seed, shape):
    torus, random = Torus(*shape), np.random.default_rng(seed)
    levels = random.integers(1, 256, (1, torus.size)) * (random.random(torus.size) < 0.1)
    islands = find_islands(torus, levels)
    assert islands.shares.tolist() == sorted(islands.shares, reverse=True)
    assert islands.shares.sum() < 1 + 1e-9
    for index, peak in enumerate(islands.peaks):
        inside, reached = islands.of_cell == index, np.arange(torus.size) == peak
        for _ in range(inside.sum()):
            reached = inside & (reached | reached[neighbours(torus)].any(axis=1))
        assert (reached == inside).all()


def test_a_snippet_is_one_line_around_the_whole_word():
    text = "A fryer.\n" + "word " * 100 + "then\tFry it " + "more " * 100
    line = snippet(text, ["fry"])
    assert line[0] == line[-1] == "…"
    assert "then Fry it" in line
    assert len(line) < 170
