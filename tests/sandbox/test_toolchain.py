"""A command that works in the user's shell works in the sandbox, and brings no credentials along."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from fixhunt.sandbox.command import Mount

SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture
def program(write):
    return lambda path, script: write(path, f"#!/bin/sh\n{script}\n", mode=0o755)


def make_environment(folder):
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/python*/site-packages"))


def test_the_active_virtualenv_with_editable_siblings(opened, home, write, monkeypatch):
    environment, project = home / "envs/app", write(home / "app/main.py").parent
    site = make_environment(environment)
    sibling = write(home / "lib one/sibling.py", "NAME = 'sibling'").parent
    mapped = write(home / "two/mapped/__init__.py", "mapped")
    secrets = [write(sibling / name, "secret") for name in (".env", ".git/config")]
    secrets += [write(environment / "pip.conf", "secret"), write(home / "papers/taxes", "secret")]
    write(site / "editable.pth", f"# comment\r\n\r\n{sibling}\r\n{home}\r\n{home}/papers\r\n")
    write(site / "__editable___two_finder.py", f"MAPPING = {{'mapped': {str(mapped.parent)!r}}}")
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    monkeypatch.setenv("PATH", f"{environment}/bin:{SYSTEM_PATH}")
    session = opened(project)
    assert session.run("python", "-c", "import sibling; print(sibling.NAME)").stdout == b"sibling\n"
    assert session.read(mapped) == "mapped"
    assert session.run("cat", *secrets).stdout == b""
    assert session.sandbox.environments == [environment]
    assert session.sandbox.environ["PATH"] == f"{environment}/bin:{home}/.local/bin:{SYSTEM_PATH}"
    assert session.read(environment / "pip.conf", mounts=[Mount(environment, environment)]) == ""


def test_the_base_interpreter_of_a_projects_virtualenv(opened, home, write, program):
    release = home / "pythons/cpython-3.13.1"
    program(release / "bin/python3.13", 'cat "$(dirname "$(readlink -f "$0")")/../lib/python3.13/os.py"')
    write(release / "lib/python3.13/os.py", "library")
    (home / "pythons/cpython-3.13").symlink_to(release.name)
    environment = write(home / "app/api/.venv/pyvenv.cfg").parent
    (environment / "bin").mkdir()
    (environment / "bin/python").symlink_to(home / "pythons/cpython-3.13/bin/python3.13")
    mounts = [Mount(environment, environment)]
    session = opened(home / "app")
    assert session.run(environment / "bin/python", mounts=mounts).stdout == b"library"
    assert session.sandbox.environments == []
    assert opened(home / "app", service=True).read(release / "lib/python3.13/os.py") == ""


def test_a_virtualenv_in_a_checkout_opens_nothing_outside_it(opened, home, write, program):
    source = write(home / "work/private/code.py", "secret")
    beside_a_program = write(home / "work/tool/lib/code.py", "secret")
    in_another_environment = write(make_environment(home / "work/other/.venv") / "code.py", "secret")
    project = home / "stranger"
    write(make_environment(project / ".venv") / "editable.pth", str(source.parent))
    for name, target in [
        ("a", program(home / "work/tool/bin/run", "")),
        ("b", home / "work/other/.venv/bin/python"),
    ]:
        write(project / name / "pyvenv.cfg", f"home = {target.parent}")
        (project / name / "bin").mkdir()
        (project / name / "bin/python").symlink_to(target)
    (project / "venv").symlink_to(home / "work/other/.venv")

    session = opened(project)

    assert session.run("cat", source, beside_a_program, in_another_environment).stdout == b""
    assert session.sandbox.environments == []


def test_a_pipx_program_and_the_user_site(opened, home, write, program, monkeypatch):
    tool = home / ".local/share/pipx/venvs/tool"
    write(make_environment(tool) / "tool.py", "print('tool')")
    program(tool / "bin/tool", f'exec "{tool}/bin/python" -m tool')
    (home / ".local/bin").mkdir()
    (home / ".local/bin/tool").symlink_to("../share/pipx/venvs/tool/bin/tool")
    module = write(home / ".local/lib/python3.12/site-packages/module.py", "module")
    keyring = write(home / ".local/share/keyrings/login", "secret")
    monkeypatch.setenv("PATH", f"{home}/.local/bin:{SYSTEM_PATH}")
    session = opened(home / "app")
    assert session.run("tool").stdout == b"tool\n"
    assert (session.read(module), session.read(keyring)) == ("module", "")
    assert session.sandbox.environments == [home / ".local/bin", module.parent]


def test_poetrys_environment_for_this_project_only(opened, home, write):
    store, project = home / ".cache/pypoetry/virtualenvs", write(home / "checkout/main.py").parent
    write(make_environment(store / "app-abc-py3") / "app.pth", str(project))
    make_environment(store / "other-abc-py3")
    session = opened(project)
    assert session.run("ls", store).stdout == b"app-abc-py3\n"
    assert session.sandbox.environments == [store / "app-abc-py3"]


def test_a_version_managers_shims_and_rehash(opened, home, write, program, monkeypatch):
    root = home / ".pyenv"
    program(root / "shims/pip", 'cat ~/.python-version && "$PYENV_ROOT/libexec/pyenv-rehash"')
    program(root / "libexec/pyenv-rehash", 'touch "$PYENV_ROOT/shims/.lock"')
    write(home / ".python-version", "3.12")
    monkeypatch.setenv("PATH", f"{root}/shims:{SYSTEM_PATH}")
    done = opened().run("pip")
    assert (done.exit, done.stdout, done.stderr) == (0, b"3.12", b"")


def test_nvm_and_cargo_without_their_credentials(opened, home, write, program, monkeypatch):
    node = home / ".config/nvm/versions/node/v22"
    program(node / "lib/node_modules/npm/cli", "echo npm")
    (node / "bin").mkdir()
    (node / "bin/npm").symlink_to("../lib/node_modules/npm/cli")
    program(home / ".cargo/bin/cargo", "cat ~/.rustup/toolchains/stable")
    write(home / ".rustup/toolchains/stable", "cargo")
    secrets = [write(path, "secret") for path in (node / "etc/npmrc", home / ".cargo/credentials.toml")]
    secrets.append(write(home / ".config/gh/hosts.yml", "secret"))
    monkeypatch.setenv("NVM_DIR", str(home / ".config/nvm"))
    monkeypatch.setenv("PATH", f"{node}/bin:{home}/.cargo/bin:{SYSTEM_PATH}")
    assert opened().sh('npm; cargo; cat "$@"', *secrets).stdout == b"npm\ncargo"


def test_a_careless_path_shows_no_secret(opened, home, tmp_path, write, monkeypatch):
    names = ("notes", ".ssh/config", ".config/gh/hosts.yml", ".cargo/config.toml", ".local/share/keys")
    secrets = [write(home / name, "secret") for name in names]
    (home / "bin").mkdir()
    (home / "bin/home").symlink_to(home)
    (home / "bin/key").symlink_to(secrets[0])
    careless = ["~", ".", "", "/", "/tmp", tmp_path, home / "bin", home / "bin/..", home / "bin/home"]
    careless += [secret.parent for secret in secrets]
    monkeypatch.chdir(home)
    monkeypatch.setenv("PATH", ":".join([*map(str, careless), SYSTEM_PATH]))
    done = opened().run("cat", *secrets, home / "bin/key", home / "bin/home/notes")
    assert (done.exit, done.stdout) == (1, b"")


def test_a_path_through_a_link_to_the_project_leads_to_the_copy(opened, home, program, monkeypatch):
    program(home / "project/bin/tool", "echo original")
    program(home / "copy/bin/tool", "echo copy")
    (home / "link").symlink_to("project")
    monkeypatch.setenv("PATH", f"{home}/link/bin:{SYSTEM_PATH}")
    done = opened(home / "project").run("tool", mounts=[Mount(home / "copy", home / "project")])
    assert done.stdout == b"copy\n"


def test_the_service_passes_none_of_the_operators_python(opened, home, write, monkeypatch):
    module = write(home / "modules/module.py", "module")
    make_environment(home / "env")
    monkeypatch.setenv("PYTHONPATH", str(module.parent))
    monkeypatch.setenv("VIRTUAL_ENV", str(home / "env"))
    assert opened(home / "app").sh('cat "$PYTHONPATH/module.py"').stdout == b"module"
    service = opened(service=True)
    assert service.sh('echo "$PYTHONPATH$VIRTUAL_ENV"; ls ~').stdout == b"\n"


@pytest.mark.parametrize("folder", ["certificates", ".config/my company"])
def test_a_certificate_goes_in_alone(opened, home, write, monkeypatch, folder):
    certificate, other = write(home / folder / "ca.pem", "certificate"), write(home / folder / "x", "secret")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert opened().sh('cat "$SSL_CERT_FILE" "$1"', other).stdout == b"certificate"


def test_the_contract_imports_only_the_standard_library():
    code = "import sys, fixhunt.sandbox.command; print(*sys.modules)"
    environ = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], env=environ, text=True).split()
    ours = {name for name in loaded if name.split(".")[0] not in {*sys.stdlib_module_names, "__main__"}}
    assert ours == {"fixhunt", "fixhunt.errors", "fixhunt.sandbox", "fixhunt.sandbox.command"}


def test_a_virtualenv_called_dot_env_is_no_secret(opened, home, write, monkeypatch):
    module = write(make_environment(home / "shared/.env") / "module.py", "module")
    monkeypatch.setenv("VIRTUAL_ENV", str(home / "shared/.env"))
    monkeypatch.setenv("PYTHONPATH", str(home / "shared"))
    assert opened(home / "app").read(module) == "module"
