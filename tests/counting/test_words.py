import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written import SPLIT_TEXTS, TEXT_PARTS

from ccgtool.counting.finding import find_words
from ccgtool.counting.terms import terms_of, token_stream
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.counting.words import fold_each, split_words
from ccgtool.readers.markup import strip_html, strip_mail


@pytest.mark.parametrize(("text", "words"), SPLIT_TEXTS)
def test_words_are_right_in_any_script(text, words):
    assert fold_each(split_words(text)) == words.split()


def test_turkish_has_two_letters_for_i():
    assert fold_each(["İZMİR'DE", "İzmir'imiz"], turkish=True) == ["izmir", "izmir"]
    assert fold_each(["SINIR", "sınır", "SİNİR"], turkish=True) == ["sınır", "sınır", "sinir"]


@settings(max_examples=600)
@given(st.lists(st.lists(st.sampled_from(TEXT_PARTS), max_size=14).map("".join), max_size=4))
def test_a_batch_gives_the_words_of_the_definition(texts):
    found = find_words(texts)
    for index, text in enumerate(texts):
        folded = [found.folded[word].lower() for word in found.word[found.text == index]]
        assert folded == fold_each(split_words(text))


def test_the_loops_stay_inside_their_arrays(guarded_loops):
    for texts in (
        [],
        [""],
        ["a"],
        ["<"],
        ["a b c d e f g"],
        ["a b<c>d<e>f.<g>", "a<b>c<d>e", "ﷺ", "é.", "<a"],
        ["," * 9],
    ):
        assert len(find_words(texts).word) == sum(len(split_words(text)) for text in texts)
        assert len(terms_of(texts, Tokenizer()).counts) == len(texts)


def test_only_a_space_or_a_hyphen_joins_words():
    stream = token_stream(["Stir-fry it, “New York” style.  Go  on", "北京 x"], Tokenizer())
    keys = [stream.keys[key] for key in stream.key]
    assert [key for key, joins in zip(keys, stream.joined, strict=True) if joins] == [
        "stir",
        "fry",
        "new",
    ]


def test_words_that_collide_in_the_hash_table_stay_apart():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abc"), size)) for size in random.integers(2, 9, 8000)]
    found = find_words([" ".join(words)])
    assert [found.spellings[word] for word in found.word] == words


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a-", "ab.", "a!", "a'", "<a ", "@", "a_", "도", "1.", "&"]
)
def test_an_enormous_run_without_spaces_takes_no_quadratic_time(unit):
    assert len(find_words([unit * 50_000 + "가"]).word) <= 50_001


def test_mail_keeps_its_subject_and_body():
    mail = "From: a@b.c\nNewsgroups: sci.space\nSubject: =?utf-8?q?Caf=C3=A9?=\n\nOrbit née\n"
    assert strip_mail(mail).split() == ["Café", "Orbit", "née"]
    assert strip_mail("Note: this is no mail\n\nat all") == "Note: this is no mail\n\nat all"


def test_mail_parts_are_decoded_and_attachments_left_out():
    mail = (
        "Subject: hi\nContent-Type: multipart/mixed; boundary=X\n\n--X\n"
        "Content-Type: text/plain; charset=latin-1\nContent-Transfer-Encoding: quoted-printable\n\n"
        "caf=E9\n--X\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\nAAAA\n--X--\n"
    )
    assert strip_mail(mail).split() == ["hi", "café"]


def test_html_gives_what_a_browser_shows():
    page = (
        "<style>p{}</style><p>Caf&eacute;<br/>b<b>ol</b>d<!-- no --></p><script>x()</script>1 < 2"
    )
    assert strip_html(page).split() == ["Café", "bold", "1", "<", "2"]


@given(st.lists(st.sampled_from(["<", "![", "x", ">", "&#", "Subject:", "=?a?b?", "\n", "é"])))
def test_stripping_takes_any_text(parts):
    assert isinstance(strip_html(strip_mail("".join(parts))), str)
