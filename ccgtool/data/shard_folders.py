"""Folders of shards, which appear whole or not at all, and know later whether they still are."""

import hashlib
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ccgtool.data.destination import check_destination, is_stream
from ccgtool.data.ownership import is_ours, zip_comment
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError, UsageError

_SHARD = re.compile(r"shard-(\d+)\.npz")
_SEAL = re.compile(rb"ccg shard (\d+) of (\d+), set (\w+)")


def shard_name(index: int) -> str:
    return f"shard-{index:06d}.npz"


def names_folder(destination: Source) -> bool:
    """Whether a result that could be one file or a folder of shards is meant to be the folder."""
    return not (is_stream(destination) or str(destination).lower().endswith(".npz"))


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{ending}")


def check_folder(destination: Source, kind: str, inputs: Iterable[Source | None] = ()) -> None:
    """Refuse a folder that cannot be written, or that holds anything but shards of this kind."""
    target = Path(destination).resolve()
    for source in filter(None, inputs):
        if Path(source).resolve().is_relative_to(target):
            raise UsageError(f"{destination} is or holds an input. Name another folder with `-o`.")
    if not target.exists():
        return check_destination(destination, kind)
    if not (
        target.is_dir()
        and all(_SHARD.fullmatch(path.name) and is_ours(path, kind) for path in target.iterdir())
    ):
        raise CcgError(
            f"{destination} exists and is not a folder of {kind} shards. Name another with `-o`."
        )
    check_destination(_beside(target, "probe"), kind)


@contextmanager
def writing_folder(
    destination: Source, kind: str = "corpus", job: str | None = None
) -> Iterator[Path]:
    """A hidden folder that takes the destination's place if the block succeeds.

    `job` describes everything that decides the content. If it is given, an interrupted run leaves
    its finished shards in the hidden folder, and the next run of the same job finds them there.
    """
    from filelock import FileLock, Timeout

    check_folder(destination, kind)
    target = Path(destination).resolve()
    work = _beside(target, "partial")
    old = _beside(target, "old")
    lock = FileLock(_beside(target, "lock"))  # Outside, as Windows renames no folder in use.
    try:
        lock.acquire(blocking=False)
    except Timeout as busy:
        raise CcgError(f"Another command is writing {destination}. Wait for it.") from busy
    try:
        record = work / ".job"
        if not (job and record.exists() and record.read_text("utf-8") == job):
            _remove([work])
            work.mkdir()
            record.write_text(job or "", "utf-8")
        yield work
        _remove([old, *(path for path in work.iterdir() if not _SHARD.fullmatch(path.name))])
        _seal(sorted(work.iterdir()))
        if target.exists():
            target.rename(old)
        work.rename(target)
        _remove([old])
    finally:
        _remove([] if job else [work])
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _seal(paths: list[Path]) -> None:
    """Write each shard's place in the set into its archive's comment."""
    digest = hashlib.sha256()
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            digest.update(repr([member.CRC for member in archive.infolist()]).encode())
    for index, path in enumerate(paths):
        with zipfile.ZipFile(path, "a") as archive:
            archive.comment = (
                f"ccg shard {index} of {len(paths)}, set {digest.hexdigest()[:16]}".encode()
            )


def check_whole(folder: Source, paths: Sequence[Path]) -> None:
    """Refuse a folder that lacks a shard of a set. Unsealed files show only gaps in names."""
    found: dict[tuple[bytes, int], set[int]] = defaultdict(set)
    unsealed = set()
    for path in paths:
        if seal := _SEAL.fullmatch(zip_comment(path)):
            found[seal[3], int(seal[2])].add(int(seal[1]))
        elif not zipfile.is_zipfile(path):
            raise CcgError(f"{path} is damaged: it is not a whole archive. Make the file again.")
        elif name := _SHARD.fullmatch(path.name):
            unsealed.add(int(name[1]))
    if unsealed and not found:
        found[b"", max(unsealed) + 1] = unsealed
    for (_, count), present in found.items():
        if (
            missing := next((index for index in range(count) if index not in present), None)
        ) is not None:
            raise CcgError(
                f"{folder} is not whole: it lacks the {shard_name(missing)} that was written with "
                "its other shards. "
                "Make it again, or name the files that you want."
            )


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
