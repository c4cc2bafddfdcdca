import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(
    not (shutil.which("npm") and (ROOT / "node_modules").is_dir()),
    reason="Checking the page's sources needs Node and 'npm ci'",
)
def test_the_pages_sources_pass_the_type_checker_and_the_linter():
    done = subprocess.run(["npm", "run", "check"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
