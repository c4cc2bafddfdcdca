import numpy as np
import pytest
from generated import AWKWARD_TEXTS
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgtool.counting.finding import find_words
from ccgtool.counting.terms import terms_of, token_stream
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.counting.words import fold_each, split_words
from ccgtool.readers.markup import strip_html, strip_mail


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t stir-fry 2tbsp of B12_x!", "don't stir fry 2tbsp of b12_x"),
        ("CAFE\u0301 café Straße", "café café strasse"),
        ("ﬁne ＦＵＬＬ co\u00adoperate Mazola™ CO₂ x¹", "fine full cooperate mazola co2 x"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("தமிழ் மொழி", "தமிழ் மொழி"),
        ("Привет, МИР, ещё за́мок Ѓорѓи", "привет мир еще замок ѓорѓи"),
        ("İstanbul'da ışık Işık IŞIK", "istanbul işik işik işik"),
        ("δρόμος ΔΡΟΜΟΣ προϊόν", "δρομοσ δρομοσ προιον"),
        ("أَحْمَد احمد كتـاب کتاب می\u200cرود", "احمد احمد كتاب كتاب ميرود"),
        ("שָׁלוֹם שלום צה״ל ג׳ירפה בית־ספר", "שלום שלום צה\"ל ג'ירפה בית ספר"),
        ("Știri ştiri", "ştiri ştiri"),
        ("배송이 배송은 배송에서는 iPhone을 물을 사과 결과", "배송 배송 배송 iphone 물 사과 결과"),
        ("고양이 고양이가 고양이를 만족도 만족도가", "고양 고양 고양 만족 만족"),
        ("北京大学，iPhone手机 好", "北 北京 京 京大 大 大学 学 iphone 手 手机 机 好"),
        ("東京のラーメン", "東 東京 京 京の ラーメン"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("we'll I'll she'd won't wont Im its it's", "we'll i'll she'd won't won't i'm its it"),
        ("Anna's O'Brien 'quoted' dogs'", "anna o'brien quoted dogs"),
        (
            "l’homme qu'il aujourd'hui dell'arte сім'я",
            "l' homme qu' il aujourd'hui dell' arte сім'я",
        ),
        ("C++, C#. g++ F# .NET ASP.NET node.js C++11", "c++ c# g++ f# .net asp.net node.js c++ 11"),
        ("5G 401k 3-D v2.0 802.11n AT&T R&D I/O", "5g 401k 3d v2.0 802.11n at&t r&d i/o"),
        ("Wi-Fi wifi e-mail COVID-19 USB-C top-up", "wifi wifi email covid19 usbc topup"),
        (
            "state-of-the-art 10-year-old est-ce salt&pepper",
            "state of the art 10 year old est ce salt pepper",
        ),
        ("the U.S.A. e.g. J. Smith", "the usa eg j smith"),
        ("#MeToo @anna_b no.1 #1", "metoo no 1 1"),
        ("👍🏽👍 ❤️❤ 🇫🇷 ©", "👍 👍 ❤ ❤ 🇫🇷"),
        ("see https://a.b/c?d=e&amp;f, www.x.y or bbc.co.uk/news.", "see or"),
        ("at cs.uiuc.edu, EXAMPLE.COM, t.co/x or host.ifi.uio.no", "at or"),
        ("ann.lee+x@mail.example.org <1993Apr5.12$3@host> ...!uunet!sun!bob hi", "hi"),
        ("详见https://a.cn/b。好", "详 详见 见 好"),
        ("great.It was.so fun!really main.py", "great it was so fun really main py"),
        ("caf&eacute; don&#39;t AT&amp;amp;T &lt;br /&gt;&nbsp;x&y;", "café don't at&t x&y"),
        (
            'a<br/>b <p class="x y">c</p><!-- no --> <Enter> 1 <d and e> 2',
            "a b c enter 1 d and e 2",
        ),
    ],
)
def test_words_are_right_in_any_script(text, words):
    assert fold_each(split_words(text)) == words.split()


def test_turkish_has_two_letters_for_i():
    assert fold_each(["SINIR", "sınır", "SİNİR"], turkish=True) == ["sınır", "sınır", "sinir"]


@settings(max_examples=600)
@given(st.lists(AWKWARD_TEXTS, max_size=4))
def test_a_batch_gives_the_words_of_the_definition(texts):
    found = find_words(texts)
    for index, text in enumerate(texts):
        spelled = [found.spellings[word].lower() for word in found.word[found.text == index]]
        assert spelled == [word.lower() for word in split_words(text)]


def test_the_loops_stay_inside_their_arrays(guarded_loops):
    for texts in (
        [],
        [""],
        ["a"],
        ["<"],
        ["a b c d e f g"],
        ["a<b>c<d>e", "ﷺ", "é.", "<a"],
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
