"""What the experiments share: running commands, timing them, and printing tables."""

import compileall
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
OUT = HERE.parent / "out"
CCG = Path(sys.executable).with_name("ccg")

# A child's peak memory starts at its parent's, so a small process starts the one being measured.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss * 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_bytes / 1e6:,.0f} MB"


def run(*command: object, repeats: int = 1) -> Run:
    """A whole process. Of several repeats, the one with the median time."""
    runs = []
    for _ in range(repeats):
        os.sync()  # Or writing out earlier files would take a core from this run.
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, check=True, stdout=subprocess.PIPE, text=True)
        output, figures = done.stdout.rstrip().rsplit("\n", 1)
        runs.append(Run(float(figures.split()[0]), int(figures.split()[1]), output))
    return sorted(runs)[repeats // 2]


def ccg(*arguments: object, repeats: int = 1) -> Run:
    return run(CCG, *arguments, "--quiet", repeats=repeats)


def peer(*arguments: object) -> Run:
    return run(sys.executable, HERE / "peers.py", *arguments)


def bertopic(*arguments: object) -> Run:
    return run(HERE.parent / ".venv-bertopic/bin/python", HERE / "bertopic_peer.py", *arguments)


def timed(function: Any, *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def public(name: str) -> Path:
    if "CCG_DATA" not in os.environ:
        sys.exit("Set CCG_DATA to the folder of public corpora; docs/results.md lists them.")
    return Path(os.environ["CCG_DATA"], name)


def workspace(name: str) -> Path:
    (OUT / name).mkdir(parents=True, exist_ok=True)
    return OUT / name


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as they are measured."""
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def run_sections(sections: dict[str, Any]) -> None:
    """Those named on the command line, or else all."""
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"No section {unknown.pop()}. Choose from: {', '.join(sections)}.")
    compileall.compile_dir(HERE.parent / "ccgtool", quiet=1)  # As pip has done for the others.
    for name in sys.argv[1:] or sections:
        sections[name]()
