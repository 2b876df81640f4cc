import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import CHECKOUT

SCRIPTS = CHECKOUT / "script"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture
def bare_path(tmp_path):
    """A PATH with no package manager, no uv, no Python and none of the system programs."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ["bash", "cksum", "dirname", "flock", "mkdir"]:
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


@pytest.fixture(scope="module")
def _set_up():
    for flags in [[], ["--scan"]]:
        subprocess.run([SCRIPTS / "bootstrap", *flags], check=True)


@pytest.mark.usefixtures("_set_up")
def test_through_a_link_it_is_silent_and_keeps_the_caller_s_folder_and_modules_apart(tmp_path):
    (tmp_path / "link").symlink_to(SCRIPTS / "fixhunt")
    (tmp_path / "click.py").write_text("raise SystemExit('the scanned project was imported')")
    (tmp_path / "uv.lock").write_text('[[package]]\nname = "ruff"\nversion = "0.4.1"\n')
    environ = os.environ | {"PYTHONPATH": str(tmp_path), "VIRTUAL_ENV": str(tmp_path / "theirs")}
    done = run("./link", "tools", cwd=tmp_path, env=environ)
    assert (done.returncode, done.stderr) == (0, "")
    assert "0.4.1" in done.stdout


@pytest.mark.usefixtures("_set_up")
def test_missing_programs_are_named_and_do_not_block_a_command(bare_path):
    done = run(SCRIPTS / "bootstrap", env=bare_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert "git bubblewrap redis-server" in done.stderr
    assert run(SCRIPTS / "fixhunt", "scan", "--help", env=bare_path).returncode == 0


def test_a_failed_set_up_is_exit_2_and_json(tmp_path, bare_path):
    checkout = tmp_path / "a checkout"
    shutil.copytree(SCRIPTS, checkout / "script")
    for name in ["pyproject.toml", "uv.lock"]:
        shutil.copy(CHECKOUT / name, checkout)
    done = run(checkout / "script" / "fixhunt", "scan", "--json", env=bare_path)
    assert done.returncode == 2
    assert "error" in json.loads(done.stdout)
    assert "apt-get install python3" in done.stderr


@pytest.mark.parametrize("intact", [True, False])
def test_a_python_without_pip_runs_only_the_locked_wheel(tmp_path, intact):
    wheel = tmp_path / "pip.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("pip/__main__.py", "import sys; print(open(sys.argv[-1]).read())")
    digest = hashlib.sha256(wheel.read_bytes() if intact else b"another").hexdigest()
    entry = '[[package]]\nname = "{}"\nversion = "1.0"\nwheels = [{{ url = "{}", hash = "sha256:{}" }}]\n'
    (tmp_path / "uv.lock").write_text(
        entry.format("pip", wheel.as_uri(), digest) + entry.format("uv", "uv.whl", "ab")
    )
    done = run(sys.executable, "-S", SCRIPTS / "install_uv.py", tmp_path / "uv.lock", tmp_path / "uv")
    assert (done.returncode, done.stdout) == ((0, "uv==1.0 --hash=sha256:ab\n") if intact else (1, ""))
