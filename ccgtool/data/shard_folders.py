"""Writing a folder of shards, which appears whole or not at all."""

import fcntl
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ccgtool.data.destination import check_destination, is_stream
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError, UsageError

_SHARD = re.compile(r"shard-\d+\.npz")


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{ending}")


def check_folder(destination: Source, inputs: Iterable[Source | None] = ()) -> None:
    """Refuse a folder that cannot be written, or whose replacement would lose anything else."""
    target = Path(destination).resolve()
    for source in filter(None, inputs):
        if Path(source).resolve().is_relative_to(target):
            raise UsageError(f"{destination} is or holds an input. Name another folder with `-o`.")
    if not target.exists():
        check_destination(destination)
    elif not target.is_dir() or not all(_SHARD.fullmatch(path.name) for path in target.iterdir()):
        raise CcgError(
            f"{destination} exists and is not a folder of shards. Name another with `-o`."
        )
    else:
        check_destination(_beside(target, "probe"))


@contextmanager
def writing_folder(destination: Source, job: str | None = None) -> Iterator[Path]:
    """A hidden folder that takes the destination's place if the block succeeds.

    `job` describes everything that decides the content. If it is given, an interrupted run leaves
    its finished shards in the hidden folder, and the next run of the same job finds them there.
    """
    check_folder(destination)
    target = Path(destination).resolve()
    work, old = _beside(target, "partial"), _beside(target, "old")
    work.mkdir(exist_ok=True)
    with (work / ".job").open("a+") as record:
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as busy:
            raise CcgError(f"Another command is writing {destination}. Wait for it.") from busy
        record.seek(0)
        if record.read() != job:
            _remove(path for path in work.iterdir() if path.name != ".job")
            record.truncate(0)
            record.write(job or "")
            record.flush()
        try:
            yield work
        except BaseException:
            if job is None:
                _remove([work])
            raise
        _remove([old, *(path for path in work.iterdir() if not _SHARD.fullmatch(path.name))])
        if target.exists():
            target.rename(old)
        work.rename(target)
        _remove([old])


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def names_folder(destination: Source) -> bool:
    """Whether a result that could be one file or a folder of shards is meant to be the folder."""
    return not (is_stream(destination) or str(destination).lower().endswith(".npz"))
