"""Numba's part: one loop as a C function, which takes the address of its packed arguments."""

from collections import namedtuple
from collections.abc import Hashable
from contextlib import suppress
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from ccgtool.loops import (
    ENTRY,
    e_step,
    heaps,
    m_step,
    margins,
    pieces,
    products,
    spreading,
    tallies,
)
from ccgtool.reporting import announce

_MODULES = e_step, heaps, m_step, margins, pieces, products, spreading, tallies


@cache
def _numba_type(description: Any) -> types.Type:
    if isinstance(description, np.dtype):
        return types.CPointer(numba.from_dtype(description))
    if isinstance(description, tuple):
        names, members = description
        record = namedtuple("record", names)  # type: ignore[misc]
        return types.BaseTuple.from_types([_numba_type(member) for member in members], record)
    return {"int": types.int64, "float": types.float64}[description]


@cache
def _announce_once() -> None:
    announce("Compiling for this computer. Only first runs wait for this, for up to a minute.")


def _template(address: Any) -> None:
    loop(*unpack(address))  # type: ignore[name-defined]  # noqa: F821


def _entry(name: str, signature: tuple[Hashable, ...], key: str | None = None) -> Any:
    """Numba's `cfunc` for a loop. With a key, Numba keeps it on disk under that."""
    loop = next(vars(each)[name] for each in _MODULES if name in vars(each))
    arguments = types.BaseTuple.from_types([_numba_type(part) for part in signature])

    @intrinsic
    def unpack(_context: Any, address: Any) -> Any:
        _announce_once()  # Numba comes here only if its cache has nothing.

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            layout = context.get_value_type(arguments)
            return builder.load(builder.bitcast(values[0], layout.as_pointer()))

        return arguments(address), emit

    # Numba's cache never finds a closure again, and misses changes to the files that a function
    # calls. So this has globals of its own, and the key is in its name.
    names = {"__name__": __name__, "loop": loop, "unpack": unpack}
    entry = FunctionType(_template.__code__, names)
    entry.__qualname__ = f"{name}_{key}"
    return numba.cfunc(types.void(types.voidptr), error_model="numpy", cache=bool(key))(entry)


def plain_entry(name: str, signature: tuple[Hashable, ...], key: str) -> Any:
    """The loop as Numba itself loads it. `key` stands for everything that decides its code."""
    with suppress(Exception):  # Numba raises if its cache is damaged, or has nowhere to be.
        return _entry(name, signature, key)
    return _entry(name, signature)


def compile_object(
    name: str, signature: tuple[Hashable, ...], machine: llvm.TargetMachine
) -> bytes:
    """Object code that needs nothing of Numba's, and whose one function is ENTRY."""
    entry = _entry(name, signature)
    module = llvm.parse_assembly(entry.inspect_llvm())
    module.get_function(entry.native_name).name = ENTRY
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY:
            symbol.linkage = llvm.Linkage.internal
    # The loops neither raise nor allocate, so optimising removes every use of Numba's runtime.
    passes = llvm.create_pass_builder(machine, llvm.PipelineTuningOptions(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    needed = [symbol.name for symbol in module.functions if symbol.is_declaration]
    if any(symbol.startswith(("numba", "NRT", "Py")) for symbol in needed):
        raise RuntimeError(f"{name} raises or allocates: it needs {needed}")
    return machine.emit_object(module)
