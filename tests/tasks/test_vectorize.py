import csv
import json
import pickle
import re

import numpy as np
import pytest

from ccgtool.counting import pruning
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.files import load, save, shard_paths
from ccgtool.errors import CcgError
from ccgtool.inputs import from_counts
from ccgtool.machine import limit_threads
from ccgtool.readers import tables
from ccgtool.tasks.vectorize import vectorize

GERMAN = [
    "Der Mann steht mit einem Hund auf der Straße und wartet, weil er nicht nach Hause will.",
    "Wir haben uns über das Essen sehr gefreut, aber es war auch schon etwas kalt für die Kinder.",
]
SPANISH = [
    "El hombre está en la calle con un perro, porque no quiere ir a su casa por ahora.",
    "Los niños comen una sopa que es muy buena, pero ya se enfría para todos como siempre.",
]


@pytest.fixture(scope="module")
def recipes(sample_csv):
    with sample_csv.open(encoding="utf-8", newline="") as stream:
        return [row["text"] for row in csv.DictReader(stream)]


def bag(corpus, row):
    columns, counts = corpus.counts.row(row)
    return {corpus.vocabulary.words[c]: n for c, n in zip(columns, counts, strict=True)}


def test_counts_agree_with_scikit_learn(recipes):
    from sklearn.feature_extraction.text import CountVectorizer

    texts = [re.sub("[^a-z]", " ", text.lower()) for text in recipes]
    theirs = CountVectorizer(min_df=3, max_df=0.2)
    expected = theirs.fit_transform(texts).toarray()
    corpus = vectorize(texts, stop_words="none", min_df=3, max_df=0.2)
    assert corpus.vocabulary.words == list(theirs.get_feature_names_out())
    assert np.array_equal(corpus.counts.dense(), expected)


def test_empty_and_all_stop_word_rows_keep_their_places():
    corpus = vectorize(["", "pepper pepper salt", "the and of", "salt"])
    assert [bag(corpus, row) for row in range(4)] == [{}, {"pepper": 2, "salt": 1}, {}, {"salt": 1}]
    assert corpus.documents.ids == ["1", "2", "3", "4"]


@pytest.mark.parametrize("texts", [GERMAN, SPANISH, GERMAN + SPANISH])
def test_function_words_go_in_the_languages_of_the_corpus(texts):
    words = set(vectorize(texts).vocabulary.words)
    assert not words & {"der", "und", "nicht", "el", "porque", "que"}
    assert words & {"Mann", "hombre"}


def test_keywords_are_not_taken_for_a_language():
    words = vectorize(["dal, pita, chile de arbol, pie", "ham, tuna, mole"]).vocabulary.words
    assert words == ["arbol", "chile", "dal", "de", "ham", "mole", "pie", "pita", "tuna"]


def test_stop_words_from_a_language_and_a_file(tmp_path):
    (tmp_path / "mine.txt").write_text("SALT\r\n")
    wording = {"stop_words": f"English,{tmp_path / 'mine.txt'}"}
    assert vectorize(["the salt and pepper"], **wording).vocabulary.words == ["pepper"]


def test_defaults_do_not_wreck_a_corpus_of_few_words():
    assert vectorize(["red green", "red blue", "green blue"] * 40).vocabulary.size == 3


def test_max_words_keeps_the_commonest():
    wording = {"max_words": 2}
    assert vectorize(["aa zz zz mm mm mm"], **wording).vocabulary.words == ["mm", "zz"]


def test_stems_are_shown_as_their_commonest_word():
    corpus = vectorize(["berries berries berry", "fried"], stem="en")
    assert bag(corpus, 0) == {"berries": 3}
    (key,) = Tokenizer.of(corpus.vocabulary).keys("The FRYING")
    assert corpus.vocabulary.words[corpus.vocabulary.column_of[key]] == "fried"


def test_phrases_do_not_cross_punctuation_or_stop_words():
    texts = [f"stir-fry the w{n}, salt, pepper and w{n + 1}. Stir fry" for n in range(9)]
    corpus = vectorize(texts, phrases=True)
    assert [word for word in corpus.vocabulary.words if " " in word] == ["stir fry"]
    assert bag(corpus, 0)["stir fry"] == bag(corpus, 0)["fry"] == 2
    assert Tokenizer.of(corpus.vocabulary).keys("a stir fry") == ["stir", "fry", "stir fry"]


@pytest.mark.parametrize(
    "wording", [{}, {"stem": "english", "phrases": True, "strip": ["html"]}, {"stop_words": "none"}]
)
def test_like_repeats_the_counts_whatever_the_batch(recipes, wording, tmp_path):
    texts = [f"<p class=salt>{text}</p>" for text in recipes]
    save(vectorize(texts, **wording), tmp_path / "c.npz")
    whole = load(tmp_path / "c.npz")
    some = vectorize(texts[40:43], like=whole.vocabulary)
    assert np.array_equal(some.counts.dense(), whole.counts.dense()[40:43])
    assert np.array_equal(some.text_hashes, whole.text_hashes[40:43])


def test_batches_and_threads_never_change_the_bytes(recipes, monkeypatch, tmp_path):
    wording = {"stem": "en", "phrases": True}
    with limit_threads(1):
        save(vectorize(recipes, **wording), tmp_path / "one.npz")
    monkeypatch.setattr(tables, "BATCH_ROWS", 23)
    with limit_threads(3):
        save(vectorize(recipes, **wording), tmp_path / "many.npz")
    assert (tmp_path / "one.npz").read_bytes() == (tmp_path / "many.npz").read_bytes()


def test_a_full_tally_forgets_only_rare_words(monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 10)
    monkeypatch.setattr(pruning, "MAX_CANDIDATES", 40)
    corpus = vectorize([f"rare{n} common{n % 4} common{n % 4}" for n in range(200)])
    assert corpus.vocabulary.words == ["common0", "common1", "common2", "common3"]
    assert corpus.counts.data.sum() == 400


def test_shards_hold_the_same_corpus_through_a_runner_that_pickles(
    sample_csv, tmp_path, monkeypatch
):
    def remote(function, items):
        for item in items:
            call, argument = pickle.loads(pickle.dumps((function, item)))
            yield pickle.loads(pickle.dumps(call(argument)))

    whole = vectorize(sample_csv)
    monkeypatch.setattr("ccgtool.tasks.vectorize.in_stream", remote)
    sharded = vectorize([sample_csv], output=tmp_path / "shards", shard_size=100)
    paths = shard_paths(tmp_path / "shards")
    assert sorted((tmp_path / "shards").iterdir()) == paths
    assert [len(load(path)) for path in paths[:-1]] == [100] * (len(paths) - 1)
    assert sharded.whole().n_tokens == whole.n_tokens
    save(whole, tmp_path / "whole.npz")
    save(load(tmp_path / "shards"), tmp_path / "stacked.npz")
    assert (tmp_path / "whole.npz").read_bytes() == (tmp_path / "stacked.npz").read_bytes()


def test_a_late_error_leaves_the_old_shards(monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "BATCH_ROWS", 5)
    source = tmp_path / "in.jsonl"
    source.write_text((json.dumps({"text": "salt pepper"}) + "\n") * 30)
    vectorize([source], output=tmp_path / "shards", shard_size=20)
    source.write_text(source.read_text("utf-8") * 2 + "{broken\n")
    with pytest.raises(CcgError, match="line 61"):
        vectorize([source], output=tmp_path / "shards", shard_size=20)
    assert len(load(tmp_path / "shards")) == 30
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "shards"]


@pytest.mark.parametrize(
    "change", [{"stem": 3}, {"strip": ["x"]}, {"rules": 9}, {"stem": "elvish"}]
)
def test_bad_tokenizer_settings_are_refused(change, tmp_path):
    corpus = vectorize(["salt"])
    corpus.vocabulary.tokenizer.update(change)
    save(corpus, tmp_path / "c.npz")
    with pytest.raises(CcgError, match=r"damaged|Upgrade"):
        Tokenizer.of(load(tmp_path / "c.npz").vocabulary)


def test_real_german_loses_its_function_words(public_data, notes):

    reading = {"text": "text2", "where": "split=val"}
    corpus = vectorize(public_data / "captions-en-de.jsonl.gz", **reading)
    assert "Dropped German stop words" in notes.text
    assert "Frau" in corpus.vocabulary.words


@pytest.mark.parametrize(
    ("name", "language"),
    [("headlines-zh", "Chinese"), ("ingredients-20-cuisines", "English"), ("news-all", "English")],
)
def test_real_corpora_have_their_one_language(public_data, notes, name, language):
    corpus = vectorize(public_data / f"{name}.jsonl.gz")
    assert f"Dropped {language} stop words" in notes.text
    for piece in set(corpus.vocabulary.keys) & {"com", "edu", "http", "www"}:
        assert corpus.counts.column_lengths()[corpus.vocabulary.index(piece)] < len(corpus) / 100


def test_words_that_went_through_another_tool_still_match():
    corpus = vectorize(["the NHS has Wi-Fi", "our Wi-Fi, says the NHS"])
    exported = from_counts(corpus.counts.csr(), corpus.vocabulary.words)
    assert exported.matched_to(corpus.vocabulary).n_tokens == corpus.n_tokens == 5
    assert corpus.matched_to(exported.vocabulary).n_tokens == 5


def test_a_post_with_control_codes_is_still_a_document(tmp_path):
    (tmp_path / "plain").write_bytes(b"the caf\xe9 was open")
    (tmp_path / "odd").write_bytes(b"the caf\xe9 was shut \x01\x02\x03\x04\x10\x11\x12\x18 today")
    assert vectorize(tmp_path).documents.ids == ["odd", "plain"]
