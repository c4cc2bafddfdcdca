import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from awkward import COLUMN, NASTY, fit_sheet, has_formula, read_sheet
from scipy.sparse import load_npz, save_npz

from ccgtool.atlas import contents


@pytest.fixture(scope="module")
def files(sample):
    return sample / "model.npz", sample / "corpus.npz"


@pytest.fixture(scope="module")
def awkward(ccg, tmp_path_factory):
    return fit_sheet(ccg, tmp_path_factory.mktemp("awkward"))


def at_a_terminal(*arguments):
    pytest.importorskip("termios")
    ours, theirs = os.openpty()
    environment = os.environ | {"COLUMNS": "250", "TERM": "xterm", "NO_COLOR": "1"}
    command = [sys.executable, "-m", "ccgtool", *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        try:
            while piece := os.read(ours, 1 << 16):
                shown += piece
        except OSError:  # How Linux says that the other end has closed.
            pass
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


def texts_of(svg):
    return [node.text for node in ElementTree.parse(svg).findall(".//{*}text")]


def test_topics_return_the_users_rows_with_their_topics(ccg, files, sample_csv, tmp_path):
    report = ccg("topics", *files, "--count", 6, "--json", "-o", tmp_path / "sheet.csv").json
    rows, own = read_sheet(tmp_path / "sheet.csv"), read_sheet(sample_csv)
    assert [{name: row[name] for name in own[0]} for row in rows] == own
    assert sum(topic["share"] for topic in report["topics"]) == pytest.approx(1)
    for topic in report["topics"]:
        mine = [row for row in rows if row["topic"] == str(topic["topic"])]
        assert len(mine) == topic["n_documents"]
        assert {row["topic_name"] for row in mine} == {topic["name"]}


def test_search_lists_every_document_with_the_word_once(ccg, files, sample_csv, tmp_path):
    islands = ccg("search", *files, "Fry", "--json", "-o", tmp_path / "hits.csv").json["islands"]
    ids = [id for island in islands for id in island["documents"]]
    column = ccg("info", files[1], "--words", "--json").json["words"].index("fry")
    assert len(ids) == len(set(ids)) == load_npz(files[1])[:, [column]].nnz
    assert [row["id"] for row in read_sheet(tmp_path / "hits.csv")] == ids
    assert all("fry" in shown["snippet"].lower() for shown in islands[0]["examples"])
    assert len(ccg("search", *files, "fry").out.splitlines()) == 1 + len(islands)


def test_search_saves_arrays_and_a_figure(ccg, files, tmp_path):
    ccg("search", *files, "fry", "-o", tmp_path / "fry.npz")
    ccg("search", *files, "fry", "-o", tmp_path / "fry.svg")
    saved = np.load(tmp_path / "fry.npz", allow_pickle=False)
    assert saved["island_of_cell"][tuple(saved["places"][0])] == saved["island_of_row"][0] == 1
    assert {"1", "fry"} <= set(texts_of(tmp_path / "fry.svg"))


@pytest.mark.parametrize(
    "shape",
    [
        ["--grid", "40", "--window", "4"],
        ["--grid", "6x6x6", "--window", "2x2x2"],
        ["--grid", "12", "--window", "1"],
        ["--grid", "12x12", "--window", "3x3", "--kind", "cg", "--ensemble", "2"],
    ],
)
def test_any_grid_can_be_listed_and_searched(ccg, files, tmp_path, shape):
    pair = tmp_path / "model.npz", files[1]
    ccg("fit", files[1], *shape, "-o", pair[0])
    assert all(topic["words"] for topic in ccg("topics", *pair, "--json").json["topics"])
    assert "1" in at_a_terminal("search", *pair, "fry").split("island")[0]
    is_flat = shape[1].count("x") == 1
    outcome = ccg("map", *pair, "-o", tmp_path / "map.html", code=0 if is_flat else 1)
    assert is_flat or "needs a 2-D grid" in outcome.err


def test_bare_counts_are_searched_by_column(ccg, files, tmp_path):
    pair = tmp_path / "model.npz", tmp_path / "counts.npz"
    save_npz(pair[1], load_npz(files[1]))
    ccg("fit", pair[1], "-o", pair[0])
    assert ccg("search", *pair, "7", "--json").json["islands"][0]["documents"]
    assert "no words" in ccg("search", *pair, "fry", code=1).err
    assert ccg("topics", *pair, "--json").json["topics"][0]["examples"][0]["snippet"]


def test_a_figure_draws_documents_windows(ccg, files, sample_csv, tmp_path):
    first = ccg("info", files[1], "--documents", "--json").json["ids"][0]
    ccg("map", *files, "--document", first, "-o", tmp_path / "map.svg")
    assert ElementTree.parse(tmp_path / "map.svg").findall(".//{*}rect[@class='window']")
    assert (
        "no document" in ccg("map", *files, "--document", "?", "-o", tmp_path / "a.svg", code=1).err
    )


def test_the_map_is_the_same_whatever_the_threads(ccg, files, tmp_path):
    for threads in "12":
        ccg("map", *files, "--threads", threads, "-o", tmp_path / f"{threads}.html")
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_a_corpus_too_large_for_a_page_is_refused_with_the_way_forward(
    ccg, files, tmp_path, monkeypatch
):
    monkeypatch.setattr(contents, "MOST_DOCUMENTS", 100)
    assert "--no-text" in ccg("map", *files, "-o", tmp_path / "map.html", code=1).err
    ccg("map", *files, "--no-text", "-o", tmp_path / "map.html")


def test_users_text_stays_text_in_sheets(ccg, awkward, tmp_path):
    for command in (["topics"], ["search", "apple"]):
        ccg(command[0], *awkward, *command[1:], "-o", tmp_path / "sheet.csv")
        rows = read_sheet(tmp_path / "sheet.csv")
        assert not has_formula(rows)
        assert {row[f"'{COLUMN}"] for row in rows} == {*NASTY[:4], "'=SUM(A1)"}
        assert {row["topic"] for row in rows} == {"mine"}


def test_users_text_stays_text_at_a_terminal(awkward):
    for shown in (
        at_a_terminal("search", *awkward, "apple", "--top", 60),
        at_a_terminal("topics", *awkward, "--by", COLUMN, "--top", 9),
    ):
        assert "[bold]loud[/x]" in shown
        assert "\x1b[31m" not in shown
        assert "\x07" not in shown


def test_users_text_stays_text_in_a_figure(ccg, awkward, tmp_path):
    figure, named = tmp_path / "map.svg", ["--document", f"{NASTY[3]}3", "--title", NASTY[0]]
    ccg("map", *awkward, "--color", COLUMN, *named, "-o", figure)
    assert set(NASTY[:3]) <= set(texts_of(figure))
    tags = {node.tag.split("}")[1] for node in ElementTree.parse(figure).iter()}
    assert tags == {"svg", "g", "rect", "path", "text"}


def test_fry_has_islands_for_deep_and_stir_frying(ccg, public_data, tmp_path):
    model, corpus = tmp_path / "model.npz", tmp_path / "corpus.npz"
    ccg("vectorize", public_data / "recipes-unlabelled.jsonl.gz", "-o", corpus)
    ccg("fit", corpus, "--grid", "40x40", "--window", "4x4", "-o", model)
    islands = ccg("search", model, corpus, "fry", "--json").json["islands"][:5]
    deep = {i for i, island in enumerate(islands) if {"deep", "fryer"} & set(island["words"])}
    stir = {i for i, island in enumerate(islands) if {"wok", "soy"} & set(island["words"])}
    assert deep - stir
    assert stir - deep
