"""A Dask cluster as a `Runner`. Workers call the same functions as one machine does."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from ccgtool import __version__
from ccgtool.errors import CcgError
from ccgtool.machine import Runner, as_worker, thread_count

PATIENCE = 5  # Seconds to wait for a scheduler, and again for its first worker.
ATTEMPTS = 4


@contextmanager
def connect(address: str | None) -> Iterator[Runner]:
    """A runner on the scheduler at `address`, on new workers for 'local', or here for None."""
    if address is None:
        yield map
        return
    import asyncio
    import logging

    try:
        import distributed
    except ImportError as missing:
        raise CcgError('`--cluster` needs Dask: pip install "ccgtool[cluster]"') from missing
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        scheduler: Any = address
        if address == "local":
            scheduler = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=thread_count(),
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
            )
        try:
            asyncio.run(
                asyncio.wait_for(_greet(getattr(scheduler, "scheduler_address", address)), PATIENCE)
            )
            client = distributed.Client(scheduler, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, MemoryError) as fault:
            raise CcgError(
                f"No Dask scheduler answers at {address}. "
                "Check the address, or use `--cluster local`."
            ) from fault
        stack.enter_context(client)
        # Dask's memory manager would drop the copies of the grid that each worker is sent.
        if client.amm.running():
            client.amm.stop()
            stack.callback(client.amm.start)
        yield lambda function, items: _run(client, function, items)


async def _greet(address: str) -> None:
    """Client waits for ever on a port where something other than a scheduler listens."""
    from distributed import Security, comm

    await (await comm.connect(address, **Security().get_connection_args("client"))).close()


class _Job:
    """Keeps Dask from looking inside a function or an item, as it does with lists and tuples."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _call(function: _Job, item: _Job, version: str) -> Any:
    if version != __version__:
        raise CcgError(f"A worker has ccgtool {__version__}, not {version}. Install one version.")
    from distributed import get_worker

    worker = get_worker()
    with as_worker((worker.memory_manager.memory_limit or 0) // worker.state.nthreads):
        return function.content(item.content)


def _run(client: Any, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """Results in order, with only a few items a worker under way at a time.

    The function, which holds the model, goes to each worker once. If it or an item dies with a
    worker, they are sent again and the unfinished items are repeated.
    """
    from distributed import KilledWorker

    def send(content: Any, to_all: bool = False) -> Any:
        return client.scatter([_Job(content)], broadcast=to_all, hash=False)[0]

    waiting, unfinished, failures = iter(items), deque[Any](), 0
    while True:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except OSError as fault:
            raise CcgError(
                "The Dask scheduler has no workers. Start some and try again."
            ) from fault
        room, futures = 2 * sum(client.nthreads().values()), deque[Any]()
        try:
            shared = send(function, to_all=True)
            while True:
                unfinished.extend(islice(waiting, max(room - len(unfinished), 0)))
                if not unfinished:
                    return
                for item in list(unfinished)[len(futures) :]:
                    futures.append(
                        client.submit(_call, shared, _Job(item), __version__, pure=False)
                    )
                result = futures.popleft().result()
                unfinished.popleft()
                failures = 0
                yield result
        except (CancelledError, KilledWorker, ConnectionError) as loss:
            client.cancel(list(futures))
            if (failures := failures + 1) == ATTEMPTS:
                raise CcgError(
                    "The cluster keeps losing workers. "
                    "Give them more memory, or use smaller shards."
                ) from loss
