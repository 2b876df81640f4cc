import subprocess

import pytest

from fixhunt.domain.result import Conclusion
from tests.projects import UNITTEST, apply_with_git, blamed, commit, contents, git, scan_by_tests, write

GAP = "\n\n# apart\n\n"
TESTS = """
    import unittest, shop
    class T(unittest.TestCase):
        def test_all(self):
            self.assertEqual((shop.first(), shop.second(), shop.third()), (1, 2, 3))
"""


def shop(imports, first, second, third):
    bodies = zip(("first", "second", "third"), (first, second, third), strict=True)
    return {
        "shop.py": GAP.join([imports, *(f"def {name}():\n    return {body}" for name, body in bodies)]) + "\n"
    }


def test_the_hunk_that_changes_a_result_is_named_and_the_rest_applies_to_the_base(tmp_path):
    commit(write(tmp_path, {**shop("# none", "1", "2", "3"), "test_shop.py": TESTS, "old.txt": "old\n"}))
    write(tmp_path, {**shop("# none", "(1)", "22", "1 + 2"), "docs/new é.md": "new\n", "logo.bin": b"\0"})
    (tmp_path / "old.txt").unlink()
    commit(tmp_path)
    before = contents(tmp_path)

    result = scan_by_tests(tmp_path, UNITTEST, base="HEAD~1")

    assert (blamed(result), result.tool) == ([("hunk", [("shop.py", 11)])], None)
    assert contents(tmp_path) == before
    assert "logo.bin" in result.notes[0]
    labels = [(safe.site.file, safe.coverage) for safe in result.safe_sites]
    assert labels == [
        ("docs/new é.md", "unknown"),
        ("old.txt", "unknown"),
        ("shop.py", "same_syntax_tree"),
        ("shop.py", "exercised"),
    ]
    git(tmp_path, "checkout", "-q", "HEAD~1")
    apply_with_git(tmp_path, result.safe_patch)
    assert (tmp_path / "shop.py").read_text() == shop("# none", "(1)", "2", "1 + 2")["shop.py"]
    assert ((tmp_path / "old.txt").exists(), (tmp_path / "docs/new é.md").read_text()) == (False, "new\n")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (shop("import math", "math.ceil(1)", "2", "3"), shop("# none", "1", "2", "4"), 16),
        (
            shop("# none", "1", "2", "3"),
            shop("import math", "math.ceil(1)", "math.ceil(3)", "math.ceil(3)"),
            11,
        ),
        (
            shop("import math", "math.ceil(1)", "2", "3"),
            shop("import operator", "1", "operator.pos(2)", "4"),
            16,
        ),
        (shop("ONE = 1", "ONE", "2", "3"), shop("UNIT = 1", "UNIT", "2", "4"), 16),
    ],
)
def test_a_hunk_is_not_blamed_for_needing_another(tmp_path, old, new, line):
    commit(write(tmp_path, {**old, "test_shop.py": TESTS}))
    assert blamed(scan_by_tests(write(tmp_path, new), UNITTEST, base="HEAD")) == [
        ("hunk", [("shop.py", line)])
    ]


def test_what_the_base_branch_gained_since_is_no_part_of_the_change(tmp_path):
    commit(write(tmp_path, {"sub/run.sh": "echo one\n"}))
    git(tmp_path, "checkout", "-qb", "ahead")
    commit(write(tmp_path, {"sub/run.sh": "echo two\n"}))
    git(tmp_path, "checkout", "-q", "HEAD~1")
    assert scan_by_tests(tmp_path / "sub", "sh run.sh", base="ahead").conclusion is Conclusion.NO_FIXES
    result = scan_by_tests(write(tmp_path / "sub", {"run.sh": "echo 'one'\n"}), "sh run.sh", base="ahead")
    assert (result.conclusion, len(result.safe_sites)) == (Conclusion.UNPROVEN, 1)


def test_a_missing_commit_or_repository_is_named(tmp_path):
    assert (
        "needs a git repository"
        in scan_by_tests(write(tmp_path, {"a.py": ""}), "true", base="main").problem.cause
    )
    commit(tmp_path)
    assert "no commit --nope" in scan_by_tests(tmp_path, "true", base="--nope").problem.cause


@pytest.mark.parametrize("below", ["", "sub é"])
def test_modes_and_empty_files_are_in_the_runs_and_in_the_patch(tmp_path, below):
    files = {
        "old.sh": "echo 1\n",
        "run.sh": "./old.sh && ./needed.sh\n",
        "needed.sh": "echo 2\n",
        "tool.sh": "\n",
    }
    folder = write(tmp_path / below, files)
    for name in ("old.sh", "needed.sh"):
        (folder / name).chmod(0o755)
    commit(tmp_path)
    (folder / "old.sh").rename(folder / "new.sh")
    write(folder, {"run.sh": "./new.sh && ./needed.sh\n", "empty": ""})
    (folder / "tool.sh").chmod(0o755)
    (folder / "needed.sh").chmod(0o644)
    commit(tmp_path)

    result = scan_by_tests(folder, "sh run.sh", base="HEAD~1")

    assert ("hunk", [("needed.sh", 1)]) in blamed(result)
    git(tmp_path, "checkout", "-q", "HEAD~1")
    apply_with_git(folder, result.safe_patch)
    executable = {path.name for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 0o100}
    assert (executable >= {"new.sh", "needed.sh", "tool.sh"}, (folder / "empty").exists()) == (True, True)
    assert subprocess.check_output(["sh", "run.sh"], cwd=folder) == b"1\n2\n"


def test_a_hunk_that_is_too_new_stays_out_with_those_that_need_it(tmp_path):
    declared = {"setup.cfg": "[options]\npython_requires = >=3.7\n", "test_shop.py": TESTS}
    commit(write(tmp_path, shop("# none", "1", "2", "3") | declared))
    write(tmp_path, shop("ONE = int('x1'.removeprefix('x'))", "ONE", "2", "1 + 2"))
    result = scan_by_tests(tmp_path, UNITTEST, base="HEAD")
    assert (result.findings, [safe.site.line for safe in result.safe_sites]) == ((), [16])
    assert [each.site.line for each in result.undecided_sites] == [1, 6]


def test_the_old_code_still_finds_a_binary_file_and_a_link_that_were_renamed(tmp_path):
    write(tmp_path, {"old/data": b"a\0b", "text": "words\n", "run.sh": "cat old/data link\n"})
    (tmp_path / "link").symlink_to("text")
    commit(tmp_path)
    git(tmp_path, "mv", "old", "new")
    git(tmp_path, "mv", "link", "other")
    write(tmp_path, {"run.sh": "cat new/data other\n"})
    result = scan_by_tests(tmp_path, "sh run.sh", base="HEAD")
    assert (result.findings, [safe.site.file for safe in result.safe_sites]) == ((), ["run.sh"])
    assert "Not text, so their change is untested: link, new/data, old/data, other." in result.notes
