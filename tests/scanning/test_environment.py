import subprocess
import sys
from pathlib import Path

import pytest

from fixhunt.domain.result import Conclusion
from fixhunt.planning.options import ServiceScan
from tests.projects import commit, contents, git, scan_by_tests, write

PROGRAM = {"main.py": "import json\n"}


def passes(folder, check, **options):
    """Whether the shell condition holds in every run: the project is only loaded when it does."""
    result = scan_by_tests(folder, f"{check} && python main.py", "F401", **options)
    return result.conclusion is Conclusion.NO_DIFFERENCE


@pytest.mark.parametrize("no_sandbox", [False, True])
def test_set_up_runs_once_and_every_run_starts_from_its_result(tmp_path, no_sandbox):
    before = contents(write(tmp_path, PROGRAM))
    setup = "date +%N > made; python -m venv --without-pip env"
    check = "cat made && env/bin/python -V && test ! -e litter && touch litter && echo more >> made"
    assert passes(tmp_path, check, setup=setup, no_sandbox=no_sandbox)
    assert contents(tmp_path) == before


def test_set_up_can_write_to_the_home_folder_tmp_and_a_copy_of_the_active_environment(tmp_path, monkeypatch):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=":")
    files = "~/a /tmp/b $VIRTUAL_ENV/c"
    assert passes(write(tmp_path / "project", PROGRAM), f"cat {files}", setup=f"touch {files}")
    assert not (venv / "c").exists()


def test_a_command_that_writes_to_its_environment_gets_a_copy_of_it(tmp_path):
    write(tmp_path, {**PROGRAM, ".venv/pyvenv.cfg": ""})
    assert passes(tmp_path, "test ! -e .venv/built && touch .venv/built")
    assert not (tmp_path / ".venv/built").exists()


def test_a_failed_set_up_shows_its_output(tmp_path):
    result = scan_by_tests(
        write(tmp_path, PROGRAM), "python main.py", "F401", setup="echo no such package; exit 4"
    )
    assert ("exit status 4" in result.problem.cause, result.problem.detail, result.runs) == (
        True,
        "no such package\n",
        0,
    )


def test_a_link_that_set_up_leaves_is_never_written_through(tmp_path):
    outside = write(tmp_path / "outside", {"a.py": "precious = 1\n"})
    project = write(tmp_path / "project", {"src/a.py": "import json\n"})
    result = scan_by_tests(project, "python src/a.py", "F401", setup=f"rm -r src; ln -s {outside} src")
    assert "rewrites src/a.py" in result.problem.cause
    assert (outside / "a.py").read_text() == "precious = 1\n"


def test_only_named_variables_get_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "secret")
    write(tmp_path, PROGRAM)
    assert passes(tmp_path, 'test -z "$PLANTED"')
    assert passes(tmp_path, 'test "$PLANTED" = secret', env=("PLANTED",))


def test_git_works_in_the_copy_without_the_checkouts_configuration(tmp_path):
    commit(write(tmp_path, PROGRAM))
    git(tmp_path, "tag", "v1")
    git(tmp_path, "config", "http.extraheader", "planted")
    assert passes(tmp_path, 'test "$(git describe --tags)" = v1 && ! grep -rq planted .git')


def test_the_service_ignores_the_checkouts_own_configuration_and_links(tmp_path):
    secret = write(tmp_path / "host", {"secret": "planted"}) / "secret"
    project = write(tmp_path / "checkout", {**PROGRAM, ".github/fixhunt.yml": "run: exit 9\n"})
    (project / "link").symlink_to(secret)
    config = "run: test ! -e link && test $PWD = /project && python main.py\nrules: F401\n"
    result = scan_by_tests(project, service=ServiceScan(config, "1/pull/1"))
    assert (result.conclusion, result.problem) == (Conclusion.NO_DIFFERENCE, None)


def test_nothing_is_left_in_the_temporary_folder(tmp_path, monkeypatch):
    scratch = write(tmp_path / "tmp", {"keep": ""})
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    assert passes(write(tmp_path / "project", PROGRAM), "mkdir -p locked/in && chmod 0 locked")
    assert list(Path(scratch).iterdir()) == [scratch / "keep"]
