import contextlib
import csv
import io
import json
import sys

import numpy as np
import pytest
from planted import THEMES, read_rows, themed_rows, write_rows
from scipy.sparse import save_npz

from ccgtool.data.files import load, save
from ccgtool.data.shard_folders import shard_name

ODD = [
    {"id": "=empty", "label": "", "text": "qqqq zzzz", "part": ""},
    {"id": "typed", "label": " FRUIT ", "text": "fruitaa fruitab fruitba", "part": "train"},
]


@pytest.fixture(scope="module")
def built(ccg, tmp_path_factory):
    """all: 120 labelled rows; few: the same with 9 labels; new: 30 more. All have the ODD two."""
    folder = tmp_path_factory.mktemp("themes")
    sheets = {
        "all": themed_rows(120),
        "few": themed_rows(120, labelled=9),
        "new": themed_rows(30, seed=1, labelled=0, prefix="n"),
    }
    with contextlib.chdir(folder):
        for name, rows in sheets.items():
            write_rows(f"{name}.csv", [*rows, *ODD])
            like = [] if name == "all" else ["--like", "model.npz"]
            ccg("vectorize", f"{name}.csv", *like, "-o", f"{name}.npz")
            if name == "all":
                ccg("fit", "all.npz", "--grid", "12x12", "--window", "4x4", "-o", "model.npz")
            ccg("embed", "model.npz", f"{name}.npz", "-o", f"{name}.emb.npz")
        ccg("fit", "all.npz", "--grid", "12x12", "--window", "4x4", "--seed", 1, "-o", "other.npz")
        ccg("embed", "other.npz", "all.npz", "-o", "other.emb.npz")
        for stem in ("new", "new.emb"):
            (folder / stem).mkdir()
            for index, start in enumerate((0, 12, 24)):
                part = load(f"{stem}.npz").take(slice(start, start + 12))
                save(part, folder / stem / shard_name(index))
    return folder


@pytest.fixture
def run(ccg, built, monkeypatch):
    monkeypatch.chdir(built)
    return lambda line, *more, code=0: ccg(*line.split(), *more, code=code)


def tsv(outcome):
    return list(csv.DictReader(io.StringIO(outcome.out), delimiter="\t"))


def test_a_pipe_and_any_thread_count_give_the_bytes_of_a_file(shell, built, tmp_path):
    shell(f"ccg kernel all.emb.npz --threads 2 -o {tmp_path}/k.npz", built)
    line = f"ccg kernel --threads 1 < all.emb.npz | tee {tmp_path}/piped.npz | ccg classify --json"
    assert shell(line, built).json["accuracy"] > 0.9
    assert (tmp_path / "piped.npz").read_bytes() == (tmp_path / "k.npz").read_bytes()


def test_folds_report_every_figure_and_save_every_row(run, tmp_path):
    outcome = run("classify all.emb.npz all.npz --folds 3 --json -o", tmp_path / "rows.csv")
    found = outcome.json
    assert found["accuracy"] == pytest.approx(np.trace(found["confusion"]) / 121)
    assert [entry["label"] for entry in found["classes"]] == list(THEMES)
    assert len(found["accuracies"]) == 3
    assert "Read 'FRUIT' as 'fruit'" in outcome.err
    rows = read_rows(tmp_path / "rows.csv")
    assert np.mean([row["label"] == row["predicted"] for row in rows]) == found["accuracy"]


def test_a_split_and_a_curve(run, tmp_path):
    found = run("classify all.emb.npz --corpus all.npz --split part --json").json
    assert np.sum(found["confusion"]) == 30
    curve = run("classify all.emb.npz --per-class 5,2 --repeats 3 -o", tmp_path / "curve.npz")
    assert [row["per_class"] for row in tsv(curve)] == ["2", "5"]
    assert np.load(tmp_path / "curve.npz")["accuracies"].shape == (2, 3)


def test_a_bare_matrix_takes_its_labels_from_another_input(run, tmp_path):
    save_npz(tmp_path / "bare.npz", load("all.npz").counts.csr())
    assert run("classify --folds 2 --json", tmp_path / "bare.npz", "all.npz").json["accuracy"] > 0.9


def test_a_filled_sheet_keeps_the_users_columns(run, tmp_path):
    outcome = run("classify few.emb.npz few.npz --fill --corpus few.npz -o", tmp_path / "out.csv")
    assert "1 unplaced" in outcome.err
    *rows, empty, typed = read_rows(tmp_path / "out.csv")
    before = read_rows("few.csv")[:-2]
    assert [{name: row[name] for name in before[0]} for row in rows] == before
    assert [row["status"] for row in rows] == ["given"] * 9 + ["predicted"] * 111
    assert np.mean([row["text"].startswith(row["ccg_label"]) for row in rows]) > 0.9
    assert (empty["id"], empty["ccg_label"], empty["status"]) == ("'=empty", "", "unplaced")
    assert (typed["label"], typed["ccg_label"]) == (" FRUIT ", "fruit")


def test_threads_do_not_change_a_filled_label(run):
    one, two = (run("classify few.emb.npz few.npz --fill --threads", count).out for count in (1, 2))
    assert one == two


def test_shards_are_predicted_as_one_file_is(run):
    line = "classify all.emb.npz all.npz --explain --model model.npz"
    whole = tsv(run(f"{line} --predict new.emb.npz --predict new.npz"))
    assert tsv(run(f"{line} --predict new.emb --predict new")) == whole
    assert [row["label"] for row in whole] == [*THEMES * 10, "", "fruit"]
    assert all(
        float(row["probability"]) > float(row["runner_up_probability"]) for row in whole[:30]
    )
    assert all(row["label"] in row["words"] and row["regions"] for row in whole[:30])


def test_suggestions_come_with_their_text(run):
    found = run("classify few.emb.npz few.npz --suggest 5 --json").json["suggestions"]
    assert len({entry["id"] for entry in found}) == 5
    assert all("filler" in entry["snippet"] for entry in found)


def test_a_typed_query_finds_its_theme(run):
    line = "retrieve all.emb.npz --model model.npz --corpus all.npz --top 3 --query"
    for outcome in (
        run(line, "Musicaa musicba xyzzy"),
        run("retrieve all.npz --top 3 --query", "musicaa xyzzy"),
    ):
        assert [(row["label"], row["snippet"][:5]) for row in tsv(outcome)] == [("music",) * 2] * 3
        assert "'xyzzy'" in outcome.err


def test_retrieval_keeps_a_row_for_the_unplaced(run, tmp_path):
    outcome = run("retrieve new.emb all.emb.npz --top 2 --json -o", tmp_path / "found.jsonl")
    queries = outcome.json["queries"]
    assert [len(query["matches"]) for query in queries] == [2] * 30 + [0, 2]
    saved = [
        json.loads(line) for line in (tmp_path / "found.jsonl").read_text("utf-8").splitlines()
    ]
    assert saved[60] == {
        "query": "=empty",
        "rank": None,
        "target": None,
        "score": None,
        "label": None,
    }


def test_pairs_report_their_figures_and_curve(run, tmp_path):
    found = run("retrieve all.emb.npz few.emb.npz --paired --json -o", tmp_path / "curve.csv").json
    assert found["recall_at_1"] == found["recall_at_10"] == 121 / 122
    assert found["auc"] == pytest.approx(50 / 122)
    assert len(read_rows(tmp_path / "curve.csv")) == 123


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("classify all.npz --folds 2", "Confusion"),
        ("classify few.npz --fill --explain", "Typical of each class"),
        ("retrieve new.npz all.npz --top 1", "target"),
    ],
)
def test_a_terminal_gets_tables(built, monkeypatch, capsys, line, shown):
    from ccgtool.cli.app import run

    monkeypatch.chdir(built)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run(line.split()) == 0
    out = capsys.readouterr().out
    assert shown in out and "fruit" in out and "\t" not in out


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("classify all.npz --fill --folds 3", 2, "separate jobs"),
        ("classify all.npz --per-class ten", 2, "a whole number"),
        ("classify all.npz --per-class 40", 1, "'music' has 40"),
        ("classify all.emb.npz --split part", 2, "--corpus"),
        ("classify all.npz --split label", 1, "train and test"),
        ("classify all.emb.npz --explain", 2, "needs words"),
        ("classify all.emb.npz --explain --model other.npz", 1, "made the embedding"),
        ("classify all.npz --method nearest", 1, "not an embedding"),
        ("classify all.emb.npz new.npz", 1, "different documents"),
        ("classify all.emb.npz all.npz --predict new.emb.npz", 2, "for each input"),
        ("classify all.emb.npz --predict new.npz", 1, "different kinds"),
        ("classify all.emb.npz --predict other.emb.npz", 1, "unrelated grids"),
        ("classify model.npz", 1, "is a model"),
        ("kernel all.npz -o all.npz", 2, "also an input"),
        ("retrieve all.emb.npz other.emb.npz", 1, "unrelated grids"),
        ("retrieve all.emb.npz --model other.npz --query fruitaa", 1, "unrelated grids"),
        ("retrieve all.emb.npz --query fruitaa", 2, "--model"),
        ("retrieve all.emb.npz --model model.npz --query xyzzy", 1, "no word of 'xyzzy'"),
        ("retrieve all.emb.npz new.emb.npz --paired", 1, "only new.emb.npz has 'n0'"),
    ],
)
def test_a_wrong_call_gets_one_message_and_no_output(run, line, code, message):
    outcome = run(line, code=code)
    assert message in outcome.err
    assert outcome.out == ""
