"""What may import what, and what each command loads."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import ccgtool
from ccgtool.cli.app import COMMANDS

ROOT = Path(__file__).parent.parent
PACKAGE = Path(ccgtool.__file__).parent

# A part imports itself and the parts of earlier layers.
LAYERS = [
    {"errors"},
    {"machine", "reporting"},
    {"cluster", "keywords"},
    {"data"},
    {"loops", "readers"},
    {"counting", "grid"},
    {"comparing", "inputs", "similarity"},
    {"tasks"},
    {"atlas"},
    {"estimators", "cli"},
    {"__init__", "__main__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imports_of(path):
    """Dotted names, including those inside functions."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """Pairs such as ("cli/app", ["ccgtool", "errors", "CcgError"])."""
    return [
        (path.relative_to(PACKAGE).with_suffix("").as_posix(), name.split("."))
        for path in PACKAGE.rglob("*.py")
        for name in imports_of(path)
    ]


def loaded_by(code, *arguments):
    """The packages that a new process holds after running some code."""
    report = "\nimport json, sys; print(json.dumps([name.split('.')[0] for name in sys.modules]))"
    command = [sys.executable, "-X", "utf8", "-c", code + report, *arguments]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return set(json.loads(done.stdout.splitlines()[-1]))


def loaded_by_commands(*lines):
    code = "import json, sys; from ccgtool.cli.app import run\n"
    code += "for line in json.loads(sys.argv[1]): assert run(line) == 0, line"
    return loaded_by(code, json.dumps(lines, default=str))


def test_imports_run_one_way(imports):
    wrong = [
        (module, ".".join(name))
        for module, name in imports
        if name[0] == "ccgtool"
        and name[1:]
        and name[1] not in ("__version__", own := module.split("/")[0])
        if LEVEL[name[1]] >= LEVEL[own]
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("libraries", "owners"),
    [
        ({"typer", "rich"}, "cli/.*"),
        ({"dask", "distributed"}, "cluster"),
        ({"numba"}, "loops/.*"),
    ],
)
def test_a_library_stays_with_its_owners(libraries, owners, imports):
    users = {module for module, name in imports if name[0] in libraries}
    assert users
    assert [module for module in users if not re.fullmatch(owners, module)] == []


def test_the_declared_dependencies_are_those_imported(imports):
    def plain(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["cluster"] + extras["documents"] + extras["meaning"]
    outside = {name[0] for _, name in imports} - sys.stdlib_module_names - {"ccgtool"}
    providers = packages_distributions()
    assert {plain(each) for name in outside for each in providers[name]} == set(
        map(plain, declared)
    )


def test_help_loads_no_numpy():
    helps = [[name, "--help"] for names in COMMANDS.values() for name in names]
    assert "numpy" not in loaded_by_commands(["--help"], ["--version"], *helps)


def test_the_package_loads_only_what_is_used():
    assert "numpy" not in loaded_by("import ccgtool; dir(ccgtool)")
    assert not {"sklearn", "numba"} & loaded_by("import ccgtool; ccgtool.fit, ccgtool.load")


def test_everyday_commands_load_neither_scikit_learn_nor_numba(ccg, sample, sample_csv, tmp_path):
    model, corpus = sample / "model.npz", sample / "corpus.npz"
    lines = [
        ["vectorize", sample_csv, "-o", tmp_path / "corpus.npz"],
        ["fit", corpus, "-o", tmp_path / "model.npz"],
        ["embed", model, corpus, "-o", tmp_path / "embedding.npz"],
        ["info", model],
        ["search", model, corpus, "fry"],
    ]
    for line in lines:
        ccg(*line)  # Compiles whatever is not cached yet.
    assert not {"sklearn", "numba"} & loaded_by_commands(*lines)


def test_no_two_files_import_each_other(imports):
    paths = (path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
    modules = {path.with_suffix("").as_posix().removesuffix("/__init__") for path in paths}
    links = {
        (
            module.removesuffix("/__init__"),
            next(each for each in ("/".join(name[1:]), "/".join(name[1:-1])) if each in modules),
        )
        for module, name in imports
        if name[0] == "ccgtool" and name[2:]
    }
    assert [pair for pair in links if pair[::-1] in links and pair[0] != pair[1]] == []


def test_tasks_holds_the_commands_and_nothing_else():
    homes = {path.stem for path in (PACKAGE / "tasks").glob("[!_]*")}
    # The map has a room of its own, and typed queries are part of retrieve's released interface.
    assert homes - {"typed"} == {name for names in COMMANDS.values() for name in names} - {"map"}


def test_no_public_name_means_two_things():
    names = Counter(
        node.name
        for path in PACKAGE.rglob("*.py")
        if not {"commands", "loops"} & set(path.parts)
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
