"""Registers the commands, and turns errors and signals into messages and exit codes."""

import errno
import gc
import inspect
import io
import os
import re
import signal
import stat
import sys
import threading
from _thread import interrupt_main
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from importlib import import_module
from typing import Annotated, Any, NoReturn, cast

import typer

from ccgtool import __version__
from ccgtool.cli import options
from ccgtool.cli.output import say, telling
from ccgtool.errors import CcgError, UsageError
from ccgtool.machine import keep_freed_memory, limit_threads, start_with_one_blas_thread

# Each is the function of that name in the module of that name under `commands`.
COMMANDS = {
    "Build": ("vectorize", "fit", "embed", "kernel"),
    "Explore": ("topics", "search", "map"),
    "Use": ("classify", "label", "retrieve"),
    "Check": ("score", "tune", "info"),
}
_READER_LEFT = 141  # What a shell reports after SIGPIPE.


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ccg {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Componential counting grids: a topic model that is also a map.

    Example: ccg vectorize posts.csv | ccg fit -o model.npz
    """


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --seed, --threads and --quiet, so that a script can pass them to any command."""
    signature = inspect.signature(command)
    shared = {"seed": (options.Seed, 0), "threads": (options.Threads, None)}
    shared |= {"quiet": (options.Quiet, False)}
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in shared.items()
        if name not in signature.parameters
    ]

    @wraps(command)
    def run(**arguments: Any) -> None:
        told = nullcontext() if arguments["quiet"] else telling(command.__name__)
        with limit_threads(arguments["threads"]), told:
            command(**{name: arguments[name] for name in signature.parameters})

    parameters = [*signature.parameters.values(), *added]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def build_app(only: str | None = None) -> typer.Typer:
    """The application, with every command or, to start sooner, with just one."""
    app = typer.Typer(
        name="ccg",
        callback=_root,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, names in COMMANDS.items():
        for name in names:
            if only in (None, name):
                command = getattr(import_module(f"ccgtool.cli.commands.{name}"), name)
                # Typer would keep the docstring's line breaks, whatever the terminal's width.
                text = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.cleandoc(command.__doc__))
                app.command(name, help=text, rich_help_panel=panel)(_with_shared_options(command))
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    named = arguments[0] if arguments else None
    try:
        try:
            app = build_app(named if any(named in names for names in COMMANDS.values()) else None)
            app(arguments, prog_name="ccg")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    except CcgError as error:
        say(f"ccg: {error.message.for_shell}")
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"ccg: {place}{error.strerror or error}. Check the path and its disk.")
        return 1
    except MemoryError:
        say("ccg: Out of memory. Use a smaller grid, fewer words, or shards.")
        return 1
    return 0


def _terminate(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)  # Unwinding removes any partial file.


def _interrupt_again(ignored: Any) -> None:
    """Python ignores an interruption that lands in a finaliser, and the work would go on."""
    if issubclass(ignored.exc_type, KeyboardInterrupt | SystemExit):
        threading.Timer(0.01, interrupt_main).start()
    else:
        sys.__unraisablehook__(ignored)


class _Pipe(io.FileIO):
    """Where there is no SIGPIPE, a reader that has left shows as an error in writing."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as fault:
            if fault.errno in (errno.EPIPE, errno.EINVAL):
                raise SystemExit(_READER_LEFT) from None
            raise


def main() -> NoReturn:
    sys.unraisablehook = _interrupt_again
    start_with_one_blas_thread()
    keep_freed_memory()
    sys.setswitchinterval(0.0005)  # A thread that leaves a loop gets the GIL back ten times sooner.
    gc.set_threshold(100_000)  # Imports and rows make many objects, and next to no cycles.
    for number in signal.Signals:  # Each system has its own.
        if (
            number.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
            and signal.getsignal(number) == signal.SIG_DFL
        ):
            signal.signal(number, _terminate)
        elif number.name == "SIGPIPE":  # `| head` ends us silently, as it does grep.
            signal.signal(number, signal.SIG_DFL)
    sys.stderr = sys.stderr or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    # A closed output fails as any other that cannot be written, and only if it is used.
    sys.stdout = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w", encoding="utf-8")  # noqa: SIM115
    if stat.S_ISFIFO(os.fstat(descriptor := sys.stdout.fileno()).st_mode):
        pipe = io.BufferedWriter(_Pipe(descriptor, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(pipe, "utf-8")
    for stream in sys.stdout, sys.stderr:
        # Results are UTF-8 with LF in any pipe or file. A terminal shows what it can.
        encoding = None if stream.isatty() else "utf-8"
        cast(io.TextIOWrapper, stream).reconfigure(
            encoding=encoding, errors="replace", newline="\n"
        )
    code = run(sys.argv[1:])
    sys.stderr.flush()
    os._exit(code)  # Waits neither for busy threads after Ctrl-C nor for the interpreter's cleanup.
