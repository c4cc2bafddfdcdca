"""Errors that users can act on. Each message names the file, the cause and the remedy."""

import re
from typing import Self

_CALL = re.compile(r"`(?:ccg (?P<command>[a-z]+) ?|(?=-[-o]))(?P<options>[^`]*)`")
_OPTION = re.compile(r"--?([a-z-]+) ?((?!-)\S*)")


class Message(str):
    """Text for Python's users, made from text that has options and commands in backticks.

    "`--min-df 2`" reads as "min_df=2", and "`ccg fit --onto`" as "fit(onto=)".
    """

    for_shell: str

    def __new__(cls, marked: str) -> Self:
        message = super().__new__(cls, _CALL.sub(_as_python, marked))
        message.for_shell = _CALL.sub(_as_shell, marked)
        return message


def _as_shell(call: re.Match[str]) -> str:
    return call[0].replace("`", "'" if call["command"] else "")


def _as_python(call: re.Match[str]) -> str:
    keywords = []
    for name, value in _OPTION.findall(call["options"]):
        is_bare = re.fullmatch(r"[\d.]*", value)
        shown = "" if value.isupper() else value if is_bare else repr(value)
        keywords.append(f"{'output' if name == 'o' else name.replace('-', '_')}={shown}")
    return f"{call['command']}({', '.join(keywords)})" if call["command"] else ", ".join(keywords)


class CcgError(ValueError):
    """Bad input, or a job that cannot be done. The command exits with 1."""

    def __init__(self, marked: str) -> None:
        self.message = Message(marked)
        super().__init__(str(self.message))


class UsageError(CcgError):
    """A wrong call, such as options that contradict each other. The command exits with 2."""
