"""Prints docs/commands.md, made from the commands' help texts."""

import inspect
import re

from typer.main import get_command

from ccgtool.cli.app import build_app

REGENERATE = "python scripts/command_reference.py > docs/commands.md"
SHARED = ("seed", "threads", "quiet")


def escaped(text):
    return re.sub(r"([|*<\\])", r"\\\1", " ".join(text.split()))


def value_name(parameter):
    kind = getattr(parameter, "type_descriptor", None) or parameter.type  # By typer's version.
    choices = getattr(kind, "choices", None) or ()
    return parameter.metavar or "|".join(map(str, choices)) or parameter.name.upper()


def row(parameter):
    name, meaning = value_name(parameter), escaped(parameter.help or "")
    if parameter.param_type_name == "option":
        name = ", ".join(sorted(parameter.opts, key=len)) + f" {name}" * (not parameter.is_flag)
        if parameter.default is not False and parameter.default not in (None, ""):
            meaning += f" Default: `{parameter.default}`."
    return "| `{}` | {} |".format(name.replace("|", r"\|"), meaning)


def table(parameters):
    return "\n".join(["| Argument | Meaning |", "|---|---|", *map(row, parameters)])


def section(name, command):
    *paragraphs, example = inspect.cleandoc(command.help).split("\n\n")
    return [
        f"## ccg {name}",
        *map(escaped, paragraphs),
        f"```sh\n{example.removeprefix('Example: ')}\n```",
        table(parameter for parameter in command.params if parameter.name not in SHARED),
    ]


def reference():
    commands = get_command(build_app()).commands
    parts = [
        "# Commands",
        f"<!-- Made from the help texts by: {REGENERATE} -->",
        " · ".join(f"[{name}](#ccg-{name})" for name in commands),
        "`ccg --version` prints the version, and `ccg --install-completion` sets up completion "
        "in your shell. Every command takes `--help` and these:",
        table(parameter for parameter in commands["info"].params if parameter.name in SHARED),
    ]
    parts += [part for name, command in commands.items() for part in section(name, command)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
