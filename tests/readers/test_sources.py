"""Files as people have them give the same table, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import json
import random
import shutil
import zipfile

import openpyxl
import pytest
from arro3.core import Array, DataType
from arro3.core import Table as Arrow
from arro3.io import write_parquet
from hypothesis import given
from hypothesis import strategies as st

from ccgtool.data import streams
from ccgtool.errors import CcgError
from ccgtool.readers.reader import Reader, Reading
from ccgtool.tasks.vectorize import vectorize

HEADER = ["id", "label", "text"]
ROWS = [
    ["007", "thai", 'Fry garlic, chilli; add "holy" basil'],
    ["1.10", "french", "Sauté the shallots\nwith crème fraîche – it’s rich"],
    ["NA", "", ""],
    ["x", "thai", "Pound lime, fish sauce, sugar"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", end="\n"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


CSV = delimited([HEADER, *ROWS])
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(path, **reading):
    corpus = vectorize(path, **reading)
    rows = zip(corpus.documents.ids, corpus.documents.labels, corpus.texts, strict=True)
    return list(map(list, rows))


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


SAME = {
    "plain.csv": CSV,
    "no-ending": CSV,
    "semicolons.csv": delimited([HEADER, *ROWS], ";", "\r\n"),
    "hint.csv": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "tabs.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "pipes.csv": delimited([HEADER, *ROWS], "|"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.encode("cp1252"),
    "no-bom.csv": CSV.encode("utf-16-le"),
    "title.csv": "Recipes, as of May\n\n" + CSV,
    "padded-title.csv": "Text,,\n,,\n" + CSV + ",,\n\n",
    "header-case.csv": delimited([[" ID", "Label ", "TEXT"], *ROWS]),
    "trailing-separator.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "joined.csv": delimited([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "margins.csv": delimited(
        [[*HEADER, "n"], ["", "", "", "min"], *([*r, 1] for r in ROWS), ["Total", "", "", 4]]
    ),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "lines.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n").replace('"1.10"', "1.10"),
    "lines.json": JSONL.replace('""', "null"),
    "lines": JSONL.replace('"text"', '"Text"', 1),
    "list.jsonl": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 4, "data": RECORDS}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({n: dict(enumerate(r[n] for r in RECORDS)) for n in HEADER}),
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_table(name, tmp_path):
    assert table(written(tmp_path, name, SAME[name])) == ROWS


def test_a_zipped_table_is_that_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as zipped:
        zipped.writestr("export.csv", CSV)
    assert table(tmp_path / "export.zip") == ROWS


def test_a_workbook_is_read_from_the_sheet_with_the_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Answers")
    for row in [["Survey"], [], HEADER, *ROWS, [17, 2.5, "salt"]]:
        sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert table(path) == table(path, sheet="answers") == [*ROWS, ["17", "2.5", "salt"]]
    with pytest.raises(CcgError, match="Its sheets are Sheet, Answers"):
        table(path, sheet="3")
    sheet["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(CcgError, match="stray cells"):
        table(path)


def test_parquet_with_a_name_like_a_pattern(tmp_path):
    columns = {
        name: Array(cells, DataType.string()) for name, *cells in zip(HEADER, *ROWS, strict=True)
    }
    write_parquet(Arrow.from_pydict(columns), tmp_path / "d1.parquet")
    assert table((tmp_path / "d1.parquet").rename(tmp_path / "d[1].parquet")) == ROWS


CELL = st.text(' ab,;\t"\né', max_size=12)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_cells_stay_as_typed(tmp_path_factory, cells, separator):
    rows = [[f"r{number}", *pair] for number, pair in enumerate(cells)]
    content = delimited([["id", "text", "note"], *rows], separator)
    path = written(tmp_path_factory.getbasetemp(), "cells.csv", content)
    (batch,) = Reader([path], Reading(), None, False)
    assert list(map(list, zip(*batch.corpus.columns.values(), strict=True))) == rows


def test_a_quote_in_unquoted_tsv_swallows_no_rows(tmp_path):
    path = written(tmp_path, "a.tsv", 'id\ttext\na\t"open salt\nb\tpepper\nc\tpan of 9"\n')
    assert [row[2] for row in table(path)] == ['"open salt', "pepper", 'pan of 9"']


def test_one_column_keeps_its_commas(tmp_path):
    path = written(tmp_path, "a.csv", 'text\nsalt, pepper\n""\noil, vinegar\n')
    assert [row[2] for row in table(path)] == ["salt, pepper", "", "oil, vinegar"]


def test_lines_keep_their_numbers(tmp_path):
    path = written(tmp_path, "a.txt", "salt, oil\r\n\r\ntext\nrice\u2028beans\n\n")
    assert [row[2] for row in table(path)] == ["salt, oil", "", "text", "rice\u2028beans"]


def test_an_accent_far_into_a_file_settles_the_encoding(tmp_path):
    content = "salt and pepper\n" * 70_000 + "sauté the crème\n"
    assert table(written(tmp_path, "a.txt", content.encode("cp1252")))[-1][2] == "sauté the crème"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", CSV + "y,thai,salt, pepper\n", "line 7, has 4 cells where the header has 3"),
        ("a.csv", CSV + "y,salt\n", "line 7, has 2 cells"),
        ("a.csv", "text,label\noil,a\nrice,b\nsalt, pepper,\n", "line 4, has 3 cells"),
        ("a.csv", CSV + 'y,thai,"salt\nz,thai,oil\n', "line 7, has a quoted cell"),
        ("a.csv", "q1,q2\nsalt,oil\n", "text=; the columns are 'q1', 'q2'"),
        ("a.csv", "text,label,label\nsalt,a,b\n", "two columns called 'label'"),
        ("a.csv", "fry the rice\nboil the beans\n", "no header"),
        ("a.csv", "id,text\n", "no documents"),
        ("a.csv", "", "no documents"),
        ("a.csv", "text\nthe\n", "only stop words"),
        ("a.jsonl", JSONL + '{"text": "cut', "line 5, is not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "cut short"),
        ("a.zip", b"PK\3\4 and no more", "cut short"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.parquet", b"PAR1\x15", "damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_is_named(name, content, cause, tmp_path):
    with pytest.raises(CcgError, match=cause) as error:
        table(written(tmp_path, name, content))
    assert name in str(error.value)


def test_a_packed_file_of_several_blocks_is_read_again_from_its_start(tmp_path):
    content = random.Random(0).randbytes(3 * streams.BLOCK_BYTES)
    with streams.OpenFile(written(tmp_path, "a.gz", gzip.compress(content, 1))) as opened:
        next(opened.blocks())
        assert b"".join(opened.blocks()) == content


def test_where_keeps_the_row_numbers(tmp_path):
    path = written(tmp_path, "a.csv", "Split,body\ntrain,salt\ntest,oil\n Val,rice\n")
    assert table(path, text="body", where=["split=test,val"]) == [
        ["2", "", "oil"],
        ["3", "", "rice"],
    ]
    with pytest.raises(CcgError, match=r"has split=tets.*'train'"):
        table(path, text="body", where=["split=train,tets"])


def test_labels_with_ids_join_by_id(tmp_path):
    path = written(tmp_path, "a.csv", "id,text\na,salt\nb,oil\nc,rice\n")
    labels = written(tmp_path, "labels.csv", "ID,label\nc,grain\na,mineral\n")
    assert [row[:2] for row in table(path, labels=labels)] == [
        ["a", "mineral"],
        ["b", ""],
        ["c", "grain"],
    ]
    with pytest.raises(CcgError, match="such as 'z'"):
        table(path, labels=written(tmp_path, "labels.csv", "id,label\na,x\nb,y\nz,x\n"))


@pytest.fixture
def folder(tmp_path):
    for name, content in {
        "posts/b/2.txt": "crème brûlée et café".encode("cp1252"),
        "posts/a/9.txt": "Subject: orbit\nFrom: someone\n\nrocket",
        "posts/a/empty.txt": "",
        "posts/a/.DS_Store": "hidden",
        "posts/b/photo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    }.items():
        written(tmp_path, name, content)
    return tmp_path / "posts"


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_folders_and_archives_agree(folder, packing, notes):
    source = shutil.make_archive(folder, packing, folder.parent, "posts") if packing else folder
    corpus = vectorize(source, strip=["mail"])
    assert corpus.documents.ids == ["a/9.txt", "a/empty.txt", "b/2.txt"]
    assert corpus.documents.labels == ["a", "a", "b"]
    assert corpus.texts == ["orbit\nrocket", "", "crème brûlée et café"]
    assert "Skipped 1 binary file and 1 hidden file." in notes.text


@pytest.mark.parametrize(
    "text", ["BMW or Citroën", "MZ café", "fish\x1b\x01 and chips " + "é salt " * 9]
)
def test_text_is_not_taken_for_binary(text, tmp_path):
    written(tmp_path, "a.txt", text)
    assert table(tmp_path) == [["a.txt", "", text]]


def test_a_tar_cut_between_files_is_not_taken_for_whole(folder, tmp_path):
    with open(shutil.make_archive(folder, "tar", folder), "rb") as stream:
        content = stream.read()
    with pytest.raises(CcgError, match="cut short"):
        table(written(tmp_path, "cut.tar", content[: content.rindex(b"./b/2.txt")]))


def test_limits(folder, monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "MAX_DOCUMENT_BYTES", 30)
    monkeypatch.setattr(streams, "MAX_UNPACKED_BYTES", 1000)
    for path in (folder, written(tmp_path, "long.txt", "salt " * 7)):
        with pytest.raises(CcgError, match="limit for one document"):
            table(path)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("a.txt", "a\n" * 10**6)
    for path in (tmp_path / "bomb.zip", written(tmp_path, "b.gz", gzip.compress(b"a\n" * 10**6))):
        with pytest.raises(CcgError, match="unpacks to more than"):
            table(path)
