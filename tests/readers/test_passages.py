import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccgtool import CcgError, load, vectorize
from ccgtool.readers.reader import Reader, Reading
from ccgtool.readers.tables import Table


def passages(text, words):
    (batch,) = Reader([Table("t", [{"text": [text]}])], Reading(passages=words), None, False)
    return batch.corpus.texts


def test_paragraphs_go_before_sentences_and_titles_end_none():
    first, second = "Ships sailed. Ports closed at dusk.", "Corn grew. Prices fell again."
    assert passages(f"{first}\n\n{second}", 9) == [first, second]
    first, second = "Ships sailed north.", "Then Mr. J. Example sold corn."
    assert passages(f"{first} {second}", 7) == [first, second]


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("港口在风暴之前关闭了。", 6),
        ("船は港に残りました。", 6),
        ("เรือยังอยู่ในท่าเรือ ", 6),
        ("नावें बंदरगाह में रहीं। ", 6),
    ],
)
def test_other_scripts(sentence, words):
    assert passages(sentence * 4, words) == [sentence.strip()] * 4


def test_text_without_any_break_is_cut_evenly():
    assert list(map(len, passages("港" * 90, 20))) == [30] * 3


@given(
    st.lists(st.sampled_from(["salt", "Oil", ". ", " ", "\n", "\n\n", ", ", "港", "。"])),
    st.integers(1, 9),
)
def test_nothing_is_lost_and_no_passage_is_too_long(parts, words):
    found = passages(text := "".join(parts), words)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(len(each.split()) <= words for each in found)
    assert all(found) or len(found) == 1


def test_passages_keep_their_columns_also_in_shards(tmp_path):
    table = {
        "id": ["a", "b", "c"],
        "title": ["Navy", "", "Farms"],
        "body": ["Ships sailed. Ports closed early.", "", "Corn grew."],
        "label": ["x", "y", "z"],
        "document": ["memo", "memo", "letter"],
    }
    reading = {"text": ["title", "body"], "passages": 3}
    vectorize(table, **reading, shard_size=1, output=tmp_path / "shards")
    for corpus in (vectorize(table, **reading), load(tmp_path / "shards")):
        assert corpus.texts == [
            "Navy\nShips sailed.",
            "Ports closed early.",
            "",
            "Farms\nCorn grew.",
        ]
        assert corpus.documents.ids == corpus.column("id") == ["a#1", "a#2", "b#1", "c#1"]
        assert corpus.documents.labels == ["x", "x", "y", "z"]
        assert corpus.documents.are_passages
        assert corpus.column("document") == ["a", "a", "b", "c"]
        assert corpus.column("original document") == ["memo"] * 3 + ["letter"]


def test_markup_goes_before_cutting():
    page = "<style>a b c d e {}</style><p>Ships sailed</p><p>Corn grew</p>"
    corpus = vectorize([page], strip="html", passages=3)
    assert corpus.texts == vectorize([page], like=corpus).texts == ["Ships sailed", "Corn grew"]


def test_long_documents_bring_the_suggestion(notes):
    vectorize(["Ships sailed. " * 50] * 2)
    assert "passages" not in notes.text
    vectorize(["Ships sailed. " * 1000] * 2)
    assert "passages=200" in notes.text


def test_counts_cannot_be_cut(cases):
    with pytest.raises(CcgError, match="needs text"):
        vectorize(cases / "counts" / "uint32.mtx", passages=5)
