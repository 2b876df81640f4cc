"""Writing the safe patch loses nothing."""

import os
import subprocess
import sys

import pytest

from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.scanning import apply
from fixhunt.scanning.outcome import digest
from fixhunt.trial.patch import make_patch
from tests.projects import write

OLD = {"a.py": b"import os\none = 1\n", "b.py": b"two=2\n"}
NEW = {"a.py": b"one = 1\n", "b.py": b"two = 2  # longer\n"}


def result(new=NEW):
    digests = {file: digest(OLD[file]) for file in new}
    return ScanResult(
        safe_patch=make_patch(new, OLD.get), scanned_digests=digests, sites_by_file=dict.fromkeys(OLD, 1)
    )


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_file_stays_the_same_file(tmp_path, fixhunt_home):
    write(tmp_path, OLD)
    os.link(tmp_path / "a.py", tmp_path / "other name")
    inode = (tmp_path / "a.py").stat().st_ino  # which holds the owner, the ACL and the attributes
    assert apply.write_safe_patch(tmp_path, result(), fixhunt_home) == ["a.py", "b.py"]
    assert files_in(tmp_path) == NEW | {"other name": NEW["a.py"]}
    assert ((tmp_path / "a.py").stat().st_ino, files_in(fixhunt_home / "applying")) == (inode, {})


def test_two_names_of_one_file_cannot_get_different_fixes(tmp_path, fixhunt_home):
    os.link(write(tmp_path, {"a.py": OLD["a.py"]}) / "a.py", tmp_path / "b.py")
    with pytest.raises(FixhuntError, match="are one file"):
        apply.write_safe_patch(tmp_path, result({"a.py": NEW["a.py"]}), fixhunt_home)


def disk_full_at(name, *, undo_too=False):
    overwrite = apply._overwrite

    def failing(path, content):
        if path.name == name and content == NEW[name]:
            path.write_bytes(content[:9])
        elif not (undo_too and content == OLD["a.py"]):
            return overwrite(path, content)
        raise OSError(28, "No space left on device")

    return failing


def test_a_failed_write_changes_no_file(tmp_path, fixhunt_home, monkeypatch):
    monkeypatch.setattr(apply, "_overwrite", disk_full_at("b.py"))
    with pytest.raises(FixhuntError, match="every file was put back"):
        apply.write_safe_patch(write(tmp_path, OLD), result(), fixhunt_home)
    assert files_in(tmp_path) == OLD


def test_a_file_that_cannot_be_put_back_is_named_and_put_back_later(tmp_path, fixhunt_home, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(apply.PartlyWrittenError) as raised:  # noqa: PT012
        patch.setattr(apply, "_overwrite", disk_full_at("b.py", undo_too=True))
        apply.write_safe_patch(write(tmp_path, OLD), result(), fixhunt_home)
    assert raised.value.written == ["a.py"]
    write(tmp_path, {"b.py": b"edited since\n"})
    assert apply.undo_unfinished_write(tmp_path, fixhunt_home) == ["a.py"]
    assert files_in(tmp_path) == OLD | {"b.py": b"edited since\n"}


KILLED = """
import os, pathlib, sys
from fixhunt.scanning import apply
from tests.scanning.test_apply import result
overwrite = apply._overwrite
apply._overwrite = lambda path, text: overwrite(path, text) if path.name == "a.py" else os.killpg(0, 9)
apply.write_safe_patch(pathlib.Path(sys.argv[1]), result(), pathlib.Path(sys.argv[2]))
"""


def test_a_kill_between_two_files_is_undone(tmp_path, fixhunt_home):
    command = [sys.executable, "-c", KILLED, write(tmp_path, OLD), fixhunt_home]
    # The output ends only when the watcher has.
    done = subprocess.run(command, capture_output=True, start_new_session=True)
    assert (done.returncode, files_in(tmp_path), files_in(fixhunt_home / "applying")) == (-9, OLD, {})
