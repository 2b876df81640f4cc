import os

from fixhunt.trial.mirror import Mirror
from fixhunt.trial.tree import listing
from tests.projects import write


def test_restore_undoes_whatever_a_run_did(tmp_path):
    source = write(tmp_path / "source", {"a/b.py": "one\n", "c.py": "two\n", "d/e.py": "three\n"})
    outside = write(tmp_path / "outside", {"e.py": "precious\n"})
    mirror = Mirror(top := tmp_path / "copy")
    mirror.restore(listing(source), {"c.py": b"fixed\n"})
    status = (top / "a/b.py").stat()
    write(top, {"a/b.py": "ONE\n", "a/new": ""})
    os.utime(top / "a/b.py", ns=(status.st_atime_ns, status.st_mtime_ns + 1))
    (top / "d").rename(top / "moved")
    (top / "d").symlink_to(outside)
    assert sorted(mirror.written()) == ["a/b.py", "a/new", "d", "moved", "moved/e.py"]

    mirror.restore(listing(source), {"d/e.py": b"fixed\n"})

    found = {path: file.read_text() for path, file in listing(top).items() if file}
    assert found == {"a/b.py": "one\n", "c.py": "two\n", "d/e.py": "fixed\n"}
    assert (outside / "e.py").read_text() == "precious\n"
