"""Running a reader in a process of its own.

On some damaged files the libraries for Parquet and for spreadsheets print a Rust panic, or end
their process. The modules that run here import little, and start in a few hundredths of a second.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import IO, Any

from ccgtool.errors import CcgError


def lines_from_process(
    read: Callable[..., Iterator[Any]], file: IO[bytes], fault: str, *arguments: Any
) -> Iterator[str]:
    """What `read(file, *arguments)` yields, each as a line of JSON."""
    descriptor = file.fileno()
    file.flush()
    with subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            __name__,
            json.dumps([read.__module__, read.__name__, *arguments]),
        ],
        stdin=descriptor,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    ) as process:
        try:
            yield from (line.decode() for line in process.stdout or () if line.endswith(b"\n"))
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise CcgError(fault)


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return "" if b"\0" in value else value.decode(errors="replace")  # Pictures are no text.
    return str(value)


if __name__ == "__main__":
    sys.stdin.buffer.seek(0)
    module, function, *given = json.loads(sys.argv[1])
    for part in getattr(import_module(module), function)(sys.stdin.buffer, *given):
        sys.stdout.buffer.write(json.dumps(part, default=_as_text).encode() + b"\n")
