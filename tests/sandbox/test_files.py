"""What the code under scan can read and write."""

import os
import socket
from pathlib import Path

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Mount
from fixhunt.sandbox.etc import build_etc


def test_planted_secrets_are_out_of_sight(opened, home, tmp_path, write):
    secrets = [write(home / ".ssh/id_rsa", "secret"), write(home / "notes", "secret")]
    secrets.append(write(tmp_path / "other-job/token", "secret"))
    session = opened()
    assert [session.read(secret) for secret in secrets] == ["", "", ""]
    assert session.sh('echo "$HOME"; ls "$HOME"').stdout.decode() == f"{home}\n"


def test_variables_come_from_the_allow_list_and_by_name(opened, monkeypatch):
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "planted")
    monkeypatch.setenv("WANTED", "two\nlines")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    session = opened(pass_env=["WANTED"])
    assert b"planted" not in session.sh("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline").stdout
    shown = session.sh('echo "$WANTED $TZ $TERM"', env={"TERM": "mine"})
    assert shown.stdout == b"two\nlines Asia/Tokyo mine\n"


@pytest.mark.parametrize(("name", "cause"), [("UNSET", "UNSET: .* not set"), ("A=secret", "not a value")])
def test_a_bad_variable_name_is_an_error(opened, name, cause):
    with pytest.raises(FixhuntError, match=cause):
        opened(pass_env=[name])


def test_a_nul_cannot_add_an_option(opened):
    with pytest.raises(FixhuntError, match="NUL"):
        opened().run("true", env={"A": "b\0--version"})


def test_hidden_paths_are_covered_inside_a_toolchain(opened, tmp_path, write, monkeypatch):
    tools = tmp_path / "tools"
    public, key = write(tools / "readme", "public"), write(tools / "deep/app", "secret")
    (tmp_path / "alias").symlink_to(tools)
    monkeypatch.setenv("PATH", f"{tmp_path}/alias:/usr/bin:/bin")
    session = opened(hidden=[key, tools / "data"])
    database = write(tools / "data/db", "secret")  # created after the sandbox was opened
    assert session.read(public) == session.read(tmp_path / "alias/readme") == "public"
    for secret in (key, database, tmp_path / "alias/deep/app", tmp_path / "alias/data/db"):
        assert session.read(secret) == ""


def test_hidden_paths_are_covered_inside_the_copy(opened, tmp_path, write):
    key = write(tmp_path / "project/app-key", "secret")
    write(tmp_path / "copy/app-key", "secret")
    write(tmp_path / "copy/code", "code")
    session = opened(key.parent, hidden=[key])
    mounts = [Mount(tmp_path / "copy", key.parent, writable=True)]
    assert session.sh("cat app-key code", cwd=key.parent, mounts=mounts).stdout == b"code"


def test_only_the_copy_is_written(opened, home, tmp_path, write, monkeypatch):
    project, copy, tools = home / "project", tmp_path / "copy", home / "tools"
    for file in (project / "file", copy / "file", tools / "file", project / ".venv/file"):
        write(file, "before")
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    mounts = [Mount(project / ".venv", project / ".venv"), Mount(copy, project, writable=True)]
    targets = [
        project / "file",
        project / ".venv/file",
        tools / "file",
        home / "new",
        tmp_path / "new",
        "/new",
    ]
    done = opened(project).sh('for f; do echo after > "$f" && echo "$f"; done', *targets, mounts=mounts)
    assert done.stdout.decode().splitlines() == [str(targets[0]), str(home / "new"), str(tmp_path / "new")]
    assert (copy / "file").read_text() == "after\n"
    assert [target.read_text() for target in targets[:3]] == ["before"] * 3
    assert not (home / "new").exists()
    assert not (tmp_path / "new").exists()


def test_the_system_is_read_only_and_there_are_no_capabilities(opened):
    session = opened()
    writable = "for f in /usr /etc /etc/passwd /proc/sys/kernel/core_pattern; do [ -w $f ] && echo $f; done"
    assert session.sh(writable).stdout == b""
    assert "CapEff:\t0000000000000000" in session.read("/proc/self/status")


def test_the_project_is_never_mounted(opened, tmp_path, write, monkeypatch):
    project = tmp_path / "monorepo/project"
    inside, beside = write(project / "bin/tool", "inside"), write(project.parent / "shared.py", "beside")
    monkeypatch.setenv("PATH", f"{project}/bin:/usr/bin:/bin")
    monkeypatch.setenv("PYTHONPATH", f"{project}:{project.parent}")
    session = opened(project)
    assert (session.read(inside), session.read(beside)) == ("", "beside")


def test_a_commands_mounts_lie_by_depth_and_win_on_an_equal_target(
    opened, home, tmp_path, write, monkeypatch
):
    tool = write(home / "tools/tool", "host")
    other = write(home / "more/other", "host")
    monkeypatch.setenv("PATH", f"{tool.parent}:{other.parent}:/usr/bin:/bin")
    mounts = [
        Mount(write(tmp_path / "mine/tool", "mine").parent, tool.parent),
        Mount(write(tmp_path / "run-home/kept", "kept").parent, home, writable=True),
        Mount(write(tmp_path / "run-tmp/file").parent, Path("/tmp"), writable=True),
    ]
    session = opened()
    for _ in range(2):
        assert session.run("cat", tool, other, home / "kept", mounts=mounts).stdout == b"minehostkept"


def test_a_link_left_on_the_way_to_a_mount_is_refused(opened, home, tmp_path, write, monkeypatch):
    monkeypatch.setenv("PATH", f"{write(home / 'tools/bin/tool').parent}:/usr/bin:/bin")
    (tmp_path / "run-home").mkdir()
    (tmp_path / "run-home/tools").symlink_to(tmp_path)
    with pytest.raises(FixhuntError, match="tools is a symbolic link"):
        opened().run("true", mounts=[Mount(tmp_path / "run-home", home, writable=True)])


def test_a_failed_start_is_not_the_commands_status(opened, tmp_path):
    with pytest.raises(FixhuntError, match="did not start") as raised:
        opened().run("true", mounts=[Mount(tmp_path / "missing", Path("/run/fixhunt-x"))])
    assert "missing" in raised.value.detail


def test_a_socket_in_a_toolchain_folder_is_covered(opened, tmp_path, write, monkeypatch):
    tools = write(tmp_path / "tools/tool").parent
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")
    monkeypatch.chdir(tools)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("agent")
        assert opened().sh("[ -f tool ] && [ ! -S agent ]", cwd=tools).exit == 0


def test_etc_holds_only_public_files_from_the_allow_list(tmp_path, home, write):
    source = tmp_path / "etc"
    for name in ("shadow", "environment", "pip.conf", "ssh/ssh_host_rsa_key", "ssl/private/site", "app.env"):
        write(source / name, "secret")
    write(source / "timezone", "secret", mode=0o600)
    write(source / "services", "public")
    write(source / "ssl/certs/ca.crt", "public")
    private = write(source / "ssl/certs/site.pem", "secret", mode=0o600)
    etc = build_etc(home, [], source)
    assert etc.files[Path("/etc/services")] == b"public"
    assert b"secret" not in b"".join(etc.files.values())
    assert etc.mounts == [Mount(source / "ssl/certs", Path("/etc/ssl/certs"))]
    assert etc.concealed == [private]


def test_the_user_has_an_account_with_the_same_home(opened, home):
    code = "import os, pwd; print(os.getuid(), pwd.getpwuid(os.getuid()).pw_dir)"
    assert opened().python(code).stdout.decode() == f"{os.getuid()} {home}\n"
