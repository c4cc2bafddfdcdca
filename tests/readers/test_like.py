"""New documents are read as the model's corpus was."""

from dataclasses import replace

import pytest

import ccgtool
from ccgtool import CcgError, vectorize
from ccgtool.readers.reader import Reader, Reading

JANUARY = "ticket,body,team,note\nt1,Salt fish. Oil pans.,a,x\nt2,Boil rice.,b,y\n"


@pytest.fixture
def like(write):
    reading = {"text": "body", "id": "ticket", "label": "team", "passages": 2}
    return vectorize(write("january.csv", JANUARY), **reading).vocabulary


def rows(corpus):
    return list(zip(corpus.documents.ids, corpus.documents.labels, corpus.texts, strict=True))


def test_a_saved_model_needs_no_flags(ccg, write, tmp_path):
    corpus, model, new = (tmp_path / f"{name}.npz" for name in "cmn")
    flags = ["--text", "body", "--id", "ticket", "--label", "team", "--passages", 2]
    ccg("vectorize", write("january.csv", JANUARY), *flags, "-o", corpus)
    ccg("fit", corpus, "-o", model)
    february = write("february.csv", "February,,,\nNote,Team,Body,Ticket\nz,c,Oil fish. Rice.,t9\n")
    ccg("vectorize", february, "--like", model, "-o", new)
    assert rows(ccgtool.load(new)) == [("t9#1", "c", "Oil fish."), ("t9#2", "c", "Rice.")]
    whole = vectorize(february, like=model, passages=0, label="note")
    assert rows(whole) == [("t9", "z", "Oil fish. Rice.")]


@pytest.mark.parametrize(
    ("name", "content", "id"),
    [
        ("a.csv", "body,other\nOil fish,x\n", "1#1"),
        ("a.csv", "id,text,other\nk,Oil fish,x\n", "k#1"),
        ("a.csv", "ticket,message\nk,Oil fish\n", "k#1"),
        ("a.txt", "Oil fish\n", "1#1"),
        ("d/a.txt", "Oil fish", "a.txt#1"),
    ],
)
def test_missing_columns_are_fine(like, write, name, content, id):
    path = write(name, content)
    (batch,) = Reader([path.parent if "/" in name else path], Reading(), like, False)
    assert rows(batch.corpus) == [(id, "", "Oil fish")]


def test_a_list_of_texts(like):
    assert rows(vectorize(["fish"], like=like)) == [("1#1", "", "fish")]


@pytest.mark.parametrize("content", ["ticket,date\nk,2024-01-01\n", "a,b\nOil fish,Boil rice\n"])
def test_a_missing_text_is_an_error(like, write, content):
    with pytest.raises(CcgError, match="as it has no 'body'"):
        vectorize(write("a.csv", content), like=like)


def test_a_damaged_record_is_an_error(like):
    with pytest.raises(CcgError, match="damaged"):
        vectorize(["fish"], like=replace(like, reading=like.reading | {"text": [3]}))
