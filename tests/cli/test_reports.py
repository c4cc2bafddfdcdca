"""Comparisons at the command line, and the workbooks and charts that they save."""

import csv
import zipfile
from datetime import date, timedelta
from xml.etree import ElementTree

import openpyxl
import pytest
from awkward import COLUMN, NASTY, THEMES, fit_sheet
from python_calamine import CalamineWorkbook

import ccgtool
from ccgtool.cli import comparison, output
from ccgtool.data import workbook
from ccgtool.data.sheets import Sheet

ASKED = "--by", "date", "--mean", "rating"


@pytest.fixture(scope="module")
def reviews(ccg, tmp_path_factory):
    """Fruit, which is badly rated, takes over from music in mid-year. April is empty."""
    folder = tmp_path_factory.mktemp("reviews")
    rows = []
    for row in range(360):
        theme = 1 if row % 2 else 0 if (row > 180) == (row % 10 > 0) else 2
        words = THEMES[theme].split()
        text = " ".join([*words, *(words[row // 5**place % 5] for place in range(4))])
        day = date(2024, 1, 1) + timedelta(row)
        rating = f"{row % 3 + (3 if theme else 1)} stars"
        rows += [[f"r{row}", f"{text} x{row}", str(day), rating, "ab"[row % 4 // 2], "Ann"]] * (
            day.month != 4
        )
    with open(folder / "reviews.csv", "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["id", "body", "date", "rating", "shop", "name"], *rows])
    pair = folder / "model.npz", folder / "corpus.npz"
    ccg("vectorize", folder / "reviews.csv", "--text", "body", "--max-df", 1, "-o", pair[1])
    ccg("fit", pair[1], "-o", pair[0])
    names = [
        [each.topic, {"apple": "Fruit", "flute": "Music", "train": "Travel"}[word]]
        for each in ccgtool.topics(*pair, 3)
        for word in {"apple", "flute", "train"} & set(each.examples[0].snippet.split())
    ]
    Sheet(["topic", "name"], names).save(folder / "names.xlsx")
    return *pair, "--count", 3, "--names", folder / "names.xlsx"


def test_json_has_intervals_means_and_findings_under_the_given_names(ccg, reviews):
    found = ccg("topics", *reviews, *ASKED, "--json").json
    fruit = next(each for each in found["topics"] if each["name"] == "Fruit")
    assert {(each["name"], each["kind"], each["group"]) for each in found["findings"]} == {
        ("Fruit", "rising", None),
        ("Music", "falling", None),
    }
    assert list(fruit["by"]) == list(fruit["intervals"]) == list(found["groups"])
    assert "2024-04" in set(found["periods"]) - set(found["groups"])
    assert fruit["mean_interval"][0] < fruit["mean"] < 2.2 < found["mean"]["overall"]
    assert found["mean"]["findings"][0]["topic"] == fruit["topic"]


def test_a_pipe_keeps_its_columns_and_the_findings_join_the_summary(ccg, reviews):
    outcome = ccg("topics", *reviews, "--by", "shop")
    header = ["topic", "share", "documents", "words", "name", "examples"]
    assert sorted(outcome.out.splitlines()[0].split("\t")) == sorted([*header, "a", "b"])
    assert "Nothing stands out" in outcome.err


@pytest.mark.parametrize(
    ("asked", "shown"),
    [(ASKED, "·"), (["--by", "shop"], "███"), (["--by", "date", "--by", "shop"], "Fruit / a")],
)
def test_a_terminal_shows_sparklines_or_bars(ccg, reviews, monkeypatch, asked, shown):
    for module in output, comparison:
        monkeypatch.setattr(module, "at_terminal", lambda: True)
    assert shown in ccg("topics", *reviews, *asked).out


def test_a_report_holds_it_all_and_is_the_same_each_time(ccg, reviews, tmp_path):
    found = ccg("topics", *reviews, *ASKED, "--json", "-o", path := tmp_path / "report.xlsx").json
    book, first = openpyxl.load_workbook(path), path.read_bytes()
    assert book.sheetnames == [
        "Findings",
        "Topics",
        "Charts",
        "Shares",
        "Averages",
        "Names",
        "Rows",
    ]
    assert book["Findings"]["A2"].value == found["findings"][0]["sentence"]
    assert len(book["Charts"]._charts) == 4
    margins = book["Charts"]._charts[0].series[0].errBars
    assert margins.plus.numRef.f == "Averages!$H$2:$H$4"
    topic = found["topics"][0]
    shares = {row[2]: row[3:7] for row in book["Shares"].values if row[0] == topic["topic"]}
    assert shares["2024-04"] == (0, None, None, None)
    assert shares["2024-05"] == pytest.approx(
        (31, topic["by"]["2024-05"], *topic["intervals"]["2024-05"])
    )
    assert book["Rows"].max_row == 1 + sum(found["groups"].values())
    ccg("topics", *reviews, *ASKED, "-o", path)
    assert path.read_bytes() == first


def test_a_report_reads_back_as_texts_labels_and_names(ccg, reviews, tmp_path):
    ccg("topics", *reviews, *ASKED, "-o", path := tmp_path / "report.xlsx")
    corpus, topics = ccgtool.load(reviews[1]), ccgtool.topics(*reviews[:2], names=path)
    assert sorted(topics.regions.names) == ["Fruit", "Music", "Travel"]
    assert ccgtool.vectorize(path, text="body").texts == corpus.texts
    source = reviews[0].with_name("reviews.csv")
    labelled = ccgtool.vectorize(source, text="body", labels=path, label="topic_name")
    assert labelled.documents.labels == [topics.regions.names[at] for at in topics.main]


def test_only_our_own_untouched_files_are_replaced(ccg, reviews, tmp_path):
    ccg("topics", *reviews, "-o", ours := tmp_path / "ours.xlsx")
    openpyxl.load_workbook(ours).save(edited := tmp_path / "edited.xlsx")
    (logo := tmp_path / "logo.svg").write_text("<svg/>", "utf-8")
    for path in edited, logo:
        assert "no result that ccg wrote" in ccg("topics", *reviews, "-o", path, code=1).err
    ccg("vectorize", ours, "--text", "body", "-o", corpus := tmp_path / "corpus.npz")
    assert "corpus came from" in ccg("topics", reviews[0], corpus, "-o", ours, code=2).err
    for asked in [], ASKED:
        ccg("topics", *reviews, *asked, "-o", tmp_path / "chart.svg")


def test_users_text_stays_text_in_a_report_and_a_chart(ccg, tmp_path):
    pair = fit_sheet(ccg, tmp_path)
    Sheet(["topic", "name"], [[1, "=Rows!$A$1"]]).save(names := tmp_path / "names.xlsx")
    for name in "report.xlsx", "chart.svg":
        ccg("topics", *pair, "--by", COLUMN, "--names", names, "-o", tmp_path / name)
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {COLUMN, *NASTY[:3], NASTY[4], "=Rows!$A$1"} <= {cell.value for cell in cells}
    with zipfile.ZipFile(tmp_path / "report.xlsx") as archive:
        for name in archive.namelist():
            ElementTree.fromstring(archive.read(name))
    tags = {node.tag.split("}")[1] for node in ElementTree.parse(tmp_path / "chart.svg").iter()}
    assert tags == {"svg", "rect", "path", "text", "circle"}


@pytest.mark.parametrize("held", [0, 1 << 24], ids=["large", "small"])
def test_cells_stay_as_typed_and_excels_limits_lose_nothing(tmp_path, monkeypatch, notes, held):
    monkeypatch.setattr(workbook, "_MOST_BYTES_HELD", held)
    texts = ["long " * 20_000, "😀" * 20_000, "007", "1e5", "{=A1}", "http://a.example", " a\r\nb "]
    texts += ["<r>a & b</r>", "_x0041_", "\x01", "TRUE", "'quoted", "a\ufffe"]
    path = tmp_path / "rows.xlsx"
    Sheet(["text", "n"], ([text, row] for row, text in enumerate(texts))).save(path)
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    assert ["".join([row[0], *row[2:]]) for row in rows[1:]] == texts
    assert max(len(row[0].encode("utf-16-le")) for row in rows) <= 2 * 32_767
    assert "text (continued 2)" in notes.text
    assert ccgtool.vectorize(path).texts[:2] == texts[:2]

    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    Sheet(["n"], ([n] for n in range(5))).save(path)
    assert [[*sheet.values][1:] for sheet in openpyxl.load_workbook(path)] == [
        [(0,), (1,)],
        [(2,), (3,)],
        [(4,)],
    ]
    assert "the rest are in 'Rows 2'" in notes.text


@pytest.mark.parametrize("command", ["search", "retrieve", "classify", "info"])
def test_every_command_saves_the_same_rows_in_a_workbook(ccg, sample, tmp_path, command):
    model, corpus, embedding = (sample / f"{name}.npz" for name in ("model", "corpus", "embedding"))
    line = {
        "search": [model, corpus, "fry"],
        "retrieve": [embedding, embedding],
        "classify": [embedding],
        "info": [corpus, "--words"],
    }[command]
    for ending in "csv", "xlsx":
        ccg(command, *line, "-o", tmp_path / f"rows.{ending}")
    with open(tmp_path / "rows.csv", encoding="utf-8-sig", newline="") as lines:
        expected = list(csv.reader(lines))
    rows = list(openpyxl.load_workbook(tmp_path / "rows.xlsx").active.values)
    assert list(rows[0]) == expected[0]
    assert [str(row[0]) for row in rows] == [row[0] for row in expected]
