import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from ccgtool import __version__
from ccgtool.cli.app import COMMANDS, build_app

ROOT = Path(__file__).parent.parent
NAMES = [name for names in COMMANDS.values() for name in names]


@pytest.fixture(scope="module")
def commands():
    return get_command(build_app()).commands


@pytest.mark.parametrize("name", NAMES)
def test_help_explains_each_argument_and_ends_with_an_example_that_parses(name, commands, ccg):
    assert "Example: ccg " in ccg(name, "--help").out
    assert [parameter.name for parameter in commands[name].params if not parameter.help] == []
    example = commands[name].help.strip().split("\n\n")[-1].removeprefix("Example: ")
    stages = [shlex.split(stage) for stage in re.split(r"[|\n]", example)]
    assert ["ccg", name] in [stage[:2] for stage in stages]
    for _, called, *arguments in (stage for stage in stages if stage[0] == "ccg"):
        commands[called].make_context(called, arguments)


def test_version(ccg):
    assert ccg("--version").out == f"ccg {__version__}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ccg t", "topics tune"), ("ccg fit --gr", "--grid"), ("ccg fit --effort t", "thorough")],
)
def test_bash_completes_commands_options_and_choices(typed, offered, shell, tmp_path):
    script = (
        f"ccg --show-completion > script && source ./script && COMP_WORDS=({typed}) && "
        f'COMP_CWORD={typed.count(" ")} && _ccg_completion ccg && echo "${{COMPREPLY[*]}}"'
    )
    assert shell(script, tmp_path).out.strip() == offered


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "command_reference.py"))
    is_current = (ROOT / "docs" / "commands.md").read_text("utf-8") == script["reference"]()
    assert is_current, f"docs/commands.md is stale. Run: {script['REGENERATE']}"
