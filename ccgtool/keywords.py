"""The one check of the values that public functions take, which are the commands' options."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps
from numbers import Integral, Real
from os import PathLike
from typing import Any, ParamSpec

from ccgtool.errors import UsageError
from ccgtool.machine import Result, one_blas_thread

Size = str | int | Sequence[int]  # "40x40", (40, 40) or 200
Check = Callable[[Any], Any]  # Gives the value in its plain form, or raises `_Unsuitable`.
Arguments = ParamSpec("Arguments")

KINDS = ("ccg", "cg")
WEIGHTINGS = ("log", "raw")
SIMILARITIES = ("hellinger", "linear", "intersection", "centred")


class _Unsuitable(Exception):
    """Says what the value must be."""


def whole(least: int, most: int = 2**31 - 1) -> Check:
    def check(value: Any) -> int:
        if isinstance(value, bool) or not (
            isinstance(value, Integral) and least <= int(value) <= most
        ):
            raise _Unsuitable(f"a whole number from {least:,} to {most:,}")
        return int(value)

    return check


def number(least: float, most: float, meaning: str = "") -> Check:
    def check(value: Any) -> float:
        if not (isinstance(value, Real) and not value < least and value <= most):
            raise _Unsuitable(meaning or f"a number from {least:g} to {most:g}")
        return float(value)

    return check


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        if not (isinstance(value, str) and value in choices):
            raise _Unsuitable(f"one of: {', '.join(choices)}")
        return value

    return check


def string(value: Any) -> str:
    if not isinstance(value, str | PathLike | Integral):
        raise _Unsuitable("a string")
    return str(value)


def several(each: Check, separator: str | None = None) -> Check:
    """One value or a list of them, as a list. A string may join them with `separator`."""

    def check(values: Any) -> list[Any]:
        if isinstance(values, str) and separator:
            parts = filter(None, map(str.strip, values.split(separator)))
            values = [int(part) if re.fullmatch(r"\d{1,18}", part) else part for part in parts]
        is_single = isinstance(values, str) or not isinstance(values, Iterable)
        return list(map(each, [values] if is_single else values))

    return check


def size(value: Any) -> tuple[int, ...]:
    """'40x40' as (40, 40)."""
    try:
        sides = several(whole(1), "x")(
            re.sub("[X×]", "x", value) if isinstance(value, str) else value
        )
    except _Unsuitable:
        sides = []
    if not sides:
        raise _Unsuitable("a size, like 200, 40x40 or 12x12x12")
    return tuple(sides)


def _alpha(value: Any) -> float | str:
    meaning = "'learn' or a number from 1 to 1e6; below 1, Eq. 5 goes negative"
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    return "learn" if str(value).lower() == "learn" else number(1, 1e6, meaning)(value)


_CHECKS: dict[str, Check] = {
    **dict.fromkeys(["text", "where", "columns", "query", "document", "by"], several(string)),
    **dict.fromkeys(["label", "id", "sheet", "encoding", "format", "stem", "stop_words"], string),
    **dict.fromkeys(["mean", "color", "search", "title", "split", "cluster"], string),
    **dict.fromkeys(["count", "top", "suggest", "repeats", "max_words", "quantize"], whole(1)),
    "period": one_of("day", "week", "month", "quarter", "year", "decade"),
    "multi": string,
    "shard_size": whole(1),
    "passages": whole(0),
    "strip": several(one_of("mail", "html")),
    "min_df": number(0, 1e18, "a number of documents, like 3, or a share, like 0.01"),
    "max_df": number(1e-18, 1e18, "a share of the documents, like 0.5, or their number"),
    "grid": size,
    "window": size,
    "kind": one_of(*KINDS),
    "weighting": one_of(*WEIGHTINGS),
    "effort": one_of("quick", "normal", "thorough"),
    "ensemble": whole(1, 256),
    "holdout": number(0, 1 - 1e-9, "at least 0 and below 1"),
    "alpha": _alpha,
    "beta": number(1e-9, 1e6),
    "steps": whole(1, 10_000),
    "similarity": one_of(*SIMILARITIES),
    "of": one_of("cells", "windows"),
    "method": one_of("svm", "nearest"),
    "folds": whole(2),
    "per_class": several(whole(1), ","),
    "seed": whole(0, 2**32 - 1),
}


def checked(name: str, value: Any, check: Check | None = None) -> Any:
    """An option's value in its plain form."""
    try:
        return (check or _CHECKS[name])(value)
    except _Unsuitable as needed:
        raise UsageError(
            f"`--{name.replace('_', '-')}` cannot be {repr(value)[:60]}. It must be {needed}."
        ) from None


def public(
    **own_checks: Check,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Check a function's arguments by their names. None stands for the default."""
    checks = _CHECKS | own_checks

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)

        @wraps(function)
        def call(*values: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            bound = signature.bind(*values, **keywords)
            for name, value in bound.arguments.items():
                default = signature.parameters[name].default
                if value is None and default is not inspect.Parameter.empty:
                    bound.arguments[name] = default
                elif name in checks:
                    bound.arguments[name] = checked(name, value, checks[name])
            with one_blas_thread():
                return function(*bound.args, **bound.kwargs)

        return call

    return decorate
