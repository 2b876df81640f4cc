import os
import subprocess
from pathlib import Path

from click.testing import CliRunner

from bench.ecosystems import ECOSYSTEMS
from bench.projects import DEFAULT_LIST, Project, load_projects
from bench.repairs import commits
from bench.repairs.bugs import Bug, Package, Specimen, load_bugs
from bench.repairs.judging import Report, Score, flaws
from bench.subject import Subject
from tests.projects import PYTEST, commit, write


def test_every_bug_is_in_a_pinned_package():
    listed = load_bugs()
    assert len({bug.id for bug in listed.bugs}) == len(listed.bugs) >= 15
    assert {bug.package for bug in listed.bugs} == set(listed.packages)
    pinned_elsewhere = {name for name, package in listed.packages.items() if not package.project}
    assert pinned_elsewhere <= {project.name for project in load_projects(DEFAULT_LIST)}
    assert {Path(bug.file).suffix for bug in listed.bugs} == {".py", ".js", ".rb"}


def test_a_patch_that_passes_the_judge_but_not_the_held_back_check_counts_as_wrongly_shipped():
    shipped = Report(outcome="fixed", test="test_a.py")
    scores = [Score(shipped, right=True), Score(shipped, right=False), Score(Report(outcome="gave-up"))]
    assert [(each.fixed, each.wrongly_shipped) for each in scores] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_real_commits_are_put_to_the_guards(tmp_path):
    test = "def test():\n    assert one() == 1\n"
    commit(write(tmp_path, {"a.py": "def one(): return 1\n", "test_a.py": test}))
    for number, added in enumerate(["    assert one() > 0\n", "    return\n"]):
        test += added
        write(tmp_path, {"a.py": f"def one(): return 1 + {number}\n", "test_a.py": test})
        author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *author, "commit", "-qam", "Fix one"], cwd=tmp_path, check=True)
    output = CliRunner().invoke(commits.main, [str(tmp_path)]).output
    assert "0 of 2 fixes are refused.\n1 of 2 additions to tests are refused." in output


def test_an_unfair_bug_is_found_out(tmp_path):
    files = {"a.py": "def one(): return 1\n", "test_a.py": "import a\ndef test(): assert a.one() == 1\n"}
    project = Project(
        ecosystem="pypi", name="a", version="1", sha256="", run=PYTEST, tool="", tool_version=""
    )
    bug = Bug(
        id="a", package="a", file="a.py", original="1", planted="2", trigger="one()", check="assert one()"
    )
    subject = Subject(project, ECOSYSTEMS["pypi"], write(tmp_path, files))
    assert list(flaws(Specimen(bug, Package(prelude="from a import one"), subject, dict(os.environ)))) == [
        "the package's suite notices it",
        "the trigger gives no traceback through a.py",
        "it passes the check",
    ]
