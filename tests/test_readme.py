"""The commands that the manual shows, run as written."""

import re
from pathlib import Path

import pytest

from ccgtool.data.files import load

ROOT = Path(__file__).parents[1]


def run_page(shell, page, folder):
    (folder / "sample_data").symlink_to(ROOT / "sample_data")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    # The block that installs and tests is what runs this test.
    return shell(
        "set -e\n" + "".join(block for block in blocks if "make test" not in block), folder
    )


def test_the_readme_goes_from_a_sheet_to_a_map(shell, tmp_path):
    run_page(shell, "README.md", tmp_path)
    assert (tmp_path / "map.html").read_text().lower().startswith("<!doctype html>")


def test_the_walkthrough_runs(shell, tmp_path):
    run_page(shell, "docs/walkthrough.md", tmp_path)
    assert (tmp_path / "labels.csv").read_text().splitlines()[1].startswith("supper,moroccan,")
    assert len(load(tmp_path / "model.npz").grids) == 4
    assert (tmp_path / "sweep.tsv").read_text().count("perplexity\tunigram") == 3


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
