"""The commands that the manual shows, run as written."""

import csv
import re
import shutil
from pathlib import Path

import pytest

import ccgtool
from ccgtool.data.files import load

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released" / "0.1.0.md"


def run_page(shell, page, folder):
    (folder / "sample_data").symlink_to(ROOT / "sample_data")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    # The block that installs and tests is what runs this test.
    return shell(
        "set -e\n" + "".join(block for block in blocks if "make test" not in block), folder
    )


def test_the_readme_goes_from_a_sheet_to_a_map(shell, tmp_path):
    run_page(shell, "README.md", tmp_path)
    assert (tmp_path / "map.html").read_text("utf-8").lower().startswith("<!doctype html>")


def test_the_walkthrough_runs(shell, tmp_path):
    run_page(shell, "docs/walkthrough.md", tmp_path)
    assert (
        (tmp_path / "labels.csv").read_text("utf-8").splitlines()[1].startswith("supper,moroccan,")
    )
    assert len(load(tmp_path / "model.npz").grids) == 4
    assert (tmp_path / "sweep.tsv").read_text("utf-8").count("perplexity\tunigram") == 3


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def run_python(page):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(block, names)
    return names


@pytest.fixture
def workplace(ccg, sample, sample_csv, tmp_path, monkeypatch):
    """The sample's files, with some labels left to fill."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    shutil.copy(sample / "model.npz", tmp_path)
    with sample_csv.open(encoding="utf-8", newline="") as lines:
        table = {name: cells for name, *cells in zip(*csv.reader(lines), strict=True)}
    table["cuisine"][::3] = [""] * 110
    ccgtool.vectorize(table, label="cuisine", output="corpus.npz")
    ccg("embed", "model.npz", "corpus.npz", "-o", "embedding.npz")


@pytest.mark.parametrize(
    "page",
    [page for page in sorted(ROOT.glob("docs/*.md")) if "```python" in page.read_text("utf-8")],
    ids=lambda page: page.name,
)
def test_the_python_examples_run_and_import_only_the_package(page, workplace):
    assert not re.search(r"(from|import) ccgtool\.", page.read_text("utf-8"))
    names = run_python(page)
    if page.name == "python.md":
        assert names["answer"].label == "moroccan"
        assert names["page"]._repr_html_().startswith("<iframe")


def test_the_released_python_examples_still_run(workplace):
    from ccgtool.tasks.kernel import kernel
    from ccgtool.tasks.retrieve.pairs import rank_pairs
    from ccgtool.tasks.typed import typed_queries

    names = run_python(RELEASED)
    embedding = load("embedding.npz")
    assert names["answer"].status in ("given", "predicted")
    assert kernel([embedding]).matrix.shape == (330, 330)
    assert rank_pairs(embedding, embedding).recall_at(1) == 1
    assert typed_queries(["garlic qqq"], names["model"]).unknown == ["qqq"]


def test_the_released_commands_still_run(shell, tmp_path):
    run_page(shell, RELEASED, tmp_path)
    assert (
        (tmp_path / "labels.csv").read_text("utf-8").splitlines()[1].startswith("supper,moroccan,")
    )
