import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from generated import random_counts

import ccgtool
from ccgtool.data.rows import Rows
from ccgtool.grid.batches import tally
from ccgtool.loops import compiled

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
