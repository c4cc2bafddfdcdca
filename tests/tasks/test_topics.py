from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from planted import read_rows

import ccgtool
from ccgtool.data.files import Shards, load
from ccgtool.data.sheets import Sheet
from ccgtool.data.vocabulary import telling_words
from ccgtool.errors import CcgError
from ccgtool.grid.placing import MOST_WINDOWS, explain, main_windows, theta_of
from ccgtool.tasks.topics import find_topics


@pytest.fixture(scope="module")
def recipes(sample):
    return load(sample / "model.npz"), load(sample / "corpus.npz")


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


def themed(n_themes, per_theme=60, seed=0):
    """Texts of one theme each among common words, and their themes."""
    random = np.random.default_rng(seed)
    letters = "abcdefghijklmnopqrstuvwxyz"
    themes = np.arange(n_themes * per_theme) % n_themes
    return themes, [
        " ".join(
            [f"own{letters[theme]}q{letters[word]}x" for word in random.integers(20, size=8)]
            + [f"any{letters[word]}{letters[word]}zz" for word in random.integers(26, size=4)]
        )
        for theme in themes
    ]


@pytest.mark.parametrize(
    "fitting",
    [
        {},
        {"kind": "cg"},
        {"ensemble": 3},
        {"grid": 60},
        {"grid": "6x6x6"},
        {"grid": "3x2", "window": "1x1"},
    ],
    ids=str,
)
def test_planted_themes_are_found_on_any_grid_and_each_has_land(fitting):
    themes, texts = themed(6)
    corpus = ccgtool.vectorize(texts)
    for given in corpus, corpus.counts.csr():
        topics = find_topics(ccgtool.fit(given, **fitting), given)
        assert len(set(zip(themes, topics.main, strict=True))) == len(topics.regions) == 6
        assert set(topics.regions.of_cell) == set(range(6))


@pytest.mark.parametrize("n_themes", [2, 3, 14])
def test_the_count_follows_the_corpus_not_its_size(n_themes):
    corpus = ccgtool.vectorize(themed(n_themes, 840 // n_themes)[1])
    assert len(find_topics(ccgtool.fit(corpus), corpus).regions) == n_themes


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_no_topic_is_empty_nameless_or_landless(recipes, count):
    topics = find_topics(*recipes, count)
    assert len(set(topics.regions.names) - {""}) == len(set(topics.regions.of_cell)) == count
    assert topics.sizes.all()
    assert topics.regions.shares.sum() == pytest.approx(1)
    assert (np.diff(topics.assigned.leading_shares) <= 0).all()


def test_documents_lie_in_their_topics_land(recipes):
    topics = find_topics(*recipes, 8)
    usage = topics.regions.usage(theta_of(main_windows(*recipes)))
    assert (usage.argmax(axis=1) == topics.main).mean() > 0.8


def test_topics_stay_put_for_any_corpus_and_after_continuing(recipes, notes):
    model, corpus = recipes
    whole = find_topics(model, corpus, 9)
    shards = Shards([corpus.take(slice(0, 90)), corpus.take(slice(90, None))], "corpus", "shards")
    new = ["Zorbs glimmer quaintly", "Quaintly the zorbs glimmer on", *corpus.texts[:5]]
    continued = ccgtool.fit({"text": new}, init=model)
    assert "2 documents here fit none of them: '1', '2'" in notes.text
    for other, rows, given in [
        (model, slice(None), shards),
        (continued, slice(None), corpus),
        (model, slice(7, 8), corpus.texts[7:8]),
    ]:
        topics = find_topics(other, given, 9)
        assert (topics.numbers, topics.regions.names) == (whole.numbers, whole.regions.names)
        assert np.array_equal(topics.assigned.leading, whole.assigned.leading[rows])
        assert np.array_equal(topics.assigned.leading_shares, whole.assigned.leading_shares[rows])


def test_rows_that_resemble_no_topic_get_none_and_are_counted(recipes, notes):
    texts = ["thanks", "n/a", "Parliament met at the end of a long, hot week", recipes[1].texts[0]]
    topics = find_topics(recipes[0], texts)
    assert [row[2] is None for row in topics.sheet().rows] == [True, True, True, False]
    assert "1 document with no topic" in notes.text
    assert (find_topics(*recipes).main < 0).mean() < 0.03


def test_no_bundle_is_one_document_however_often_it_is_repeated(recipes):
    texts = recipes[1].texts[:60]
    bundles = ccgtool.fit(ccgtool.vectorize(texts + texts[:1] * 30)).bundles
    assert (bundles.sizes.sum(), bundles.sizes.min()) == (60, 3)


def test_a_model_of_version_1_gets_topics_from_the_corpus(notes):
    folder = Path(__file__).parents[1] / "data" / "version_1"
    assert find_topics(folder / "model.npz", folder / "corpus.npz").sizes.all()
    assert "holds no topics, so these come from" in notes.text


def test_names_use_phrases_and_whole_chinese_words():
    random = np.random.default_rng(0)
    for phrases, fillers in [
        (
            ["exchange rate", "virtual card"],
            ["please check", "need", "today again", "wrong", "help with"],
        ),
        (["世界杯", "高考志愿"], ["今天", "消息", "最新", "公布", "分析"]),
    ]:
        space = " " * phrases[0].isascii()
        texts = [
            space.join([*random.choice(fillers, 2), phrases[row % 2], *random.choice(fillers, 2)])
            for row in range(200)
        ]
        corpus = ccgtool.vectorize(texts, max_df=1)
        topics = find_topics(ccgtool.fit(corpus), corpus, 2)
        assert {words[0] for words in topics.regions.words} == set(phrases)
        assert min(len(word) for words in topics.regions.words for word in words) > 1


def test_a_sheet_renames_merges_splits_and_sets_aside(ccg, sample, recipes, tmp_path):
    line = "topics", sample / "model.npz", sample / "corpus.npz"
    before = find_topics(*recipes, 6).main
    ccg(*line, "--count", 6, "--split", 5, "--write-names", sheet := tmp_path / "names.csv")
    rows = read_rows(sheet)
    assert [row["topic"] for row in rows] == ["1", "2", "3", "4", "5.1", "5.2", "6"]
    for row, name in zip(rows, ["Mains", "", "mains ", "Mains", "=Left", "Right"], strict=False):
        row["name"] = name
    Sheet(list(rows[0]), [list(row.values()) for row in rows]).save(
        edited := tmp_path / "edited.csv"
    )
    listed = ccg(*line, "--names", edited, "--json").json["topics"]
    assert [(each["topic"], each["name"]) for each in listed] == [
        (1, "Mains"),
        ("5.1", "=Left"),
        ("5.2", "Right"),
        (6, rows[6]["name"]),
    ]
    after = find_topics(*recipes, names=edited).main
    assert [set(after[before == topic]) for topic in range(6)] == [{0}, {-1}, {0}, {0}, {1, 2}, {3}]
    assert ccgtool.map(*recipes, names=edited).n_topics == 4
    assert "Mains" in ccgtool.figure(*recipes, names=edited).svg
    assert "your edits" in ccg(*line, "--count", 6, "--write-names", edited, code=1).err
    ccg(*line, "--names", edited, "--split", 6, "--write-names", edited)
    assert [row["name"] for row in read_rows(edited)][:2] == ["Mains", ""]


@pytest.mark.parametrize("typed", ["2", " 2 ", "2.0", "2,0", "２"])
def test_a_topics_number_may_be_spelled_as_a_spreadsheet_does(recipes, typed):
    assert list(find_topics(*recipes, 6, names={typed: "Soups"}))[1].name == "Soups"


def test_a_sheet_for_other_topics_is_refused(recipes, tmp_path):
    model, corpus = recipes
    find_topics(model, corpus, 6, write_names=(sheet := tmp_path / "names.csv"))
    for other, count in (model, 7), (ccgtool.fit(corpus, seed=1), 6):
        with pytest.raises(CcgError, match="was made for 6 topics of"):
            find_topics(other, corpus, count, names=sheet)
    with pytest.raises(CcgError, match="no topic 9"):
        find_topics(model, corpus, 6, names={9: "Soups"})


def test_groups_average_to_the_whole(recipes):
    topics = find_topics(*recipes, by="Cuisine")
    sizes = topics.comparison.breakdown.counts[0]
    for topic in topics:
        assert np.average(list(topic.by.values()), weights=sizes) == pytest.approx(
            topic.share, abs=1e-5
        )
