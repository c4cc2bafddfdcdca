"""What differs between systems, with real processes and no shell."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ccgtool

CCG = [sys.executable, "-m", "ccgtool"]
PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)

POSIX_MODULES = {"curses", "fcntl", "grp", "pty", "pwd", "readline", "resource", "termios", "tty"}
POSIX_NAMES = """fork register_at_fork sysconf sched_getaffinity getuid geteuid uname statvfs mkfifo
killpg setsid getloadavg pread pwrite fchmod chown posix_fadvise posix_fallocate sendfile madvise
O_NONBLOCK O_CLOEXEC O_DIRECTORY O_NOFOLLOW SIGHUP SIGPIPE SIGKILL SIGALRM SIGUSR1 SIGQUIT
setitimer pthread_sigmask AF_UNIX"""


def faults_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = {getattr(node, "module", ""), *(alias.name for alias in node.names)}
            yield from names & {*POSIX_MODULES, *POSIX_NAMES.split()}
        elif isinstance(node, ast.Attribute) and node.attr in POSIX_NAMES.split():
            yield node.attr
        elif isinstance(node, ast.Call):
            called, call = ast.unparse(node.func), ast.unparse(node)
            is_text = called.endswith(("read_text", "write_text", "TextIOWrapper")) or (
                called == "open" and "b'" not in call
            )
            if is_text and "utf-8" not in call and "encoding" not in call:
                yield call


def test_nothing_needs_posix_or_the_systems_encoding():
    bad = "import fcntl; from os import fork; signal.SIGHUP; open(path); path.read_text()"
    assert len(list(faults_in(bad))) == 5
    for path in Path(ccgtool.__file__).parent.rglob("*.py"):
        assert list(faults_in(path.read_text("utf-8"))) == [], path


@pytest.fixture
def here(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sample, tmp_path / "données 日本"))


def piped(*arguments, content=b""):
    done = subprocess.run([*CCG, *arguments], input=content, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_pipes_carry_the_bytes_of_files(here, sample_csv):
    corpus = piped("vectorize", "--label", "cuisine", content=sample_csv.read_bytes())
    assert corpus == Path("corpus.npz").read_bytes()
    assert piped("fit", content=corpus) == Path("model.npz").read_bytes()


def test_text_comes_out_as_utf_8_whatever_the_code_page(here, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    Path("δρόμος.txt").write_bytes("δρόμος café\r\n".encode() * 2)
    piped("vectorize", "δρόμος.txt", "-o", "言葉.npz")
    words = piped("info", "言葉.npz", "--words")
    assert "θ".encode() in piped("--help")
    assert "\nδρόμος\t".encode() in words and b"\r" not in words


@pytest.mark.parametrize("line", ["fit corpus.npz", "retrieve embedding.npz --top 100"])
def test_a_reader_that_leaves_ends_a_command_silently(here, line):
    with subprocess.Popen([*CCG, *line.split(), "--quiet"], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode in (-13, 141)


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_ends_a_fit_and_leaves_nothing(here, name, code):
    script = f"""
import signal, threading, ccgtool.tasks.fit
from ccgtool.cli.app import main
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, signal.raise_signal, [signal.{name}]).start()
main()
"""
    before = os.listdir()
    line = "fit corpus.npz --quiet --ensemble 256 -o new.npz"
    done = subprocess.run([sys.executable, "-c", script, *line.split()], **PIPES)
    assert (done.returncode, done.stderr, os.listdir()) == (code, b"", before)


def test_wildcards_name_files_where_the_shell_did_not(ccg, here):
    (folder := Path("2024 [all]")).mkdir()
    for name in "b", "a", "~$a":
        (folder / f"{name}.csv").write_text(f"id,text\n{name},salt and pepper\n", "utf-8")
    ccg("vectorize", folder / "*.csv", "-o", "both.npz")
    assert ccgtool.load("both.npz").documents.ids == ["a", "b"]
    ccg("fit", "c?rpus.npz", "-o", "again.npz")
    assert Path("again.npz").read_bytes() == Path("model.npz").read_bytes()
    assert "also an input" in ccg("vectorize", "bo*.npz", "-o", "both.npz", code=2).err
    assert "*.tsv" in ccg("vectorize", "*.tsv", "-o", "none.npz", code=1).err


def test_a_file_that_powershell_wrote_as_text_is_named(ccg, here):
    Path("spoilt.npz").write_bytes(Path("corpus.npz").read_bytes().decode("cp437").encode("utf-16"))
    assert "PowerShell" in ccg("fit", "spoilt.npz", "-o", "new.npz", code=1).err


@pytest.mark.skipif(os.name != "nt", reason="Other systems replace a file that is open")
def test_a_sheet_that_is_open_elsewhere_stays_whole(ccg, here):
    line = "topics", "model.npz", "corpus.npz", "-o", "topics.csv"
    ccg(*line)
    before = os.listdir()
    with open("topics.csv", "rb") as sheet:
        assert "has it open" in ccg(*line, "--count", 3, code=1).err
        kept = sheet.read()
    ccg(*line)
    assert (Path("topics.csv").read_bytes(), os.listdir()) == (kept, before)
