"""Calling the loops as machine code, with the GIL released.

Importing Numba and opening its cache takes longer than fitting most corpora. So Numba runs only
when a loop is first compiled; after that, llvmlite alone loads its object code. Where that
shortcut fails, or CCG_PLAIN_NUMBA is set, Numba loads and caches the same loops in its own way.
"""

import contextlib
import ctypes
import hashlib
import os
import struct
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from ccgtool.data.destination import writing
from ccgtool.errors import CcgError
from ccgtool.loops import ENTRY

Signature = tuple[Hashable, ...]

_HERE = Path(__file__).parent
_ENTRY_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_FLOATS, _INTEGERS = (float, np.floating), (int, np.integer)
_pack_address, _pack_float, _pack_int = (struct.Struct(code).pack for code in "Qdq")
_loading = threading.Lock()
_records: WeakKeyDictionary[Any, tuple[Hashable, bytes]] = WeakKeyDictionary()
_loaded: dict[Hashable, tuple[Callable[[bytes], None], object]] = {}


def run_loop(name: str, *arguments: Any) -> None:
    """Call a loop on contiguous arrays, ints, floats, and frozen dataclasses of those.

    Arrays arrive as bare pointers, so the caller answers for their sizes.
    """
    signature, words = zip(*map(_packed, arguments), strict=True)
    if not (loaded := _loaded.get(key := (name, signature))):
        with _loading:
            loaded = _loaded[key] = _loaded.get(key) or _load(name, signature)
    loaded[0](b"".join(words))


def _packed(value: Any) -> tuple[Hashable, bytes]:
    """A description of the value's type, and the value as 8-byte words."""
    if isinstance(value, np.ndarray):
        return value.dtype, _pack_address(_address(value))
    if isinstance(value, _INTEGERS):
        return "int", _pack_int(value)
    if isinstance(value, _FLOATS):
        return "float", _pack_float(value)
    if (known := _records.get(value)) is None:
        names = _field_names(value.__class__)
        kinds, words = zip(*[_packed(getattr(value, name)) for name in names], strict=True)
        known = _records[value] = (names, kinds), b"".join(words)
    return known


def _address(array: Any) -> int:
    try:  # Several times quicker than `array.ctypes`, but only if it is writable and not empty.
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):
        if not array.flags.c_contiguous:
            raise ValueError("compiled loops take contiguous arrays") from None
        return array.ctypes.data


@cache
def _field_names(record: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(record))


def _load(name: str, signature: Signature) -> tuple[Callable[[bytes], None], object]:
    """The function, and the owner of its code, which must outlive it."""
    if not os.environ.get("CCG_PLAIN_NUMBA"):
        with contextlib.suppress(Exception):  # A fault of the loop's own is raised again below.
            return _load_object(_object_code(name, signature))
    from ccgtool.loops.compiler import plain_entry

    entry = plain_entry(name, signature, _cache_key(signature))
    return _ENTRY_TYPE(entry.address), entry


def _load_object(code: bytes) -> tuple[Callable[[bytes], None], object]:
    if not code:
        raise RuntimeError("the loop has no object code")
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(ENTRY)):
        raise RuntimeError("the object code has no entry")
    return _ENTRY_TYPE(address), engine


def _host() -> tuple[str, str, str]:
    """The system, the processor and its features."""
    features = ""
    with contextlib.suppress(RuntimeError):  # For some processors, LLVM goes by the name alone.
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine() -> llvm.TargetMachine:
    """This processor, with all its vector instructions."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, *processor = _host()
    return llvm.Target.from_triple(triple).create_target_machine(*processor, opt=3, jit=True)


def _cache_folders() -> Iterator[Path]:
    yield _HERE / "__pycache__"
    from platformdirs import user_cache_path

    if (folder := user_cache_path("ccgtool", appauthor=False)).is_absolute():
        yield folder


def _cache_key(*details: Hashable) -> str:
    """Stands for the details, and for the sources and the versions that make machine code."""
    digest = hashlib.sha256(repr((details, llvmlite.__version__)).encode())
    for source in [*sorted(_HERE.glob("*.py")), *_numba_version_files()]:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]


def _numba_version_files() -> list[Path]:
    """Reading them is far quicker than importing Numba, or its metadata."""
    from importlib.util import find_spec

    start = Path(str(getattr(find_spec("numba"), "origin", "")))
    return list(filter(Path.exists, [start, start.with_name("_version.py")]))


def _object_code(name: str, signature: Signature) -> bytes:
    """From the first cache that has it; else compiled, and kept in the first that takes it.

    It is empty if compiling failed, so that later runs do not wait for the same failure.
    """
    file_name = f"{name}-{_cache_key(signature, _host())}.o"
    for folder in _cache_folders():
        with contextlib.suppress(OSError):
            content = (folder / file_name).read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                return content[32:]
    from ccgtool.loops.compiler import compile_object

    code = b""
    with contextlib.suppress(Exception):
        code = compile_object(name, signature, _target_machine())
    for folder in _cache_folders():
        with contextlib.suppress(OSError, CcgError):
            folder.mkdir(parents=True, exist_ok=True)
            with writing(folder / file_name, None) as stream:
                stream.write(hashlib.sha256(code).digest() + code)
            break
    return code
