"""Tables as survey tools, spreadsheets, trackers and data pipelines export them."""

import json
import random
import shutil
import tarfile
import zipfile
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from arro3.core import Array, DataType
from arro3.core import Table as Arrow
from arro3.io import write_parquet

from ccgtool import CcgError, vectorize
from ccgtool.readers import tables

ANSWERS = [
    "The parcel arrived late and damaged",
    "Courier left my parcel outside",
    "Refund took three weeks",
    "Invoice was wrong, refund pending",
]
PLANS = ["Basic", "Pro", "Basic", "Pro"]


@pytest.fixture
def exports(cases):
    return cases / "exports"


@pytest.mark.parametrize("text", ["Q2", "what should we improve about your order?"])
@pytest.mark.parametrize("lines", [(0, 1, 2), (0, 1)], ids=["csv", "as in its workbooks"])
def test_qualtrics_columns_answer_to_code_and_question(exports, write, text, lines):
    rows = (exports / "qualtrics.csv").read_text("utf-8").splitlines(keepends=True)
    content = "".join([rows[line] for line in lines] + rows[3:])
    corpus = vectorize(write("a.csv", content), text=text, id="Response ID")
    assert corpus.texts == ANSWERS
    assert corpus.documents.ids == ["R_0", "R_1", "R_2", "R_3"]
    assert corpus.column("Q1") == corpus.column("Which plan are you on?") == PLANS
    assert vectorize(write("twice.csv", content * 2), text=text).texts == ANSWERS * 2


def test_surveymonkey(exports):
    corpus = vectorize(exports / "surveymonkey.csv", text="What should we improve?")
    assert corpus.texts == ANSWERS
    assert corpus.column("Which plan?") == PLANS


@pytest.mark.parametrize("text", ["Why?", "Other (please specify)"])
def test_surveymonkey_choices_continue_their_question(write, text):
    content = (
        "Respondent ID,Which do you use?,,,Why?,Plan\n"
        ",Web,App,Other (please specify),Open-Ended Response,Response\n"
        "1,Web,,,quick,Pro\n2,,App,kiosk,handy,Pro\n3,Web,App,,habit,Basic\n"
    )
    corpus = vectorize(write("a.csv", content), text=text)
    assert corpus.column("Why?") == ["quick", "handy", "habit"]
    assert corpus.column("Which do you use? | App") == ["", "App", "App"]


@pytest.mark.parametrize(
    ("text", "first"), [("Liked", "fast delivery"), ("Feedback", "fast delivery\ntorn box")]
)
def test_a_merged_header(exports, text, first):
    corpus = vectorize(exports / "merged-header.xlsx", text=text)
    assert corpus.texts[0] == first
    assert corpus.documents.ids == ["1", "2", "3", "4"]
    assert corpus.column("Region") == ["North", "South"] * 2


@pytest.mark.parametrize(
    "content",
    [
        "text,label,\nsalt,,odd\noil,a,\nrice,b,\n",
        ",text,label\n0,salt,\n1,oil,a\n2,rice,b\n",
        "id,text,,status\n1,salt,odd,Status\n2,oil,,open\n3,rice,,open\n",
        "Q1,Q2,text\nQ1,No,salt\nYes,No,oil\nNo,No,rice\n",
        "q1,q2,text\nWhy?,How?,salt\nWho?,When?,oil\nWhat?,Where?,rice\n",
    ],
)
def test_a_first_document_is_not_taken_for_a_second_header(write, content):
    assert vectorize(write("a.csv", content)).texts == ["salt", "oil", "rice"]


@pytest.mark.parametrize(
    "header",
    [
        "StartDate,Q1\nDate de début,Dites-nous\n",
        "Respondent ID,Start Date,Q1\n,,Offene Antwort\n",
        "Q0,Q1\nPlan,Tell us\n{'ImportId': 'QID0'},{'ImportId': 'QID1'}\n",
    ],
)
def test_surveys_in_other_languages_or_with_few_columns(write, header):
    start = "2024-01-01," * header.split("\n")[0].count(",")
    path = write("a.csv", f"{header}{start}salt\n{start}oil\n")
    assert vectorize(path, text="Q1").texts == ["salt", "oil"]


@pytest.mark.parametrize("ending", ["xlsx", "xls"])
def test_a_merged_label_covers_its_rows(exports, ending):
    labels = vectorize(exports / f"merged-labels.{ending}").documents.labels
    assert labels == ["sales"] * 3 + ["support"] * 3


def test_an_opendocument_spreadsheet(exports):
    assert vectorize(exports / "merged-labels.ods").texts == ["hello world"] * 6


def test_a_merged_title_is_no_header_and_tall_rows_count_once(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Answers"], [], ["id", "text"], [1, "salt"], [], [2, "oil"]]:
        book.active.append(row)
    for cells in ("A1:B2", "A4:A5", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert vectorize(tmp_path / "a.xlsx").texts == ["salt", "oil"]


def test_cells_of_a_workbook(exports):
    corpus = vectorize(exports / "cells.xlsx")
    value = dict(zip(corpus.documents.ids, corpus.column("v"), strict=True))
    assert (value["err"], corpus.texts[11]) == ("#N/A", "#NAME?")
    assert (value["big"], value["big17"]) == ("12345678901234570000", "123456789012345000")
    assert (value["zip00000"], value["pct"], value["dur"]) == ("2134", "0.25", "36:00:00")
    assert value["m1"] == value["m2"] == "merged"


def test_keywords_called_id_are_not_ids(exports):
    corpus = vectorize(exports / "wos-id.txt", text="AB")
    assert corpus.documents.ids == ["1", "2", "3"]
    assert corpus.columns["ID"][0] == "CORAL; WARMING"


def test_repeated_columns_are_all_text(exports):
    texts = vectorize(exports / "jira.csv", text="Comment").texts
    assert texts == ["Seen on tablets\nFixed by cache purge", "Rounding of tax"]


def test_a_form_with_one_question_needs_no_option(write):
    content = '"What should we\nimprove next?"\nlate parcels\nslow refunds\n'
    assert vectorize(write("a.csv", content)).texts == ["late parcels", "slow refunds"]


def test_legacy_encodings_are_read_and_named(exports, tmp_path, notes):
    assert vectorize(exports / "mac-roman.csv").texts[1] == "Staff said “sorry” – nice touch"
    assert vectorize(exports / "polish-1250.txt").texts[1].startswith("Przesyłka dotarła późno")
    notes.clear()
    shutil.copy(exports / "polish-1250.txt", tmp_path)
    assert "ale żywność była zimna" in vectorize(tmp_path).texts[0]
    assert "as Windows-1250" in notes.text


@pytest.mark.parametrize(
    "text",
    [
        "I can’t log in – it says “locked”",
        "The card hasn’t arrived — it’s been weeks…",
        "Charged £20 twice, and I don’t know why",
        "Staff said ‘sorry’ – nice touch",
    ],
)
def test_short_english_from_windows(write, text):
    content = f'id,text\r\n1,"{text}"\r\n2,Refund took three weeks\r\n'
    assert vectorize(write("a.csv", content.encode("cp1252"))).texts[0] == text


def test_a_stray_byte_is_found_once_the_encoding_is_named(exports, notes):
    vectorize(exports / "stray-byte.txt")
    assert "stray-byte.txt as " in notes.text
    with pytest.raises(CcgError, match="line 21, is not valid utf-8"):
        vectorize(exports / "stray-byte.txt", encoding="utf-8")


def test_a_named_encoding_keeps_a_file_with_line_noise(write):
    folder = write("d/a.txt", b"salt \x1e\x08\xfe\x14\x03 oil").parent
    assert vectorize(folder, encoding="latin-1").texts[0].endswith(" oil")


def test_parquet_bytes_and_lists_read_as_json_does(exports):
    assert vectorize(exports / "binary.parquet").texts[0] == "café très bon\nsecond line"
    corpus = vectorize(exports / "list.parquet")
    assert corpus.texts == ["line one\nsecond, two", "x y"]
    assert corpus.documents.labels == ["a", "a, b"]


@pytest.mark.parametrize("machine", ["Asia/Tokyo", "America/Lima"])
def test_parquet_times_keep_their_zone_and_whole_floats_lose_the_point(
    machine, tmp_path, monkeypatch
):
    monkeypatch.setenv("TZ", machine)
    moment = Array([1706743800_000] * 2, DataType.int64())
    columns = {
        "text": Array(["salt", "oil"], DataType.string()),
        "utc": moment.cast(DataType.timestamp("ms", tz="UTC")),
        "paris": moment.cast(DataType.timestamp("ms", tz="Europe/Paris")),
        "label": Array([1.0, float("nan")], DataType.float64()),
    }
    write_parquet(Arrow.from_pydict(columns), tmp_path / "a.parquet")
    corpus = vectorize(tmp_path / "a.parquet")
    assert corpus.column("utc")[0] == "2024-01-31T23:30:00Z"
    assert corpus.column("paris")[0] == "2024-02-01T00:30:00+01:00"
    assert corpus.documents.labels == ["1", ""]


def test_damaged_parquet_prints_nothing(exports, write, capfd):
    whole, chance = (exports / "list.parquet").read_bytes(), random.Random(0)
    refused = 0
    for _ in range(25):
        content = bytearray(whole)
        content[chance.randrange(5, 300)] ^= 0xFF
        refused += 1
        with suppress(CcgError):
            vectorize(write("a.parquet", content))
            refused -= 1
    assert refused
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("packing", [None, "zip"])
def test_folders_of_parts(exports, packing, tmp_path):
    spark, parts = (
        shutil.make_archive(tmp_path / name, packing, exports, name) if packing else exports / name
        for name in ("spark", "parts")
    )
    assert vectorize(spark).texts == ["hello world", "more words"] * 2
    assert vectorize(parts).documents.labels == ["a", "a", "b", "b"]


def test_tables_beside_a_readme_are_tables(write, notes):
    write("d/README.txt", "Monthly exports")
    write("d/1.csv", "text\nsalt\noil\n")
    assert vectorize(write("d/2.csv", "text\nrice\n").parent).texts == ["salt", "oil", "rice"]
    assert "Skipped 1 other file" in notes.text


def test_any_level_of_bzip2(exports):
    assert vectorize(exports / "level-1.csv.bz2").texts == ["hello world", "more words"]


def test_counts_of_other_tools(cases):
    counts = cases / "counts"
    assert vectorize(counts / "uint32.mtx").counts.dense().tolist() == [[1, 0, 2], [0, 3, 0]]
    assert vectorize(counts / "comment.svm").counts.dense().tolist() == [[2, 0, 1], [0, 1, 0]]
    corpus = vectorize(counts / "tabs.mallet", format="mallet")
    assert corpus.documents.labels == ["en"] * 3
    assert corpus.texts[2] == "words\twith\ttabs here"


@pytest.mark.parametrize("order", [1, -1])
def test_svmlight_files_share_their_first_index(cases, order, tmp_path):
    counts = cases / "counts"
    files = [counts / "from-zero.svm", counts / "no-zero.svm"][::order]
    for number, path in enumerate(files):
        shutil.copy(path, tmp_path / f"{number}.svm")
    for corpus in (
        vectorize(files, vocab=counts / "fruit.txt"),
        vectorize(files),
        vectorize(tmp_path, format="svmlight"),
    ):
        assert corpus.counts.column_sums().tolist() == [2, 6, 1]
    with pytest.raises(CcgError, match="from 0"):
        vectorize(counts / "from-zero.svm", like=vectorize(counts / "no-zero.svm"))


def test_data_frames():
    frame = pd.DataFrame({"text": ["salt", "oil", ["a", "rice"]], "label": [1, None, 2]})
    assert vectorize(frame).documents.labels == ["1", "", "2"]
    assert vectorize(frame).texts[2] == "a, rice"
    twice = pd.DataFrame([["salt", "oil"]], columns=["text", "text"])
    assert vectorize(twice).texts == ["salt\noil"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_hard_link_in_a_tar(write, name, tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.add(write(name, "text\nsalt"), name)
        link = tarfile.TarInfo(f"b{name}")
        link.type, link.linkname = tarfile.LNKTYPE, name
        tar.addfile(link)
    first, second = vectorize(tmp_path / "a.tar").texts
    assert first == second
    assert first.endswith("salt")


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp932", ["スポーツ", "料理"]),
        ("cp932", ["予約表", "問い合わせ"]),
        ("cp866", ["новости", "спорт"]),
        ("utf-8", ["café", "thé"]),
        ("cp437", ["Beschwerden über Gebühren", "Rückfragen"]),
    ],
)
def test_names_in_a_zip_without_the_flag(encoding, labels, tmp_path):
    stand_ins = {
        letter * len(each.encode(encoding)): each for letter, each in zip("QZ", labels, strict=True)
    }
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as zipped:
        for name in stand_ins:
            zipped.writestr(f"{name}/1.txt", "salt")
    for name, label in stand_ins.items():
        path.write_bytes(path.read_bytes().replace(name.encode(), label.encode(encoding)))
    assert vectorize(path).documents.labels == labels


BAD_ROWS = {
    "a.csv": ('id,text\n1,salt\n2,a,b\n3,"open\n4,"oil"\n5\n6,rice\n', "lines 3, 4, 6."),
    "a.jsonl": ('{"text":"salt"}\n{"te\n{"text":"oil"}\n{"text":"rice"}\n', "line 2."),
}


@pytest.mark.parametrize("name", BAD_ROWS)
def test_bad_rows_are_an_error_unless_set_aside(name, write, ccg, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 1 if name == "a.jsonl" else 100)
    content, lines = BAD_ROWS[name]
    call = ["vectorize", path := write(name, content), "-o", tmp_path / "c.npz"]
    assert "--skip-bad-rows" in ccg(*call, code=1).err
    assert lines in " ".join(ccg(*call, "--skip-bad-rows").err.split())
    assert vectorize(path, skip_bad_rows=True).texts == ["salt", "oil", "rice"]


def test_telegram_and_slack(write):
    styled = ["see ", {"type": "bold", "text": "this"}, " parcel"]
    chat = {"name": "Shop", "id": 7, "messages": [{"id": 1, "from": "Ann", "text": styled}]}
    assert vectorize(write("result.json", json.dumps(chat))).texts == ["see this parcel"]
    for name in ("channels", "users"):
        folder = write(f"slack/{name}.json", '[{"id": "C1", "name": "help"}]').parent
    write("slack/help/2024-01-01.json", '[{"text": "late parcel", "ts": "1704103200.000200"}]')
    corpus = vectorize(folder, label="folder")
    assert (corpus.texts, corpus.documents.labels) == (["late parcel"], ["help"])
