import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import ccgtool
from ccgtool.cli.app import run
from ccgtool.loops.compiled import run_loop

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session", autouse=True)
def no_silent_fallback():
    """A loop that came to raise or allocate would else pass every test, through plain Numba."""
    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("CCG_PLAIN_NUMBA"):
            patch.setattr("ccgtool.loops.compiler.plain_entry", lambda name, *_: pytest.fail(name))
        yield


@pytest.fixture(scope="session")
def ccg():
    """Run a command in this process and check its exit code: ccg("info", path, code=0)."""

    def call(*arguments, code=0):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n"), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            returned = run([str(argument) for argument in arguments])
        outcome = Outcome(returned, out.buffer.getvalue().decode(errors="replace"), err.getvalue())
        assert outcome.code == code, outcome.err
        return outcome

    return call


@pytest.fixture(scope="session")
def shell():
    """Run a shell line with the installed command on the path, as real processes."""
    if os.name != "posix":
        pytest.skip("These lines are for a Unix shell")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def call(line, cwd, code=0):
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=cwd,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        assert done.returncode == code, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return call


@pytest.fixture(scope="session")
def public_data():
    if "CCG_DATA" not in os.environ:
        pytest.skip("CCG_DATA does not name the folder of public corpora")
    return Path(os.environ["CCG_DATA"]).resolve()


@pytest.fixture(scope="session")
def sample_csv():
    return ROOT / "sample_data" / "recipes.csv"


@pytest.fixture(scope="session")
def sample(ccg, sample_csv, tmp_path_factory):
    """A folder with the sample's corpus.npz, model.npz and embedding.npz. Do not write to it."""
    folder = tmp_path_factory.mktemp("sample")
    corpus, model = folder / "corpus.npz", folder / "model.npz"
    ccg("vectorize", sample_csv, "--label", "cuisine", "-o", corpus)
    ccg("fit", corpus, "-o", model)
    ccg("embed", model, corpus, "-o", folder / "embedding.npz")
    return folder


@pytest.fixture
def notes(caplog):
    """The library's summary so far is `notes.text`."""
    caplog.set_level("INFO", "ccgtool")
    return caplog


@pytest.fixture
def guarded_loops(monkeypatch):
    """Every loop gets copies of its arrays between guards, which read as NaN and must survive."""
    margin = 1024

    def guarded(value, copies):
        if is_dataclass(value):
            return replace(
                value,
                **{each.name: guarded(getattr(value, each.name), copies) for each in fields(value)},
            )
        if not isinstance(value, np.ndarray):
            return value
        room = np.full(value.nbytes + 2 * margin, 0xFF, np.uint8)
        copy = room[margin : margin + value.nbytes].view(value.dtype).reshape(value.shape)
        copy[...] = value
        copies.append((value, copy, room, copy.tobytes()))
        return copy

    def run_guarded(name, *arguments):
        copies = []
        run_loop(name, *(guarded(value, copies) for value in arguments))
        for value, copy, room, before in copies:
            assert room[:margin].min() == room[-margin:].min() == 0xFF, f"{name} wrote outside"
            if copy.tobytes() != before:
                value[...] = copy

    for name in ccgtool.__all__:
        getattr(ccgtool, name)  # Loads every module that calls a loop.
    for name, module in list(sys.modules.items()):
        if name.startswith("ccgtool") and vars(module).get("run_loop") is run_loop:
            monkeypatch.setattr(module, "run_loop", run_guarded)
    with ccgtool.limit_threads(1):
        yield run_guarded
