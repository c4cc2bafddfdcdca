"""The words of small corpora, as people write them."""

import csv
from pathlib import Path

import numpy as np
import pytest
import stopwordsiso

from ccgtool.counting import stop_words
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.files import load, save
from ccgtool.data.vocabulary import Vocabulary
from ccgtool.tasks.vectorize import vectorize

CASES = Path(__file__).parent.parent / "cases" / "words"


def totals(source, **options):
    corpus = vectorize(CASES / source if isinstance(source, str) else source, **options)
    return dict(zip(corpus.vocabulary, corpus.counts.column_sums().tolist(), strict=True))


def words_of(corpus, row):
    return {corpus.vocabulary[column] for column in corpus.counts.row(row)[0]}


def lines(name):
    return (CASES / name).read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("name", "counts", "absent"),
    [
        ("portuguese.txt", {"trabalho": 1, "sistema": 1, "estado": 1}, "não uma das"),
        ("russian.txt", {"работа": 1, "война": 1, "вода": 1}, "это не на"),
        ("wont.txt", {"won": 1, "load": 1}, "won't dont didnt Im im don didn"),
        (
            "tech.txt",
            dict.fromkeys(["C++", "C#", "5G", "3D", "2FA", "401k", "Wi-Fi", "AT&T", "R", "IT"], 1),
            "fa wi fi",
        ),
        ("greek.txt", {"δρόμος": 2, "κλειστός": 2}, "δρόμοσ δρομοσ της ΤΗΣ"),
        ("turkish.txt", {"ışık": 3, "kırmızı": 2, "ılık": 1}, "işik Işık için"),
        ("arabic.txt", {"المدرسة": 3, "الولد": 2, "شكرا": 2}, "إلى في"),
        ("korean.txt", {"배송": 3, "가격": 2, "맛": 1, "물": 1}, "배송이"),
        ("vietnamese.txt", {"học_sinh": 1, "y_tế": 1}, "học sinh và"),
    ],
)
def test_each_case_has_its_words(name, counts, absent):
    found = totals(name)
    assert {word: found.get(word) for word in counts} == counts
    assert not found.keys() & absent.split()


def test_links_are_no_words_and_emoji_are():
    plain = ["great", "offer", "fast", "delivery", "prices", "wages"]
    assert totals("links.txt") == dict.fromkeys(plain, 1) | {"😡": 3}


def test_a_line_of_tatweels_is_no_word():
    assert totals(["ـــــ كتاب"]) == {"كتاب": 1}


def test_hasty_contractions_act_as_their_proper_spellings():
    corpus = vectorize(["I'm sure I don't, didn't", "Im sure I dont, didnt"], stop_words="none")
    assert words_of(corpus, 0) == words_of(corpus, 1)
    assert len(corpus.vocabulary) == 4


@pytest.mark.parametrize("choice", [None, "en,de"])
def test_one_languages_list_spares_anothers_words(choice, tmp_path):
    save(vectorize(CASES / "mixed.txt", stop_words=choice), tmp_path / "c.npz")
    corpus = load(tmp_path / "c.npz")
    english, german = (set().union(*(words_of(corpus, at + n) for n in range(4))) for at in (0, 4))
    assert {"war", "die", "man", "hat"} <= english - german
    assert not (english | german) & {"the", "und", "der", "in"}
    again = vectorize([*lines("mixed.txt"), "war"], like=corpus)
    assert np.array_equal(again.counts.dense()[:8], corpus.counts.dense())
    assert words_of(again, 8) == {"war"}


def test_a_mixed_corpus_is_the_same_in_shards(tmp_path):
    whole = vectorize(lines("mixed.txt") * 2, phrases=True)
    shards = vectorize(lines("mixed.txt") * 2, phrases=True, shard_size=3, output=tmp_path / "s")
    assert whole.vocabulary.tokenizer["stop_lists"].keys() == {"en", "de"}
    assert np.array_equal(shards.whole().counts.dense(), whole.counts.dense())


def test_a_stop_phrase_removes_only_that_phrase(notes):
    choice = f"en,{CASES / 'mystop.txt'}"
    corpus = vectorize(CASES / "stoplist.txt", stop_words=choice)
    assert "1 stop phrase" in notes.text
    assert {"customer", "service", "mail"} <= set(corpus.vocabulary)
    assert words_of(corpus, 3) == {"send"}
    again = vectorize(["Customer Service", "the customer. Service!"], like=corpus)
    assert [words_of(again, 0), words_of(again, 1)] == [set(), {"customer", "service"}]


@pytest.mark.parametrize(
    ("code", "grammar", "content"),
    [
        ("ms", "yang dengan untuk", "kerajaan polis air"),
        ("it", "della sono questo", "paese vita governo"),
        ("sv", "och inte eftersom", "beslut dag viktig"),
        ("no", "ikke eller", "arbeid makt folk"),
        ("id", "yang tidak", "masalah ibu tahun"),
        ("zh", "的 因为", "人 大"),
        ("en", "the not won't", "back mine system fire"),
    ],
)
def test_stop_lists_hold_only_grammar(code, grammar, content):
    listed = stop_words.of_language(code)
    assert set(grammar.split()) <= listed
    assert not listed & set(content.split())


def test_every_correction_is_to_a_word_that_is_listed():
    for code, words in stop_words._content_words().items():
        assert set(words) <= stopwordsiso.stopwords(code), code


def test_words_are_shown_in_their_commonest_real_spelling():
    texts = [
        "Garlic Bread With Onion",
        "Garlic is good. Garlic helps, say the NHS and people in London",
        "Onion too. NHS staff use an iPhone and eat garlic",
        "BREAD IS SO GOOD. BREAD IS THE BEST",
        "My iphone, my iPhone and bread from New York went to London",
        "Hi all. Hi there. Hi, I said HI to you",
    ]
    shown = {"hi", "garlic", "onion", "bread", "NHS", "iPhone", "London", "York", "New York"}
    corpus = vectorize(texts * 3, phrases=True)
    assert shown <= set(corpus.vocabulary)
    assert corpus.vocabulary.index("nhs") == corpus.vocabulary.index("NHS")
    assert "IPHONE" in corpus.vocabulary


def test_names_that_spell_grammar_count_unless_shouted():
    assert totals(["Ask IT about it", "I LOVE IT", "the U.S. and us in the US"]) == {
        "ask": 1,
        "IT": 1,
        "LOVE": 1,
        "US": 2,
    }


def test_turkish_keeps_its_two_letters_apart_in_new_documents():
    corpus = vectorize(["sınır kapısı açık", "sinir sistemi"])
    again = vectorize(["SINIR", "SİNİR"], like=corpus)
    assert [words_of(again, 0), words_of(again, 1)] == [{"sınır"}, {"sinir"}]


def test_words_of_one_document_stay_only_if_asked_or_needed(sample_csv):
    with sample_csv.open(encoding="utf-8", newline="") as stream:
        recipes = [row["text"] for row in csv.DictReader(stream)][:40]
    for texts, min_df, expected in [
        (recipes, None, "dropped"),
        (recipes[:9], None, "dropped"),
        (recipes, 1, "asked"),
        (recipes, 0.01, "asked"),
        (recipes, 0.05, "dropped"),
        (lines("tech.txt"), None, "needed"),
        ([f"late bus{n % 3} name{n}" for n in range(30)], None, "dropped"),
    ]:
        corpus = vectorize(texts, min_df=min_df)
        assert corpus.vocabulary.tokenizer["rare_words"] == expected
        assert (corpus.counts.column_lengths().min() > 1) == (expected == "dropped")


@pytest.mark.parametrize(
    ("words", "stems", "text", "columns"),
    [
        ("δρομοσ δρόμοσ πόλη", None, "δρόμος ΔΡΟΜΟΣ ΠΟΛΗ", [1, 0, 2]),
        ("المدرسة أخيه", None, "المَدْرَسَةِ اخيه", [0, 1]),
        ("배송이 가격은", None, "배송을 가격이", [0, 1]),
        ("học mail sinh won", None, "học_sinh e-mail won't won", [0, 2, 1, 3]),
        ("café δρόμοι", "café δρομ", "Café ΔΡΟΜΟΣ", [0, 1]),
    ],
)
def test_words_of_the_first_rules_keep_their_columns(words, stems, text, columns):
    settings = {"rules": 1, "stop_words": ["didn"], "phrases": False, "strip": []}
    settings["stem"] = stems and "greek"
    old = Vocabulary(len(words.split()), words.split(), stems and stems.split(), settings)
    assert [old.column_of[key] for key in Tokenizer.of(old).keys(text)] == columns
    corpus = vectorize([text], like=old)
    assert corpus.counts.indices.tolist() == sorted(columns)
    assert corpus.vocabulary.keys == old.keys
