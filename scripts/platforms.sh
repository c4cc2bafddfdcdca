#!/usr/bin/env bash
# Installs the wheel for other platforms and runs the tests on it, all from x86-64 Linux.
# Usage: scripts/platforms.sh FOLDER PLATFORM...; docs/platforms.md lists them, and what they need.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1" && cd "$1" && shift

NEWEST_PYTHON=3.14 # The newest for which every dependency has a wheel.
COLAB=(numpy==2.1.3 scipy==1.16.3 numba==0.61.2 llvmlite==0.44.0 scikit-learn==1.6.1 rich==13.9.4
  python-dateutil==2.9.0.post0 typer==0.27.1)
TOOLS=(hypothesis openpyxl pandas pytest)
# Browsers and building do not depend on the platform's Python.
ALL=(tests --ignore tests/test_wheel.py --ignore-glob 'tests/atlas/test_[fpsw]*')
# Emulation is slow, so there only what depends on the processor.
NUMERICAL=(tests/grid tests/counting/test_terms.py tests/data/test_version_{1,2}.py
  tests/tasks/test_kernel.py tests/tasks/test_retrieve.py)

# The tests run from a copy with no package beside them, so that they meet the installed one.
rm -rf wheel suite && mkdir suite
uv build --quiet --wheel --out-dir wheel "$root"
wheel=$(echo "$PWD"/wheel/*.whl)
whole="$wheel[cluster,documents,meaning]"
cp -r "$root"/{tests,docs,scripts,sample_data,experiments,pyproject.toml,*.md,LICENSE} suite

python_for() { # FOLDER VERSION [CONDA'S PLATFORM]
  [ -d "$1" ] || CONDA_OVERRIDE_WIN=10 CONDA_OVERRIDE_GLIBC=2.36 micromamba create --quiet --yes \
    --prefix "$PWD/$1" --platform "${3:-linux-64}" --channel conda-forge "python=$2" pip
}
install() { uv pip install --quiet --only-binary :all: --reinstall-package ccgtool "$@"; }
# Python under Wine starts only if its standard streams are pipes.
check() { (cd suite && true | "$@" 2>&1 | cat); }

windows() {
  export WINEPREFIX=$PWD/wine WINEDEBUG=-all WINEDLLOVERRIDES=ucrtbase,vcomp140=n,b
  export HF_HOME=${HF_HOME:-~/.cache/huggingface} # The encoder that `make test` downloaded.
  export HF_HUB_ETAG_TIMEOUT=300 # A host's own may be too long for a socket of Windows.
  python_for windows 3.11 win-64
  # Wine 8 lacks the source of random numbers that packages in Rust use. This names an older one.
  echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' > windows/random.def
  x86_64-w64-mingw32-ld --shared -e 0 windows/random.def -o windows/bcryptprimitives.dll
  install --target windows/Lib/site-packages --python-version 3.11 --python-platform windows \
    "$whole" "${TOOLS[@]}"
  # Dask spins until it sees the clock stand still, as that of Windows does between its ticks.
  echo 'import time; time.time = lambda now=time.time: int(now() * 64) / 64' \
    > windows/Lib/site-packages/sitecustomize.py
  check wine ../windows/python.exe -m pytest "${ALL[@]}"
  CCG_PLAIN_NUMBA=1 check wine ../windows/python.exe -m pytest tests/grid
}

arm() {
  python_for arm 3.11 linux-aarch64
  install --target arm/lib/python3.11/site-packages --python-version 3.11 \
    --python-platform aarch64-manylinux_2_28 "$wheel" "${TOOLS[@]}"
  check qemu-aarch64-static -cpu cortex-a72 -L /usr/aarch64-linux-gnu \
    ../arm/bin/python3.11 -m pytest "${NUMERICAL[@]}"
}

oldest() {
  python_for oldest 3.11
  uv pip compile --quiet --python oldest --only-binary :all: --resolution lowest-direct \
    --extra cluster --extra documents --extra meaning "$root/pyproject.toml" > oldest/versions.txt
  install --python oldest --constraints oldest/versions.txt "$whole" "${TOOLS[@]}"
  check "$PWD/oldest/bin/python" -m pytest "${ALL[@]}"
  CCG_PLAIN_NUMBA=1 check "$PWD/oldest/bin/python" -m pytest tests/grid
}

newest() {
  python_for newest $NEWEST_PYTHON
  install --python newest --upgrade "$whole" "${TOOLS[@]}"
  check "$PWD/newest/bin/python" -m pytest "${ALL[@]}"
}

colab() {
  python_for colab 3.12
  install --python colab "${COLAB[@]}" "${TOOLS[@]}"
  colab/bin/python -m pip uninstall --quiet --yes ccgtool
  colab/bin/python -m pip install --quiet "$whole"
  uv pip install --python colab --check "${COLAB[@]}" # Fails if pip replaced any.
  check "$PWD/colab/bin/python" -m pytest tests/{cli,grid,test_estimators.py,test_platforms.py}
}

for platform; do
  echo "== $platform"
  "$platform"
done
