"""Numba's part: turns one loop into a self-contained LLVM module, for compiled.py to cache."""

from collections import namedtuple
from collections.abc import Hashable
from functools import cache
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

_MODULES = e_step, heaps, m_step, margins, pieces, products, spreading, tallies


@cache
def _numba_type(description: Any) -> types.Type:
    if isinstance(description, tuple):
        names, members = zip(*description, strict=True)
        record = namedtuple("record", names)  # type: ignore[misc]
        return types.BaseTuple.from_types([_numba_type(member) for member in members], record)
    scalars = {"int": types.int64, "float": types.float64}
    return scalars.get(description) or types.CPointer(numba.from_dtype(np.dtype(description)))


def compile_loop(
    name: str, signature: tuple[Hashable, ...], machine: llvm.TargetMachine
) -> llvm.ModuleRef:
    """A module whose one function, ENTRY, takes the address of the loop's packed arguments."""
    loop = next(vars(each)[name] for each in _MODULES if name in vars(each))
    arguments = types.BaseTuple.from_types([_numba_type(part) for part in signature])

    @intrinsic
    def unpack(_context: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            layout = context.get_value_type(arguments)
            return builder.load(builder.bitcast(values[0], layout.as_pointer()))

        return arguments(address), emit

    @numba.cfunc(types.void(types.voidptr), error_model="numpy")
    def entry(address: Any) -> None:
        loop(*unpack(address))  # type: ignore[call-arg]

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
    return module
