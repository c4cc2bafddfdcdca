"""The machine's cores and memory.

Callers cut work into pieces that do not depend on the number of threads, and results come back in
order, so the thread count never changes an answer.
"""

import ctypes
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from ccgtool.errors import CcgError, UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")
# Like `map`, for large pieces of work. A cluster's needs functions and items that can be sent.
Runner = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")
_pinning = threading.Lock()
_pins: list[Any] = []  # One for each open block; only the first holds what is to be restored.
_memory_limit: ContextVar[int | None] = ContextVar("memory_limit", default=None)
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def thread_count() -> int:
    """How many threads the caller may use: its limit, else every core open to this process."""
    return _thread_limit.get() or _cores()


@cache
def _cores() -> int:
    from loky import cpu_count  # It respects affinity, and a container's quota.

    return cpu_count()


def start_with_one_blas_thread() -> None:
    """As `one_blas_thread` for a whole process, before NumPy loads. It also starts sooner."""
    os.environ.update(dict.fromkeys(_BLAS_VARIABLES, "1"))
    _pins.append(None)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight ours for cores, and make results depend on their number."""
    with _pinning:
        _pins.append(None if _pins else _pin_blas())
    try:
        yield
    finally:
        with _pinning:
            if pin := _pins.pop():
                pin.restore_original_limits()


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Use at most `count` threads inside the block, BLAS's included; None means all cores."""
    if count is not None and not (hasattr(count, "__index__") and 1 <= count <= 1024):
        raise UsageError(f"The threads cannot be {count!r}. Give a whole number from 1 to 1,024.")
    token = _thread_limit.set(count)
    try:
        with one_blas_thread():
            yield
    finally:
        _thread_limit.reset(token)


@cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """One for each `process`, since a forked child has none of its parent's threads."""
    # A limit of one inside the workers makes nested calls run in place instead of deadlocking.
    return ThreadPoolExecutor(count, "ccg", initializer=_thread_limit.set, initargs=(1,))


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. It only pays if the function releases the GIL."""
    count = thread_count()
    return list((map if count == 1 else _pool(count, os.getpid()).map)(function, items))


def meanwhile(function: Callable[[], Result]) -> Callable[[], Result]:
    """Start `function` on another thread, if there is one. Calling the result waits for it."""
    count = thread_count()
    return function if count == 1 else _pool(count, os.getpid()).submit(function).result


def in_stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `in_parallel`, but a `Runner`: items are made, and results used, while others run."""
    if (count := thread_count()) == 1:
        yield from map(function, items)
        return
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(_pool(count, os.getpid()).submit(function, item))
            if len(running) > count + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except Exception:
        wait(running)  # So that no thread still writes while the caller cleans up.
        raise


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Paging in fresh ones at every step is a tenth of a fit."""
    trim_threshold, mmap_threshold, most_arenas = -1, -3, -8
    with suppress(OSError, TypeError, AttributeError):  # Other systems have no such option.
        set_option = ctypes.CDLL(None).mallopt
        set_option(trim_threshold, 256 << 20)
        set_option(mmap_threshold, 32 << 20)
        set_option(most_arenas, 1)  # A thread's own arena gives blocks back regardless.


def memory_bytes() -> int:
    """The least of the machine's memory, and the limits of the container, process and worker."""
    import psutil

    limits = [psutil.virtual_memory().total, _memory_limit.get() or 0]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    return min(limit for limit in limits if limit > 0)


@contextmanager
def as_worker(memory: int | None) -> Iterator[None]:
    """One of many tasks that a cluster runs side by side, with its share of the memory."""
    token = _memory_limit.set(memory)
    try:
        with limit_threads(1):
            yield
    finally:
        _memory_limit.reset(token)


def require_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse a job up front if it needs more bytes than the machine can give."""
    if needed > 0.8 * (available := memory_bytes()):
        raise CcgError(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and there is "
            f"{available / 1e9:,.1f} GB in all. {remedy}"
        )


def _pin_blas() -> Any:
    import numpy  # noqa: F401  Only a library that is loaded can be limited.
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)
