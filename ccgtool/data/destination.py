"""Writing results so that a failure leaves the old file whole and no partial one."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from ccgtool.data.ownership import ROW_ENDINGS, is_headed, is_ours, stamp_of
from ccgtool.data.streams import Source
from ccgtool.errors import CcgError, UsageError

# An archive may have any ending but one that promises something else.
_OTHER_ENDINGS = re.compile(
    r"\.(c|t)sv|\.(jsonl?|ndjson|txt|md|xls.?|ods|parquet|html?|svg|png|pdf|docx?|mtx|npy|gz|zip|py)"
)


def ending_of(destination: Source, endings: Sequence[str]) -> str:
    """Which of the endings names the format to write."""
    for ending in endings:
        if str(destination).lower().endswith(ending):
            return ending
    raise UsageError(f"Cannot tell the format of {destination}. End it in {', '.join(endings)}.")


def is_stream(destination: Source) -> bool:
    """Standard output, a device or a named pipe: written through, never replaced."""
    path = Path(destination)
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return str(destination) in ("-", "/dev/stdout") or is_special


def _is_same_file(source: Source, target: Path) -> bool:
    if str(source) == "-":
        return os.path.samestat(os.fstat(0), target.stat())
    return os.path.exists(source) and target.samefile(source)


def _is_read_from(source: Source, target: Path) -> bool:
    """Whether an existing path is the input, or a document or shard of an input folder."""
    if _is_same_file(source, target):
        return True
    if target.suffix != ".npz":
        return any(_is_same_file(source, folder) for folder in target.parents)
    return _is_same_file(source, target.parent) and _holds_only(target.parent, "*.npz")


def _holds_only(folder: Path, pattern: str) -> bool:
    return all(path.is_file() and path.match(pattern) for path in folder.glob("[!.]*"))


def check_destination(
    destination: Source, kind: str, inputs: Iterable[Source | None] = (), header: Sequence[str] = ()
) -> None:
    """Refuse, before any long work, a file that cannot be written or that is not ours to replace.

    `kind` and `header` are as in `is_ours`.
    """
    if is_stream(destination):
        return
    target = Path(destination).resolve()
    if target.is_dir():
        raise CcgError(f"{destination} is a folder. Name a file with `-o`.")
    if target.exists():
        sources = list(filter(None, inputs))
        if any(_is_read_from(source, target) for source in sources):
            raise UsageError(f"{destination} is also an input. Name another file with `-o`.")
        if not os.access(target, os.W_OK):
            raise CcgError(f"{destination} is read-only. Name another file with `-o`.")
        with _blaming(destination):
            target.open("r+b").close()  # Windows replaces no file that Excel has open.
        for source in sources if kind in ROW_ENDINGS else ():
            refuse_if_source(destination, stamp_of(source).get("columns", []))
    _check_kind(destination, kind, header)
    with _blaming(destination):
        tempfile.TemporaryFile(dir=target.parent).close()


def refuse_if_source(destination: Source, columns: Sequence[str]) -> None:
    """A sheet that we wrote is the user's once a corpus, with these columns, is made from it."""
    path = Path(destination)
    if columns and path.is_file() and is_headed(path, columns):
        raise UsageError(
            f"{destination} is the table that the corpus came from. Name another file with `-o`."
        )


def _check_kind(destination: Source, kind: str, header: Sequence[str]) -> None:
    path = Path(destination)
    is_archive = not kind.startswith(".")
    if is_archive and _OTHER_ENDINGS.fullmatch(path.suffix.lower()):
        raise UsageError(
            f"The {kind} is an .npz archive, so it cannot be called {destination}. End it in .npz."
        )
    if path.exists() and not is_ours(path, kind, header):
        raise CcgError(
            f"{destination} exists, and is no {kind if is_archive else 'result'} that ccg wrote. "
            "Name another file with `-o`, or delete it first."
        )


@contextmanager
def _blaming(destination: Source) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as fault:
        name = "standard output" if str(destination) == "-" else destination
        missing = isinstance(fault, FileNotFoundError)
        cause = "its folder does not exist" if missing else (fault.strerror or str(fault)).lower()
        if isinstance(fault, PermissionError) and os.path.isfile(destination):
            cause += ", or another program has it open"
        raise CcgError(f"Cannot write {name}: {cause}. Fix that, or write elsewhere.") from fault


@contextmanager
def writing(
    destination: Source, kind: str | None, header: Sequence[str] = ()
) -> Iterator[IO[bytes]]:
    """A seekable stream whose content reaches the destination only if the block succeeds.

    It replaces only a file of `kind`, or with None any file.
    """
    with _blaming(destination), ExitStack() as stack:
        if is_stream(destination):
            spool = stack.enter_context(tempfile.SpooledTemporaryFile(1 << 28))
            yield spool
            spool.seek(0)
            is_stdout = str(destination) in ("-", "/dev/stdout")
            out = sys.stdout.buffer if is_stdout else stack.enter_context(open(destination, "wb"))
            shutil.copyfileobj(spool, out, 1 << 20)
            out.flush()
            return
        if kind:
            _check_kind(destination, kind, header)
        target = Path(destination).resolve()
        partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
        stack.callback(partial.unlink, missing_ok=True)
        with _unnamed_until_done(partial) as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)


@contextmanager
def _unnamed_until_done(path: Path) -> Iterator[IO[bytes]]:
    """A new file that, where the system allows, has no name until it is whole.

    Then not even SIGKILL leaves anything behind.
    """
    with ExitStack() as stack:
        try:
            open_files = os.open("/proc/self/fd", os.O_RDONLY)
            stack.callback(os.close, open_files)
            unnamed = os.O_TMPFILE  # type: ignore[attr-defined]
            descriptor = os.open(path.parent, unnamed | os.O_RDWR, 0o666)
        except (AttributeError, OSError):
            descriptor = None
        stream = stack.enter_context(open(descriptor or path, "r+b" if descriptor else "xb"))
        yield stream
        stream.flush()
        if descriptor:
            os.link(str(descriptor), path, src_dir_fd=open_files)
