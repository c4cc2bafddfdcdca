"""The wheel, installed away from the checkout."""

import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index"]


def output_of(*command, **how):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output_of(*PIP, "wheel", *OFFLINE, "--no-build-isolation", "-w", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_it_carries_the_whole_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        carried = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "ccgtool").rglob("*") if "__pycache__" not in path.parts)
    assert carried == {path.relative_to(ROOT).as_posix() for path in files if path.is_file()}
    assert carried >= {
        "ccgtool/py.typed",
        "ccgtool/atlas/web/page.html",
        "ccgtool/counting/function_words/en.txt",
    }


def test_it_goes_from_a_csv_to_a_map_with_nowhere_to_keep_a_cache(wheel, sample_csv, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    python, ccg = tmp_path / "env/bin/python", tmp_path / "env/bin/ccg"
    output_of(*PIP, "--python", python, "install", *OFFLINE, wheel)
    package = next((tmp_path / "env").glob("lib/*/site-packages/ccgtool"))
    # This lends our dependencies. The checkout stays hidden, as .pth files do not nest.
    (package.parent / "lent.pth").write_text("\n".join(site.getsitepackages()))

    # Permissions do not stop root, but a file where a folder should be does.
    shutil.rmtree(package / "loops/__pycache__")
    for blocked in package / "loops/__pycache__", tmp_path / "home":
        blocked.touch()
    shutil.copy(sample_csv, tmp_path / "recipes.csv")
    away = {"cwd": tmp_path, "env": {"HOME": str(tmp_path / "home")}}
    output_of("chmod", "-R", "a-w", package)
    try:
        found = output_of(python, "-c", "import ccgtool; print(ccgtool.__file__)", **away)
        output_of(ccg, "vectorize", "recipes.csv", "-o", "corpus.npz", **away)
        output_of(ccg, "fit", "corpus.npz", "-o", "model.npz", **away)
        output_of(ccg, "map", "model.npz", "corpus.npz", "-o", "map.html", **away)
    finally:
        output_of("chmod", "-R", "u+w", package)
    assert Path(found.strip()).parent == package
    page = (tmp_path / "map.html").read_text("utf-8")
    assert "Map of 330 documents" in page
    assert "addEventListener" in page
