"""Calling the loops as machine code, with the GIL released.

Importing Numba and opening its cache takes longer than fitting most corpora. So Numba runs only
when a loop is first compiled; after that, llvmlite alone loads its object code.
"""

import contextlib
import ctypes
import hashlib
import struct
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from ccgtool.data.destination import writing
from ccgtool.errors import CcgError
from ccgtool.loops import ENTRY

_HERE = Path(__file__).parent
_loading = threading.Lock()
_records: WeakKeyDictionary[Any, tuple[Hashable, bytes]] = WeakKeyDictionary()
_loaded: dict[Hashable, tuple[Callable[[bytes], None], object]] = {}


def run_loop(name: str, *arguments: Any) -> None:
    """Call a loop on contiguous arrays, ints, floats, and frozen dataclasses of those.

    Arrays arrive as bare pointers, so the caller answers for their sizes.
    """
    signature, words = zip(*map(_packed, arguments), strict=True)
    if (name, signature) not in _loaded:
        with _loading:
            _loaded[name, signature] = _loaded.get((name, signature)) or _load(name, signature)
    _loaded[name, signature][0](b"".join(words))


def _packed(value: Any) -> tuple[Hashable, bytes]:
    """A description of the value's type, and the value as 8-byte words."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError("compiled loops take contiguous arrays")
        return value.dtype.str, struct.pack("Q", value.ctypes.data)
    if isinstance(value, float | np.floating):
        return "float", struct.pack("d", value)
    if isinstance(value, int | np.integer):
        return "int", struct.pack("q", value)
    if (known := _records.get(value)) is None:
        names = [field.name for field in fields(value)]
        kinds, words = zip(*(_packed(getattr(value, name)) for name in names), strict=True)
        known = _records[value] = tuple(zip(names, kinds, strict=True)), b"".join(words)
    return known


def target_machine() -> llvm.TargetMachine:
    """This processor, with all its vector instructions."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, opt=3, jit=True)


def _cache_folders() -> Iterator[Path]:
    yield _HERE / "__pycache__"
    from platformdirs import user_cache_path

    if (folder := user_cache_path("ccgtool", appauthor=False)).is_absolute():
        yield folder


def _cache_key(signature: tuple[Hashable, ...]) -> str:
    """Everything that decides a loop's machine code."""
    host = (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )
    digest = hashlib.sha256(repr((signature, host, llvmlite.__version__)).encode())
    for source in [*sorted(_HERE.glob("*.py")), _numba_version_file()]:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]


def _numba_version_file() -> Path:
    """Reading it is far quicker than importing Numba, or its metadata."""
    from importlib.util import find_spec

    return Path(str(getattr(find_spec("numba"), "origin", ""))).with_name("_version.py")


def _object_code(name: str, signature: tuple[Hashable, ...]) -> bytes:
    """From the first cache that has it; else compiled, and kept in the first that takes it."""
    file_name = f"{name}-{_cache_key(signature)}.o"
    for folder in _cache_folders():
        with contextlib.suppress(OSError):
            content = (folder / file_name).read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                return content[32:]
    from ccgtool.loops.compiler import compile_loop

    code = target_machine().emit_object(compile_loop(name, signature, target_machine()))
    for folder in _cache_folders():
        with contextlib.suppress(OSError, CcgError):
            folder.mkdir(parents=True, exist_ok=True)
            with writing(folder / file_name, None) as stream:
                stream.write(hashlib.sha256(code).digest() + code)
            break
    return code


def _load(name: str, signature: tuple[Hashable, ...]) -> tuple[Callable[[bytes], None], object]:
    """The function, and the engine that must outlive it."""
    code = _object_code(name, signature)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(ENTRY)), engine
