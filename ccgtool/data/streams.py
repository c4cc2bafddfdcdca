"""Opening inputs, unpacking them within limits, and turning their bytes into text."""

import bz2
import codecs
import io
import lzma
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import require_memory

Source = str | PathLike[str]

MAX_DOCUMENT_BYTES = 50_000_000
MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO = 200_000_000, 200  # A file must pass both to be refused.
BLOCK_BYTES = 1 << 20

_DAMAGE: tuple[Any, ...] = (EOFError, OSError, isal_zlib.error, lzma.LZMAError)
ARCHIVE_FAULTS = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, KeyError,
    OSError, OverflowError, RuntimeError, ValueError,
)  # fmt: skip
_PACKINGS: dict[bytes, Any] = {rb"\x1f\x8b": igzip, rb"BZh[1-9]1AY": bz2, rb"\xfd7zXZ\0": lzma}
# Hardly anyone saves these now, and short English text with a curly quote can pass for them.
_RARE_ENCODINGS = [
    *(f"mac-{name}" for name in ("latin2", "iceland", "turkish", "greek")),
    *(f"iso8859-{number}" for number in (3, 4, 10, 14)),
    *(f"cp{number}" for number in (437, 737, 775, 852, 855, 856, 857, 858, *range(860, 866), 869)),
]


def source_name(source: Source) -> str:
    return "standard input" if str(source) == "-" else str(source)


def suffix_of(path: str) -> str:
    """The ending in small letters, under any that packing added."""
    return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", path.lower()))[1]


def open_source(source: Source) -> IO[bytes]:
    """A seekable stream for a path, or for standard input if the path is '-'."""
    if str(source) != "-":
        return open(source, "rb") if Path(source).is_file() else spooled(open(source, "rb"))
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("No input. Name a file, or pipe one in.")
    return spooled(sys.stdin.buffer)


def spooled(pipe: IO[bytes]) -> IO[bytes]:
    spool = _spool()
    with pipe:
        shutil.copyfileobj(pipe, spool, BLOCK_BYTES)
    spool.seek(0)
    return spool


def _spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(1 << 27)


def too_long(place: str) -> CcgError:
    return CcgError(
        f"{place} is longer than {MAX_DOCUMENT_BYTES // 10**6} MB, the limit for one document. "
        "Split it into parts."
    )


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    if unpacked > max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed):
        raise CcgError(
            f"{name} unpacks to more than {MAX_UNPACKED_RATIO} times its size, which is the limit "
            f"past {MAX_UNPACKED_BYTES // 10**6} MB. If you trust it, unpack it first."
        )


class OpenFile:
    """A file or a pipe, unpacked if it is compressed, that can be read again from its start."""

    def __init__(
        self, source: Source, encoding: str | None = None, file: IO[bytes] | None = None
    ) -> None:
        self.name, self.encoding = source_name(source), encoding
        self.detected: str | None = None
        self.file = file or open_source(source)
        self.size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        magic = self.file.read(8)
        packing = next((way for start, way in _PACKINGS.items() if re.match(start, magic)), None)
        self._packing = packing
        self._rewind()
        self.suffix = suffix_of(str(source))

        if packing is igzip and _may_be_bomb(self.file, self.size):
            deque(self.blocks(), 0)  # Unpacking alone reaches the limit far sooner than parsing.

    def __enter__(self) -> "OpenFile":
        return self

    def __exit__(self, *_fault: object) -> None:
        self.file.close()

    def _rewind(self) -> None:
        # Opened afresh, because isal up to 1.8 reads garbage after seeking back.
        self.file.seek(0)
        self._content = self._packing.open(self.file) if self._packing else self.file

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        try:
            block = self._content.read(size)
        except _DAMAGE as fault:
            raise CcgError(f"{self.name} is cut short or damaged. Get a whole copy.") from fault
        check_unpacked(self._content.tell(), self.size, self.name)
        return block

    def blocks(self) -> Iterator[bytes]:
        self._rewind()
        return iter(self.read, b"")

    @property
    def share_read(self) -> float:
        return 1 if self.file.closed else min(self.file.tell() / max(self.size, 1), 1)

    def head(self, size: int = 1024) -> bytes:
        self._rewind()
        return self.read(size)

    def content(self) -> bytes:
        """All the bytes, for a format that is parsed whole."""
        content = bytearray()
        for block in self.blocks():
            content += block
            require_memory(6 * len(content), f"Reading {self.name}", "Split it into several files.")
        return bytes(content)

    def whole(self) -> IO[bytes]:
        """All the content as a seekable stream."""
        if self._packing:
            unpacked = _spool()
            unpacked.writelines(self.blocks())
            self.file.close()
            self.file, self._packing = unpacked, None
        self._rewind()
        return self.file

    def decoded(self) -> Iterator[str]:
        """The text in blocks. The first block that is not plain ASCII settles the encoding."""
        encoding, decoder, line = self.encoding, None, 1
        for index, block in enumerate(self.blocks()):
            if not encoding and (b"\0" in block or not block.isascii()):
                block += self.read(BLOCK_BYTES // 16)  # A last odd byte is not judged alone.
                if not (encoding := detect_encoding(block)):
                    raise CcgError(
                        f"{self.name} is not text, nor any format that ccg reads. "
                        "Save it as CSV or plain text, or name its encoding with `--encoding`."
                    )
                self.detected = encoding
            try:
                decoder = decoder or (encoding and codecs.getincrementaldecoder(encoding)())
                text = decoder.decode(block) if decoder else block.decode("ascii")
            except UnicodeError as fault:
                line += block.count(b"\n", 0, getattr(fault, "start", 0))
                raise undecodable(f"{self.name}, line {line:,},", encoding) from fault
            line += text.count("\n")
            yield text if index else text.removeprefix("\ufeff")
        if decoder and decoder.getstate()[0]:
            raise undecodable(f"The end of {self.name}", encoding)

    def lines(self, ends: bool = False) -> Iterator[str]:
        """Lines, which end at LF, CRLF or CR only. With `ends` they keep those, as csv wants."""
        rest: list[str] = []
        for text in self.decoded():
            if cut := max(last := text.rfind("\n"), text.rfind("\r", last + 1, -1)) + 1:
                yield from _split_lines("".join([*rest, text[:cut]]), ends)
                rest = []
            rest.append(text[cut:])
            if sum(map(len, rest)) > MAX_DOCUMENT_BYTES:
                raise too_long(f"A line of {self.name}")
        yield from _split_lines("".join(rest), ends)


def _may_be_bomb(gzipped: IO[bytes], size: int) -> bool:
    gzipped.seek(max(size - 4, 0))
    claimed = int.from_bytes(gzipped.read(4), "little")  # The unpacked size, modulo 4 GB.
    gzipped.seek(0)
    return claimed > max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * size)


def _split_lines(text: str, ends: bool) -> list[str]:
    if ends:
        # Only bytes split at nothing but CR and LF; a str also splits at form feeds and the like.
        return list(map(bytes.decode, text.encode(errors="replace").splitlines(keepends=True)))
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    return lines if lines[-1] else lines[:-1]


def detect_encoding(content: bytes) -> str | None:
    """None if the bytes are not text."""
    import chardet

    return chardet.detect(
        content, max_bytes=len(content), prefer_superset=True, exclude_encodings=_RARE_ENCODINGS
    )["encoding"]


def undecodable(place: str, encoding: str | None) -> CcgError:
    return CcgError(f"{place} is not valid {encoding}. Save it as UTF-8, or give `--encoding`.")


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as fault:
        raise UsageError(
            f"`--encoding` cannot be {encoding!r}, which is unknown. Try utf-8 or cp1252."
        ) from fault


def read_lines(source: Source, encoding: str | None = None) -> list[str]:
    with OpenFile(source, encoding) as opened:
        return list(opened.lines())


def is_piped_in() -> bool:
    """Whether standard input brings anything."""
    pipe = getattr(sys.stdin, "buffer", None)
    return hasattr(pipe, "peek") and not sys.stdin.isatty() and bool(cast(Any, pipe).peek(1))
