"""Folders of shards, on one machine and on a real scheduler with two worker processes."""

import os
import socket
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from generated import planted

from ccgtool import cluster
from ccgtool.data.files import load, load_shards, save
from ccgtool.data.shard_folders import shard_name
from ccgtool.data.torus import Torus
from ccgtool.grid.completion import held_out
from ccgtool.grid.placing import embedding_of
from ccgtool.tasks.fit import fit, fit_model
from ccgtool.tasks.fit.settings import FitSettings


@pytest.fixture(scope="module")
def shards(ccg, sample_csv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards") / "corpus"
    ccg("vectorize", sample_csv, "--label", "cuisine", "--shard-size", 60, "-o", folder)
    return folder


@pytest.fixture(scope="module")
def address():
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as workers:
        yield workers.scheduler_address


def content(path):
    return [file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])]


def test_sorted_shards_fit_as_well_as_one_file(tmp_path, monkeypatch):
    monkeypatch.setattr("ccgtool.tasks.fit.training_set.SAMPLE_ENTRIES", 50_000)
    corpus, settings = planted(Torus((12, 12), (3, 3)), 2300)[0], {"grid": "12x12", "window": "3x3"}
    train, test = corpus.take(slice(2000)), corpus.take(slice(2000, None))
    by_theme = np.argsort(train.counts.dense().argmax(axis=1), kind="stable")
    for index, rows in enumerate(np.split(by_theme, 10)):
        save(train.take(rows), tmp_path / shard_name(index))
    streamed, whole = fit(load_shards(tmp_path, ["corpus"]), **settings), fit(train, **settings)
    np.testing.assert_array_equal(streamed.idf, whole.idf)
    assert held_out(streamed, test).perplexity < 1.05 * held_out(whole, test).perplexity


def test_embedding_resumes_and_equals_that_of_one_file(ccg, sample, shards, tmp_path, monkeypatch):
    call, embedded = ("embed", sample / "model.npz", shards, "-o", tmp_path / "embedding"), []

    def interrupted_once(*arguments, embed=embedding_of):
        embedded.append(len(embedded))
        if len(embedded) == 4:
            raise KeyboardInterrupt
        return embed(*arguments)

    monkeypatch.setattr("ccgtool.tasks.embed.embedding_of", interrupted_once)
    ccg(*call, code=130)
    assert not (tmp_path / "embedding").exists()
    assert "Resumed after 3 shards" in ccg(*call).err
    assert (len(embedded), [path.name for path in tmp_path.iterdir()]) == (7, ["embedding"])
    streamed, whole = load(tmp_path / "embedding"), load(sample / "embedding.npz")
    assert streamed.documents == whole.documents
    np.testing.assert_array_equal(streamed.theta.dense(), whole.theta.dense())
    embedded.clear()
    ccg(*call, code=130)
    assert "Resumed" not in ccg(*call, "--steps", 5).err


def test_a_folder_of_other_files_is_never_replaced(ccg, sample, shards, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert (
        "not a folder of embedding shards"
        in ccg("embed", sample / "model.npz", shards, "-o", tmp_path, code=1).err
    )
    assert "input" in ccg("embed", sample / "model.npz", shards, "-o", shards, code=2).err
    assert content(tmp_path) == [b"mine"]


@pytest.mark.parametrize(
    "line",
    [
        "vectorize {csv} --shard-size 60",
        "vectorize {csv} {csv} {csv} --shard-size 70 --where course=main --passages 20",
        "fit {shards} --effort quick",
        "fit {corpus} --ensemble 3",
        "embed {model} {shards}",
        "tune {corpus} --grid 8x8,12x12",
    ],
)
def test_a_cluster_gives_the_bytes_that_one_machine_does(
    ccg, sample, sample_csv, shards, address, tmp_path, line
):
    paths = {
        "csv": sample_csv,
        "shards": shards,
        "corpus": sample / "corpus.npz",
        "model": sample / "model.npz",
    }
    arguments = [word.format(**paths) for word in line.split()]
    here = ccg(*arguments, "-o", tmp_path / "here")
    there = ccg(*arguments, "--cluster", address, "-o", tmp_path / "there")
    assert (here.out, content(tmp_path / "here")) == (there.out, content(tmp_path / "there"))


def test_workers_that_each_read_an_input_number_the_rows_through_all(ccg, address, tmp_path):
    for name, rows in ("a", "red fox,x\nred hen,y\nbad,row,here"), ("b", "red fox den,z"):
        (tmp_path / f"{name}.csv").write_text(f"text,kind\n{rows}\n", "utf-8")
    inputs = tmp_path / "a.csv", tmp_path / "b.csv"
    call = "vectorize", *inputs, "--shard-size", 5, "--skip-bad-rows", "--cluster", address
    assert "1 bad row" in ccg(*call, "--where", "kind=y,z", "-o", tmp_path / "out").err
    assert load(tmp_path / "out").documents.ids == ["2", "3"]
    assert "kind=w" in ccg(*call, "--where", "kind=y,w", "-o", tmp_path / "out", code=1).err


def test_a_task_that_sweeps_several_shards_counts_them_all(shards, monkeypatch):
    apart = fit(shards, effort="quick").grids[0].counts.data.sum()
    monkeypatch.setattr("ccgtool.tasks.fit.training_set.MOST_TASKS", 2)
    assert fit(shards, effort="quick").grids[0].counts.data.sum() == pytest.approx(apart, 0.03)


def test_a_worker_killed_midway_changes_nothing(shards, address, tmp_path):
    def dying_once(marker, function, part):
        if isinstance(part, list) and part[0].number == 3 and not os.path.exists(marker):
            Path(marker).touch()
            os._exit(1)
        return function(part)

    corpus, settings, marker = (
        load_shards(shards, ["corpus"]),
        {"effort": "quick"},
        tmp_path / "died",
    )
    with cluster.connect(address) as runner:
        model = fit_model(
            corpus,
            FitSettings(**settings),
            runner=lambda function, parts: runner(
                partial(dying_once, str(marker), function), parts
            ),
        )
    assert marker.exists()
    assert model.identity == fit(corpus, **settings).identity


def test_an_unreadable_shard_is_named(ccg, sample, shards, address, tmp_path):
    (broken := tmp_path / "broken").mkdir()
    for index, whole in enumerate(content(shards)):
        (broken / shard_name(index)).write_bytes(whole[:100] if index == 4 else whole)
    for command in (("fit", broken), ("embed", sample / "model.npz", broken)):
        assert (
            f"{shard_name(4)} is damaged"
            in ccg(*command, "--cluster", address, "-o", tmp_path / "out", code=1).err
        )


def test_local_workers_are_started_and_stopped_quietly(shell, sample, shards, tmp_path):
    line = f"ccg embed {sample}/model.npz {shards} --cluster local --threads 2 --quiet -o embedding"
    assert shell(line, tmp_path).err == ""
    assert len(load(tmp_path / "embedding")) == 330


def test_a_scheduler_that_does_not_answer_is_a_clear_error(ccg, shards, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert (
            f"No Dask scheduler answers at {address}"
            in ccg("fit", shards, "--cluster", address, code=1).err
        )


def test_without_dask_the_message_names_the_extra(ccg, shards, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in ccg("fit", shards, "--cluster", "local", code=1).err
