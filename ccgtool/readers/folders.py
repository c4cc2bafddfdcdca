"""Folders, and .zip and .tar archives: one document a file, and one subfolder for each label."""

import io
import os
import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO, Any
from unicodedata import normalize

import numpy as np

from ccgtool.data import streams
from ccgtool.data.archive import READ_FAULTS, view_npy
from ccgtool.data.streams import ARCHIVE_FAULTS, OpenFile
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory
from ccgtool.readers.tables import Columns, batched

# What systems, Office, Spark and Hadoop leave in folders.
_CLUTTER = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS|_temporary|_(common_)?metadata"
    r"|_(started|committed)_.*"
)
_LARGEST = 1e15  # Squared distances must fit in float32.


@dataclass(frozen=True)
class Member:
    parts: tuple[str, ...]  # Its path inside the folder.
    size: int
    open: Callable[[], IO[bytes] | Any]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def label(self) -> str:
        return self.parts[0] if len(self.parts) > 1 else ""

    @property
    def suffix(self) -> str:
        return streams.suffix_of(self.parts[-1])

    def read(self, owner: str, size: int) -> bytes:
        with self._reading(owner), self.open() as stream:
            return stream.read(size)

    def as_input(self, owner: str, encoding: str | None) -> OpenFile:
        with self._reading(owner):
            stream = self.open()
            stream = stream if type(stream) is io.BufferedReader else streams.spooled(stream)
        return OpenFile(f"{owner}/{self.path}", encoding, stream)

    @contextmanager
    def _reading(self, owner: str) -> Iterator[None]:
        try:
            yield
        except ARCHIVE_FAULTS as fault:
            cause = getattr(fault, "strerror", None) or "it is damaged or encrypted"
            raise CcgError(
                f"Cannot read {self.path} in {owner}: {cause}. Mend or remove it."
            ) from fault


def _parts(path: str) -> tuple[str, ...]:
    # macOS decomposes accents in file names, and a name need not be UTF-8 at all.
    name = normalize("NFC", os.fsencode(path).decode(errors="backslashreplace"))
    return PurePosixPath(name.lstrip("/")).parts


def _visible(members: Iterable[Member], skipped: Counter[str]) -> list[Member]:
    kept = []
    for member in members:
        if any(map(_CLUTTER.fullmatch, member.parts)):
            skipped["hidden"] += 1
        elif member.parts:
            kept.append(member)
    return sorted(kept, key=lambda member: member.parts)


def list_folder(folder: Path, skipped: Counter[str]) -> list[Member]:
    def walk(place: Path, above: tuple[Path, ...]) -> Iterator[Member]:
        for path in place.iterdir():
            parts = _parts(path.relative_to(folder).as_posix())
            if path.is_file() or path.name.startswith("."):
                yield Member(
                    parts, path.stat().st_size if path.is_file() else 0, partial(path.open, "rb")
                )
            elif path.is_dir() and (real := path.resolve()) not in above:
                yield from walk(path, (*above, real))
            else:
                skipped["special"] += 1

    return _visible(walk(folder, (folder.resolve(),)), skipped)


def list_archive(opened: OpenFile, skipped: Counter[str]) -> list[Member]:
    """The files of an archive, in the order and with the names that its folder would give."""
    is_zip, members = opened.head(2) == b"PK", []
    stream = opened.whole()
    try:
        if is_zip:
            zipped = zipfile.ZipFile(stream)
            for info, path in zip(zipped.infolist(), _zip_paths(zipped.infolist()), strict=True):
                if not path.endswith("/"):
                    members.append(Member(_parts(path), info.file_size, partial(zipped.open, info)))
        else:
            tar = tarfile.open(fileobj=stream, mode="r:")  # noqa: SIM115
            sizes: dict[str, int] = {}  # A hard link states none of its own.
            for entry in tar:
                if entry.isfile() or entry.islnk():
                    size = sizes[entry.name] = (
                        sizes[entry.linkname] if entry.islnk() else entry.size
                    )
                    members.append(
                        Member(_parts(entry.name), size, partial(tar.extractfile, entry))
                    )
                elif not entry.isdir():
                    skipped["special"] += 1
            stream.seek(tar.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError  # tarfile takes a damaged header for the end.
    except ARCHIVE_FAULTS as fault:
        raise CcgError(f"{opened.name} is cut short or damaged. Get a whole copy.") from fault
    streams.check_unpacked(sum(member.size for member in members), opened.size, opened.name)
    members = _visible(members, skipped)
    levels = zip(*(member.parts[:-1] for member in members), strict=False)
    wrapping = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [replace(member, parts=member.parts[wrapping:]) for member in members]


def _zip_paths(infos: list[zipfile.ZipInfo]) -> list[str]:
    """Names without the flag for UTF-8 are in their maker's encoding, and may use backslashes."""
    # `filename` has lost the bytes that look like this system's separator, even inside a character.
    raw = {info: info.orig_filename.encode("cp437") for info in infos if not info.flag_bits & 0x800}
    # Endings and numbers would outweigh the few words that tell the encoding.
    words = dict.fromkeys(re.split(rb"\.\w+\n|[/\n]", b"\n".join([*raw.values(), b""])))
    foreign = b" ".join(word for word in words if not word.isascii())
    encoding = (foreign and streams.detect_encoding(foreign + b"\n")) or "cp437"
    names = (
        raw[info].decode(encoding, "replace") if info in raw else info.filename for info in infos
    )
    return [name.replace("\\", "/") for name in names]


def read_descriptors(
    members: Iterable[Member], owner: str
) -> Iterator[tuple[Columns, list[np.ndarray]]]:
    """Batches of items: their ids and labels, and each one's (descriptors, features) array."""
    for batch in batched(_items(members, owner), lambda item: item[2].nbytes):
        ids, labels, arrays = map(list, zip(*batch, strict=True))
        yield {"id": ids, "label": labels}, arrays


def _items(members: Iterable[Member], owner: str) -> Iterator[tuple[str, str, np.ndarray]]:
    for member in members:
        name = owner if owner.endswith(member.path) else f"{member.path} in {owner}"
        require_memory(3 * member.size, f"Reading {name}", "Save one .npy file for each item.")
        content = member.read(owner, -1)
        try:
            array = view_npy(content)
        except READ_FAULTS as fault:
            raise CcgError(f"{name} is damaged or holds no plain array. Save it again.") from fault
        if array.dtype.kind not in "fiub" or not 1 <= array.ndim <= 3:
            raise CcgError(f"{name} is not rows of numbers. Save a (descriptors, features) array.")
        if array.size and not -_LARGEST < float(array.min()) <= float(array.max()) < _LARGEST:
            raise CcgError(f"{name} holds NaN, infinite or enormous values. Remove those rows.")
        if array.ndim < 3:
            rows = np.atleast_2d(array) if array.size else np.zeros((0, 0))
            yield member.path.removesuffix(".npy"), member.label, rows.astype(np.float32)
        elif array.size:
            for number, rows in enumerate(array, start=1):
                yield (
                    f"{member.path.removesuffix('.npy')}/{number}",
                    member.label,
                    rows.astype(np.float32),
                )
