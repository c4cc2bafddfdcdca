import os
import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock
from uuid import uuid4

import numpy as np
import pytest
from generated import random_counts

import ccgtool
from ccgtool.counting.codes import Words
from ccgtool.data.rows import Rows
from ccgtool.grid.batches import tally
from ccgtool.loops import compiled, compiler
from ccgtool.loops.compiler import plain_entry

ROWS = Rows.of(np.array([[1, 0], [2, 3]]))


@pytest.fixture
def caches(monkeypatch):
    def use(*folders):
        monkeypatch.setattr(compiled, "_cache_folders", lambda: iter(folders))
        monkeypatch.setattr(compiled, "_loaded", {})

    return use


def test_a_damaged_cache_is_compiled_again(caches, tmp_path):
    caches(tmp_path)
    tally(ROWS)
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(short := cached.read_bytes()[:200])
    caches(tmp_path)
    assert tally(ROWS)[1].tolist() == [3, 3]
    assert len(cached.read_bytes()) > len(short)


def test_loops_run_where_no_cache_can_be_written(caches, tmp_path):
    (tmp_path / "file").touch()
    caches(tmp_path / "file" / "folder")
    assert tally(ROWS)[0].tolist() == [2, 1]


def test_an_array_with_gaps_never_reaches_a_loop():
    with pytest.raises(ValueError, match="contiguous"):
        compiled.run_loop("tally_columns", ROWS, 2, np.zeros(4, np.int64)[::2], np.zeros(2))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here")
def test_a_forked_child_can_use_the_threads():
    script = """
import os
from ccgtool.machine import in_parallel, limit_threads
with limit_threads(2):
    in_parallel(abs, range(9))
    if not (child := os.fork()):
        os._exit(sum(in_parallel(abs, [-3, -4])))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"7\n"


def test_a_change_to_any_loop_source_is_compiled_again(caches, tmp_path, monkeypatch):
    sources = shutil.copytree(compiled._HERE, tmp_path / "loops", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(compiled, "_HERE", sources)
    for edited, expected in [(None, 1), (None, 1), ("lanes.py", 2), ("compiled.py", 3)]:
        if edited:
            (sources / edited).write_text("# Changed.")
        caches(tmp_path / "cache")
        assert tally(ROWS)[1].tolist() == [3, 3]
        assert len(list((tmp_path / "cache").iterdir())) == expected


def test_the_guards_notice_an_overrun(guarded_loops):
    with pytest.raises(AssertionError, match="tally_columns wrote outside"):
        guarded_loops("tally_columns", ROWS, 2, np.zeros(1, np.int64), np.zeros(2))


@pytest.mark.parametrize("kind", ["ccg", "cg"])
@pytest.mark.parametrize(
    "shape", ["1/1", "7/3", "8x8/2x2", "13x11/4x3", "33/1", "5x4x3/2x3x1", "40x40/4x4"]
)
def test_no_loop_writes_outside_its_buffers(shape, kind, guarded_loops):
    counts = random_counts(np.random.default_rng(0), 60, 90)
    model = ccgtool.fit(counts, *shape.split("/"), kind=kind, effort="quick", holdout=0.2)
    embedding = ccgtool.embed(ccgtool.fit(counts[:9] + 1, init=model), counts)
    assert np.isfinite(ccgtool.kernel(embedding).matrix).all()
    assert np.isfinite(ccgtool.fit(counts, onto=embedding).pi).all()


def broken(*_arguments):
    raise RuntimeError("not on this system")


@pytest.mark.parametrize("step", ["create_pass_builder", "create_mcjit_compiler"])
def test_plain_numba_takes_over_if_compiling_or_loading_fails(step, caches, tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "llvm", llvm := SimpleNamespace(**vars(compiled.llvm)))
    monkeypatch.setattr(compiler, "llvm", llvm)
    monkeypatch.setattr(compiler, "plain_entry", plain := Mock(wraps=plain_entry))
    monkeypatch.setattr(compiler, "compile_object", private := Mock(wraps=compiler.compile_object))
    setattr(llvm, step, broken)
    for _ in range(2):
        caches(tmp_path)
        assert tally(ROWS)[1].tolist() == [3, 3]
    assert (private.call_count, plain.call_count) == (1, 2)


def test_a_processor_whose_features_are_unknown_keeps_the_shortcut(caches, tmp_path, monkeypatch):
    monkeypatch.setattr(compiled.llvm, "get_host_cpu_features", broken)
    caches(tmp_path)
    assert tally(ROWS)[1].tolist() == [3, 3]


def test_plain_numba_goes_from_texts_to_the_same_embedding(sample, sample_csv, caches, monkeypatch):
    caches()
    monkeypatch.setattr(compiler, "plain_entry", plain_entry)
    monkeypatch.setenv("CCG_PLAIN_NUMBA", "1")
    corpus, usual = ccgtool.vectorize(sample_csv), ccgtool.load(sample / "corpus.npz")
    assert np.array_equal(corpus.counts.dense(), usual.counts.dense())
    theta = ccgtool.embed(sample / "model.npz", corpus).theta.dense()
    assert np.abs(theta - ccgtool.load(sample / "embedding.npz").theta.dense()).mean() < 1e-5


@pytest.mark.parametrize("plain", ["", "1"])
def test_a_run_compiles_and_says_so_only_after_a_change(plain, tmp_path):
    package = shutil.copytree(
        compiled._HERE.parent, tmp_path / "ccgtool", ignore=lambda *_: ["__pycache__"]
    )
    script = """
from ccgtool.counting.codes import Words
print(Words.of(["salt"]).codes[0])
"""

    def outcome():
        away = {"CCG_PLAIN_NUMBA": plain, "PYTHONPATH": str(tmp_path)}
        how = {"cwd": tmp_path, "env": os.environ | away, "capture_output": True, "check": True}
        done = subprocess.run([sys.executable, "-c", script], input=b"", **how)
        return int(done.stdout), done.stderr.startswith(b"Compiling")

    # A mark in the sources keeps any cache of the user's out of this.
    callee = package / "loops" / "pieces.py"
    callee.write_text(source := f"# {uuid4()}\n{callee.read_text('utf-8')}", "utf-8")
    code = Words.of(["salt"]).codes[0]
    assert [outcome(), outcome()] == [(code, True), (code, False)]
    callee.write_text(source.replace("uint64(32)", "uint64(31)"), "utf-8")
    changed, has_compiled = outcome()
    assert changed != code and has_compiled
    for cached in (package / "loops" / "__pycache__").glob("*hash_words*"):
        cached.write_bytes(b"damaged")
    assert outcome() == (changed, True)
