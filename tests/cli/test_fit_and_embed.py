"""The conventions of the command line, mostly with real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from generated import planted
from scipy import sparse

from ccgtool.data.files import load, save
from ccgtool.data.torus import Torus

CCG = str(Path(sys.executable).with_name("ccg"))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Large enough to be cut into many pieces of work."""
    path = tmp_path_factory.mktemp("large") / "corpus.npz"
    save(planted(Torus((12, 12), (3, 3)), 4000)[0], path)
    return path


def at_a_terminal(*arguments, cwd):
    pytest.importorskip("termios")
    leader, follower = os.openpty()
    process = subprocess.Popen(
        [CCG, *map(str, arguments)],
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=follower,
        stderr=follower,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "120"},
    )
    os.close(follower)
    process.stdin.close()
    shown = b""
    with open(leader, "rb", buffering=0) as screen, pytest.raises(OSError):
        while True:
            shown += screen.read(4096)
    return process.wait(), shown.decode()


def test_a_pipe_gives_the_bytes_that_files_do(shell, sample, sample_csv, tmp_path):
    corpus = sample / "corpus.npz"
    shell(
        f"ccg vectorize --label cuisine < {sample_csv} | ccg fit | tee model.npz | ccg embed - "
        f"{corpus} >> embedding.npz",
        tmp_path,
    )
    for name in ("model.npz", "embedding.npz"):
        assert (tmp_path / name).read_bytes() == (sample / name).read_bytes()
    tour = shell(
        f"ccg fit {corpus} | ccg embed - {corpus} | ccg kernel | ccg classify --json", tmp_path
    )
    assert tour.json["accuracy"] > 0.35


@pytest.mark.parametrize("kind", ["ccg", "cg"])
def test_threads_never_change_the_bytes(ccg, large, tmp_path, kind):
    for threads, seed in ((1, 0), (3, 0), (3, 1)):
        model = tmp_path / f"{threads}{seed}.model"
        ccg("fit", large, "--kind", kind, "--threads", threads, "--seed", seed, "-o", model)
        ccg("embed", model, large, "--threads", threads, "-o", model.with_suffix(".embedding"))
    for suffix in ("model", "embedding"):
        one, three, reseeded = ((tmp_path / f"{run}.{suffix}").read_bytes() for run in (10, 30, 31))
        assert one == three != reseeded


def test_scipy_reads_theta(sample):
    theta = sparse.load_npz(sample / "embedding.npz")
    assert theta.shape == (330, 24 * 24)
    np.testing.assert_allclose(theta.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("corpus.npz --grid 4x4 --window 5x5", 2, "larger than grid"),
        ("corpus.npz --grid 40x40 --window 4", 2, "number of dimensions"),
        ("corpus.npz --grid 40,40", 2, "must be a size"),
        ("corpus.npz --grid 9999x9999", 2, "too large for memory"),
        ("corpus.npz --alpha 0.5", 2, "--alpha"),
        ("corpus.npz --beta nan", 2, "--beta"),
        ("corpus.npz --holdout 1", 2, "--holdout"),
        ("corpus.npz --exact --weighting log", 2, "raw counts"),
        ("wide.npz --grid 500x500", 1, "GB of memory"),
        ("model.npz", 1, "model.npz is a model, not a corpus"),
        ("short.npz", 1, "short.npz is damaged"),
        ("nan.npz", 1, "NaN"),
        ("negative.npz", 1, "negative"),
        ("zeros.npz", 1, "nothing to fit"),
        ("missing.npz", 1, "missing.npz"),
        ("corpus.npz --init out.npz", 2, "also an input"),
    ],
)
def test_a_fault_gets_one_message_and_harms_no_file(
    ccg, sample, tmp_path, monkeypatch, arguments, code, cause
):
    monkeypatch.chdir(tmp_path)
    for name in ("corpus.npz", "model.npz"):
        shutil.copy(sample / name, name)
    Path("short.npz").write_bytes(Path("corpus.npz").read_bytes()[:5000])
    for name, value in (("nan", np.nan), ("negative", -1), ("zeros", 0)):
        sparse.save_npz(name, sparse.csr_array(np.array([[value, 0.0]])))
    if "wide" in arguments:
        sparse.save_npz("wide", sparse.csr_array(np.ones((2, 500_000))))
        monkeypatch.setattr("ccgtool.machine.memory_bytes", lambda: 16e9)
    Path("out.npz").write_text("old")
    before = set(tmp_path.iterdir())
    message = ccg("fit", *arguments.split(), "-o", "out.npz", code=code).err
    assert cause in message
    assert message.count("\n") == 1
    assert (Path("out.npz").read_text("utf-8"), set(tmp_path.iterdir())) == ("old", before)


def test_another_vocabulary_is_matched_by_word_and_reported(ccg, sample, tmp_path):
    texts, corpus, embedding = tmp_path / "new.csv", tmp_path / "new.npz", tmp_path / "new.emb.npz"
    texts.write_text("id,text\na,garlic ginger wok\nb,zyx qwv\nc,flour butter sugar\n")
    ccg("vectorize", texts, "--min-df", 1, "-o", corpus)
    summary = ccg("embed", sample / "model.npz", corpus, "-o", embedding).err
    assert "1 unplaced" in summary
    assert "75.0% of the tokens" in summary
    own_words = load(embedding)
    assert (own_words.documents.ids, own_words.placed.tolist()) == (
        list("abc"),
        [True, False, True],
    )
    ccg("vectorize", texts, "--like", sample / "model.npz", "-o", corpus)
    ccg("embed", sample / "model.npz", corpus, "-o", embedding)
    np.testing.assert_array_equal(load(embedding).theta.dense(), own_words.theta.dense())


def test_a_lone_document_with_no_known_word_keeps_its_row(ccg, sample, tmp_path):
    texts, corpus, embedding = tmp_path / "new.csv", tmp_path / "new.npz", tmp_path / "new.emb.npz"
    texts.write_text("id,text\nb,zyx qwv\n")
    ccg("vectorize", texts, "--like", sample / "model.npz", "-o", corpus)
    assert "1 unplaced" in ccg("embed", sample / "model.npz", corpus, "-o", embedding).err
    assert load(embedding).placed.tolist() == [False]


def test_a_matrix_of_another_width_is_refused(ccg, sample, tmp_path):
    sparse.save_npz(tmp_path / "bare", sparse.csr_array(np.ones((2, 7))))
    assert "7 columns" in ccg("embed", sample / "model.npz", tmp_path / "bare.npz", code=1).err


def test_at_a_terminal_the_model_goes_beside_its_input_once(sample, tmp_path):
    (tmp_path / "corpus.npz").symlink_to(sample / "corpus.npz")
    call = ("fit", "corpus.npz")
    code, shown = at_a_terminal(*call, cwd=tmp_path)
    assert code == 0
    assert "log-likelihood" in shown
    assert "Wrote corpus.24x24-4x4.model.npz" in shown
    code, shown = at_a_terminal(*call, cwd=tmp_path)
    assert (code, "already exists" in shown) == (1, True)
    code, shown = at_a_terminal("fit", cwd=tmp_path)
    assert (code, "-o" in shown) == (2, True)


@pytest.mark.skipif(os.name != "posix", reason="Windows sends no SIGINT to one process")
def test_ctrl_c_exits_with_130_and_leaves_nothing(large, tmp_path):
    process = subprocess.Popen(
        [CCG, "fit", "--ensemble", "256", "-o", tmp_path / "model.npz"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit SIGINT as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(large.read_bytes())  # Returns once the command is reading.
    process.stdin.close()
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read(), list(tmp_path.iterdir())) == (130, b"", [])


def test_head_ends_a_command_silently(shell, large, tmp_path):
    assert shell(f"ccg fit {large} -q | head -c 2; true", tmp_path).err == ""


@pytest.mark.parametrize(
    ("name", "least"), [("different", 0.985), ("similar", 0.885), ("same", 0.87)]
)
def test_one_grid_classifies_the_papers_newsgroups(shell, public_data, tmp_path, name, least):
    shell(f"ccg vectorize {public_data}/news-{name}.jsonl.gz -o corpus.npz", tmp_path)
    line = "ccg fit corpus.npz --grid 40x40 --window 4x4 | ccg embed - corpus.npz | ccg classify"
    assert shell(f"{line} --json", tmp_path).json["accuracy"] >= least
