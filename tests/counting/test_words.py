from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgtool.counting.words import find_words, split_words
from ccgtool.readers.markup import strip_html, strip_mail


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't stir-fry 2tbsp of B12_x!", "don stir fry tbsp of b12"),
        ("CAFE\u0301 café Straße", "café café strasse"),
        ("ﬁne ＦＵＬＬ co\u00adoperate Mazola™", "fine full cooperate mazola"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("தமிழ் மொழி", "தமிழ் மொழி"),
        ("Привет, МИР", "привет мир"),
        ("İstanbul", "istanbul"),
        ("한국어 사전", "한국어 사전"),
        ("北京大学，iPhone手机 好", "北 北京 京 京大 大 大学 学 iphone 手 手机 机 好"),
        ("東京のラーメン", "東 東京 京 京の ラーメン"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("1999 😀 a", ""),
    ],
)
def test_words_are_right_in_any_script(text, words):
    assert split_words(text) == words.split()


PIECES = st.sampled_from(
    [*"ab Z1_-.\n\0é\u0301’中文ßกิ", "abcdefgh", "abcdefghijklmnop", "abcdefg", "мир", "😀", "™"]
)


@settings(max_examples=300)
@given(st.lists(st.lists(PIECES, max_size=12).map("".join), max_size=5), st.booleans())
def test_a_batch_gives_the_words_of_the_definition(texts, with_joins):
    found = find_words([text.encode() for text in texts], with_joins)
    for index, text in enumerate(texts):
        assert [found.words[word] for word in found.word[found.text == index]] == split_words(text)
    assert not with_joins or len(found.joined) == len(found.word)


def test_words_that_collide_in_the_hash_table_stay_apart():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abc"), size)) for size in random.integers(2, 20, 8000)]
    found = find_words([" ".join(words).encode()])
    assert Counter(found.words[word] for word in found.word) == Counter(words)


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
