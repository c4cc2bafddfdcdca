"""A file of labels reaches the documents that it names, and no others."""

import pytest

from ccgtool import CcgError, vectorize
from ccgtool.data.sheets import Sheet
from ccgtool.readers import tables

SHEET = "ticket,text,team\nt1,salt,old\nt2,oil,old\nt3,rice,\n"


@pytest.mark.parametrize("id", ["file", None])
def test_files_join_by_name(cases, id):
    folder = cases / "results"
    corpus = vectorize(folder / "pets", labels=folder / "pets.csv", id=id, label="animal")
    assert corpus.documents.ids == ["a.txt", "b.txt"]
    assert corpus.documents.labels == ["cat", "dog"]
    assert corpus.texts[0].startswith("cats")


@pytest.mark.parametrize("name", ["x/{}.txt", "{}.txt", "{}", "x\\{}.txt", "C:\\pets\\x\\{}.txt"])
def test_a_file_has_many_names(write, name):
    write("pets/x/a.txt", "cats")
    folder = write("pets/x/b.txt", "dogs").parent.parent
    labels = write("l.csv", f"id,label\n{name.format('b')},dog\n{name.format('a')},cat\n")
    assert vectorize(folder, labels=labels).documents.labels == ["cat", "dog"]


def test_a_name_that_two_files_have_is_an_error(write):
    write("pets/x/a.txt", "cats")
    folder = write("pets/y/a.txt", "dogs").parent.parent
    with pytest.raises(CcgError, match="fits both"):
        vectorize(folder, labels=write("l.csv", "id,label\na.txt,cat\n"))


@pytest.mark.parametrize("header", ["ticket,label", "id,label", "Ticket,team"])
def test_a_partial_sheet_leaves_the_other_labels(write, header, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    labels = write("l.csv", f"{header}\nt3,new\nt1,\n")
    corpus = vectorize(write("a.csv", SHEET), id="ticket", label="team", labels=labels)
    assert corpus.documents.labels == corpus.column("team") == ["", "old", "new"]


@pytest.mark.parametrize(
    ("rows", "expected"), [("3,c\n1,a\n", ["a", "", "c"]), ("3,c\n1,a\n2,b\n", ["a", "b", "c"])]
)
def test_row_numbers_are_ids(write, rows, expected):
    labels = write("l.csv", f"id,label\n{rows}")
    assert vectorize(["salt", "oil", "rice"], labels=labels).documents.labels == expected


@pytest.mark.parametrize(
    ("labels", "id", "cause"),
    [
        ("ticket,label\nt3,c\nt1,a\nt2,b\n", None, "not row for row"),
        ("key,label\nt3,c\nt1,a\nt2,b\n", "ticket", "not row for row"),
        ("note,label\nx,c\nx,a\ny,b\n", "ticket", "no column 'ticket'"),
        ("id,label\nt3,c\nt1,a\nt2,b\n", None, "has none to join"),
        ("ticket,label\nt1,a\nt1,b\n", "ticket", "'t1' twice"),
    ],
)
def test_ids_never_fall_back_to_position(write, labels, id, cause):
    with pytest.raises(CcgError, match=cause):
        vectorize(write("a.csv", SHEET), id=id, labels=write("l.csv", labels))


def test_guarded_ids_and_labels_join(cases, tmp_path):
    path = cases / "columns" / "at-sign.csv"
    ids = vectorize(path, id="text").documents.ids
    Sheet(["text", "label"], [[each, f"-{each}"] for each in reversed(ids)]).save(
        tmp_path / "l.csv"
    )
    assert "'@shop" in (tmp_path / "l.csv").read_text("utf-8")
    corpus = vectorize(path, id="text", labels=tmp_path / "l.csv")
    assert corpus.documents.labels == [f"-{each}" for each in ids]
    assert corpus.texts == ids


@pytest.mark.parametrize(("id", "expected"), [("a", ["x", "x", ""]), ("a#2", ["", "x", ""])])
def test_labels_name_documents_or_passages(write, id, expected):
    table = {"id": ["a", "b"], "text": ["Salt fish. Oil pans.", "Rice"]}
    corpus = vectorize(table, passages=2, labels=write("l.csv", f"id,label\n{id},x\n"))
    assert corpus.documents.labels == expected
