import os
import sys

import pytest

from ccgtool.data.destination import check_destination, writing
from ccgtool.errors import CcgError


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.npz").write_text("old")
    return tmp_path / "out.npz"


def is_untouched(old):
    return old.read_text("utf-8") == "old" and list(old.parent.iterdir()) == [old]


def test_a_failure_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), writing(old, None) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert is_untouched(old)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has files with no name")
def test_a_kill_while_writing_leaves_nothing(old, shell):
    script = (
        "import os; from ccgtool.data.destination import writing\n"
        "with writing('out.npz', None) as stream: stream.write(bytes(10**6)); "
        "os.kill(os.getpid(), 9)"
    )
    shell(f'python -c "{script}"; test $? = 137', old.parent)
    assert is_untouched(old)


def test_a_disk_that_fills_up(old, shell, sample_csv):
    error = shell(f"ulimit -f 8; ccg vectorize '{sample_csv}' -o out.npz", old.parent, code=1).err
    assert error.startswith("ccg: Cannot write out.npz") and error.count("\n") == 1
    assert is_untouched(old)


@pytest.mark.skipif(os.name != "posix", reason="Modes and links are POSIX's")
def test_the_mode_and_a_link_survive(old):
    old.chmod(0o640)
    (link := old.with_name("link.npz")).symlink_to(old)
    with writing(link, None) as stream:
        stream.write(b"new")
    assert (
        link.is_symlink()
        and old.read_text("utf-8") == "new"
        and old.stat().st_mode & 0o777 == 0o640
    )


def test_impossible_destinations_are_refused_first(old, monkeypatch):
    for destination, cause in [(old.parent, "is a folder"), (old.parent / "a" / "b", "not exist")]:
        with pytest.raises(CcgError, match=cause):
            check_destination(destination, "model")
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anything.
    with pytest.raises(CcgError, match="read-only"):
        check_destination(old, "model")


def test_no_input_is_overwritten(old):
    for source in (old, old.parent):  # The file, or its folder of shards.
        with pytest.raises(CcgError, match="also an input"):
            check_destination(old, "model", [source])
    (document := old.with_name("a.txt")).write_text("salt")
    with pytest.raises(CcgError, match="also an input"):
        check_destination(document, "model", [old.parent])
    check_destination(old, "model", [old.parent])  # Among documents, it is an earlier result.
