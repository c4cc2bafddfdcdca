"""Reading and writing .npz archives. Everything is validated here, once, as it is loaded."""

import io
import json
import threading
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod
from tokenize import TokenError
from typing import IO, Any, TypeVar

import numpy as np
import orjson

from ccgtool.data.gate import check_amounts, check_shape, checked_rows, is_in_bounds
from ccgtool.data.rows import Rows
from ccgtool.data.torus import Torus
from ccgtool.errors import CcgError
from ccgtool.machine import require_memory

Arrays = dict[str, np.ndarray]
Value = TypeVar("Value")

FORMAT_VERSION = 2
HEADER = "ccg"
BARE_MATRIX = "matrix"
MADE_BY = {
    "corpus": "vectorize",
    "model": "fit",
    "embedding": "embed",
    "kernel": "kernel",
    "classifier": "classify",
}

_parsing = threading.Lock()  # NumPy parses headers with `ast`, which is not thread-safe.
_NUMPYS_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
READ_FAULTS = (
    zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError, SyntaxError,
    TokenError, TypeError, OverflowError,
)  # fmt: skip


def pack_json(value: object) -> np.ndarray:
    """Strings as UTF-8 JSON bytes: NumPy's own string arrays are either padded or pickled."""
    try:
        content = orjson.dumps(value)
    except TypeError:  # Half of a surrogate pair, which JSON input can hold and UTF-8 cannot.
        content = json.dumps(value, ensure_ascii=False).encode(errors="replace")
    return np.frombuffer(content, np.uint8)


def pack_rows(rows: Rows, prefix: str = "") -> Arrays:
    """Without a prefix, these are the arrays that scipy.sparse.load_npz reads."""
    index_type = np.uint16 if rows.width <= 1 << 16 else np.int32
    arrays = {
        "shape": np.array(rows.shape, np.int64),
        "indptr": rows.indptr,
        "indices": rows.indices.astype(index_type, copy=False),
        "data": rows.data,
    }
    if prefix:
        return {prefix + key: array for key, array in arrays.items()}
    return {"format": np.array(b"csr"), "_is_array": np.array(True), **arrays}


def write_archive(stream: IO[bytes], kind: str, header: Mapping[str, Any], arrays: Arrays) -> None:
    """Write to a seekable stream, as `destination.writing` gives."""
    stamp = pack_json({"kind": kind, "version": FORMAT_VERSION, **header})
    write_npz(stream, {HEADER: stamp, **arrays})


def write_npz(stream: IO[bytes], arrays: Mapping[str, Any], comment: bytes = b"") -> None:
    """As np.savez, which takes no array called "file", and before NumPy 2.2 always may pickle."""
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = comment
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def view_npy(content: bytes) -> np.ndarray:
    """The array in the bytes of a .npy file; it raises one of READ_FAULTS if there is none.

    Viewing the bytes, unlike np.load, never allocates what a false header asks for.
    """
    stream = io.BytesIO(content)
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    read = (
        np.lib.format.read_array_header_1_0
        if is_first_version
        else np.lib.format.read_array_header_2_0
    )
    with _parsing:
        shape, fortran, dtype = read(stream)
    array = np.frombuffer(content, dtype, prod(shape), stream.tell())
    return array.reshape(shape, order="F" if fortran else "C")


class Archive:
    """An open .npz file. Nothing that is read from it needs it to stay open."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.name, self._stream = name, stream
        if not (magic := stream.read(2)):
            raise CcgError(f"{name} is empty. Check the command that should have written it.")
        if magic != b"PK":
            if stream.read(8) == "PK\3\4".encode("utf-16-le"):
                raise CcgError(f"{name} was spoilt by PowerShell's >. Make it again with `-o`.")
            raise CcgError(f"{name} is not a ccg file. To read text, start with `ccg vectorize`.")
        with self._reading("it is cut short or not a whole .npz archive"):
            self._zip = zipfile.ZipFile(stream)
        unpacked = sum(member.file_size for member in self._zip.infolist())
        require_memory(unpacked, f"Unpacking {name}", "Use shards: `ccg vectorize --shard-size`.")
        self.header: dict[str, Any] = {"kind": BARE_MATRIX, "version": FORMAT_VERSION}
        if HEADER in self:
            self.header = self.json(HEADER, dict)
        elif "format" not in self:
            raise CcgError(f"{name} is neither a ccg file nor a matrix from scipy.sparse.save_npz.")
        self.kind = self.setting("kind", str)
        if (version := self.setting("version", int)) > FORMAT_VERSION:
            raise CcgError(
                f"{name} has format version {version}, and this ccg reads up to {FORMAT_VERSION}. "
                "Upgrade ccgtool."
            )
        self.check(self.kind in (*MADE_BY, BARE_MATRIX) and version > 0, "its stamp is unknown")

    def __contains__(self, key: str) -> bool:
        return f"{key}.npy" in self._zip.NameToInfo

    def damaged(self, cause: str) -> CcgError:
        return _damaged(self.name, cause)

    def check(self, holds: object, cause: str) -> None:
        if not holds:
            raise self.damaged(cause)

    @contextmanager
    def _reading(self, cause: str) -> Iterator[None]:
        try:
            yield
        except READ_FAULTS as fault:
            raise self.damaged(cause) from fault

    def expect(self, *kinds: str) -> None:
        require_kind(self.name, self.kind, kinds)

    def setting(self, key: str, kind: type[Value]) -> Value:
        """A value from the header."""
        value = self.header.get(key)
        if not isinstance(value, kind):
            raise self.damaged(f"its {key} is missing")
        return value

    def torus(self) -> Torus:
        grid, window = self.setting("grid", list), self.setting("window", list)
        self.check(all(type(side) is int for side in grid + window), "its grid is not a size")
        with self._reading("its grid and window do not fit each other"):
            return Torus(tuple(grid), tuple(window))

    def array(self, key: str, kinds: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """A read-only array of one of NumPy's dtype `kinds`; None in `shape` is any length."""
        self.check(key in self, f"the array {key} is missing")
        member = self._zip.getinfo(f"{key}.npy")
        self.check(member.compress_type in _NUMPYS_COMPRESSIONS, "NumPy did not write it")
        with self._reading(f"the array {key} cannot be read"):
            with self._zip.open(member) as packed:
                content = packed.read(member.file_size)  # Unpacks no more than it declares.
            array = view_npy(content)
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        self.check(
            fits and array.dtype.kind in kinds, f"the array {key} has the wrong shape or type"
        )
        return array

    def amounts(self, key: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """A float32 array with no negative, NaN or infinite value."""
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.ascontiguousarray(self.array(key, "fiub", shape), np.float32)
        check_amounts(values, self.name)
        return values

    def numbers(self, key: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """A float array with no NaN or infinite value."""
        values = self.array(key, "f", shape)
        self.check(np.isfinite(values).all(), f"its {key} are not finite")
        return values

    def json(self, key: str, kind: type[Value]) -> Value:
        content = self.array(key, "u", (None,)).tobytes()
        with self._reading(f"its {key} cannot be read"):
            value = json.loads(content)
        self.check(isinstance(value, kind), f"its {key} cannot be read")
        return value

    def strings(self, key: str, length: int) -> list[str]:
        return unpack_strings(self.array(key, "u", (None,)), length, self.name, key)

    def rows(self, prefix: str = "") -> Rows:
        """A sparse matrix that is safe to hand to compiled loops."""
        height, width = map(int, self.array(f"{prefix}shape", "iu", (2,)))
        self.check(height >= 0 and 0 <= width < 2**31, "its shape is impossible")
        indptr = self.array(f"{prefix}indptr", "iu", (height + 1,)).astype(np.int64)
        indices = self.array(f"{prefix}indices", "iu", (None,))
        data = self.amounts(f"{prefix}data", (len(indices),))
        self.check(is_in_bounds(indptr, indices, width), "its offsets or columns are inconsistent")
        rows = Rows(indptr, indices.astype(np.int32, copy=False), data, width)
        rises = np.ones(len(indices) + 1, bool)
        np.greater(indices[1:], indices[:-1], out=rises[1:-1])
        rises[indptr] = True
        return rows if rises.all() and data.all() else checked_rows(rows.csr(), self.name)

    def scipy_matrix(self) -> Rows:
        """A matrix from scipy.sparse.save_npz, in any layout."""
        from scipy.sparse import load_npz

        height, width = map(int, self.array("shape", "iu", (2,)))
        check_shape(height, width, self.name)
        with self._reading("SciPy cannot read it"):
            for member in self._zip.infolist():
                view_npy(self._zip.read(member))  # SciPy would allocate what a false header asks.
            self._stream.seek(0)
            matrix = load_npz(self._stream)
        return checked_rows(matrix, self.name)


def require_kind(name: str, kind: str, kinds: Sequence[str]) -> None:
    if kind not in kinds:
        wanted = [each for each in kinds if each in MADE_BY]
        raise CcgError(
            f"{name} is {_a(kind)}, not {' or '.join(map(_a, wanted))}. "
            f"Check the order of the inputs, or make one with `ccg {MADE_BY[wanted[0]]}`."
        )


def _a(kind: str) -> str:
    return f"an {kind}" if kind == "embedding" else f"a {kind}"


def _damaged(name: str, cause: str) -> CcgError:
    return CcgError(f"{name} is damaged: {cause}. Make the file again.")


def unpack_strings(packed: np.ndarray, length: int, name: str, noun: str) -> list[str]:
    """The list of `length` strings that `pack_json` was given."""
    try:
        values = orjson.loads(np.ascontiguousarray(packed).data.cast("B"))
    except ValueError as fault:
        raise _damaged(name, f"its {noun} cannot be read") from fault
    if not (isinstance(values, list) and set(map(type, values)) <= {str}):
        raise _damaged(name, f"its {noun} are not text")
    if len(values) != length:
        raise _damaged(name, f"it has {len(values):,} {noun} for {length:,} entries")
    return values
