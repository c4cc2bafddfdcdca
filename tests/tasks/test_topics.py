from dataclasses import replace

import numpy as np
import pytest

from ccgtool.data.files import Shards, load
from ccgtool.data.torus import neighbours
from ccgtool.data.vocabulary import telling_words
from ccgtool.grid.placing import MOST_WINDOWS, explain, main_windows, theta_of
from ccgtool.tasks.topics import find_topics


@pytest.fixture(scope="module")
def recipes(sample):
    return load(sample / "model.npz"), load(sample / "corpus.npz")


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_topics_are_connected_regions_that_cover_the_grid(recipes, count):
    regions = find_topics(*recipes, count).regions
    assert len(regions) == len(set(regions.of_cell)) == count
    assert regions.shares.sum() == pytest.approx(1)
    assert (np.diff(regions.shares) <= 0).all()
    for index in range(count):
        inside = regions.of_cell == index
        reached = np.arange(len(inside)) == inside.argmax()
        for _ in range(inside.sum()):
            reached = inside & (reached | reached[neighbours(regions.torus)].any(axis=1))
        assert (reached == inside).all()


def test_the_main_topic_and_runner_up_hold_most_of_the_cell_usage(recipes):
    topics = find_topics(*recipes)
    usage = topics.regions.totals(recipes[0].torus.spread(theta_of(topics.windows).dense()))
    np.testing.assert_allclose(topics.leading_shares, -np.sort(-usage)[:, :2], atol=1e-5)
    np.testing.assert_allclose(usage[np.arange(len(usage)), topics.main], usage.max(1), atol=1e-5)


def test_groups_average_to_the_whole(recipes):
    topics = find_topics(*recipes, by="Cuisine")
    mean = np.average(topics.group_shares, axis=0, weights=topics.groups.sizes)
    np.testing.assert_allclose(mean, topics.regions.shares, atol=1e-5)


def test_shards_give_what_the_whole_gives(recipes):
    model, corpus = recipes
    shards = Shards([corpus.take(slice(0, 90)), corpus.take(slice(90, None))], "corpus", "shards")
    whole, parts = (find_topics(model, each, by="cuisine") for each in (corpus, shards))
    assert whole.regions.words == parts.regions.words
    np.testing.assert_array_equal(whole.leading, parts.leading)
    np.testing.assert_array_equal(whole.group_shares, parts.group_shares)


def test_a_document_with_no_known_word_is_unplaced(recipes):
    model, corpus = recipes
    emptied = replace(corpus, counts=corpus.counts.where(corpus.counts.entry_rows() != 3))
    assert np.flatnonzero(find_topics(model, emptied).main < 0).tolist() == [3]


def test_a_corpus_with_other_words_is_matched_and_the_loss_reported(recipes, notes):
    model, corpus = recipes
    words = [
        word if column % 2 else f"other{column}"
        for column, word in enumerate(model.vocabulary.keys)
    ]
    other = replace(
        corpus.without_columns(), vocabulary=replace(corpus.vocabulary, words=words, folded=None)
    )
    share = corpus.counts.column_sums()[1::2].sum() / corpus.counts.data.sum()
    find_topics(model, other)
    assert f"The model knows {share:.1%} of the tokens." in notes.text


def test_windows_explain_each_word_at_most_once(recipes):
    model, corpus = recipes
    windows, words = main_windows(model, corpus.take(slice(0, 1))), corpus.counts.row(0)[0]
    explained = np.concatenate([window.words for window in explain(model, windows, words)])
    assert len(windows.data) <= MOST_WINDOWS
    assert len(set(explained)) == len(explained) > len(words) / 2
    assert set(explained) <= set(words)


def test_names_skip_repeats():
    names = ["apple", "apples", "soy sauce", "soy", "pie", "none"]
    assert telling_words(np.array([5, 4, 3, 2, 1, 0]), names) == ["apple", "soy sauce", "pie"]
