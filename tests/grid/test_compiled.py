import os
import subprocess
import sys

import numpy as np
import pytest

from ccgtool.data.rows import Rows
from ccgtool.grid import compiled
from ccgtool.grid.batches import tally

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
