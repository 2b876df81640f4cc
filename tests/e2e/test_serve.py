"""Starting, stopping and killing the real `fixhunt serve`."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.conftest import CHECKOUT
from tests.docs.test_readme import the
from tests.standin.repository import example_files
from tests.standin.service import FIXHUNT, RunningApp, wait_for

SLEEP = "sleep\x00600\x00"
ENDLESS = {**example_files(), ".github/fixhunt.yml": "run: sleep 600\nnetwork: false\n"}


def read_proc(pid, name):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text()
    return ""


def family(pid):
    """Each descendant of a process, with its parent."""
    stats = {int(entry): read_proc(entry, "stat") for entry in os.listdir("/proc") if entry.isdigit()}
    parents = {child: int(stat.rpartition(")")[2].split()[1]) for child, stat in stats.items() if stat}
    found = {}
    while more := {child: up for child, up in parents.items() if child not in found and up in {pid, *found}}:
        found |= more
    return found


def alive(pids):
    return [pid for pid in pids if read_proc(pid, "cmdline")]


def sleepers(app):
    return [pid for pid in family(app.process.pid) if read_proc(pid, "cmdline") == SLEEP]


def endless_scan(app):
    """The line of processes from `serve` down to the test command, once that runs."""
    line = app.wait_for(lambda: sleepers(app))[:1]
    parents = family(app.process.pid)
    while line[0] in parents:
        line.insert(0, parents[line[0]])
    return line


@contextlib.contextmanager
def serving(github, folder):
    """With a temporary folder of its own, whose path is short enough for a socket."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        RunningApp(folder, {**github.environment, "TMPDIR": scratch}) as app,
    ):
        yield app


def refusal(*arguments, **variables):
    ended = subprocess.run(
        [FIXHUNT, *arguments], env=os.environ | variables, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 2
    assert "Traceback" not in ended.stderr
    return " ".join(ended.stderr.split())


def test_without_credentials_it_says_what_to_do_and_stops_on_ctrl_c(github, tmp_path):
    script, *arguments = the("script/fixhunt serve")  # as the README has it
    with RunningApp(tmp_path, {}, [CHECKOUT / script, *arguments]) as app:
        app.wait_for(lambda: "Next: register a GitHub App" in app.log)
        assert "GITHUB_APP_ID" in app.http.get("/").text
        [link] = re.findall(r"http://\S+/login\?token=\w+", app.log)
        opened = app.http.get(link, follow_redirects=True)
        assert (opened.url.host, opened.status_code, opened.url.path) == ("127.0.0.1", 200, "/")
        for _ in range(2):
            app.http.cookies.clear()
            assert "Sign out" in app.http.get(f"{link}&next=/models", follow_redirects=True).text
        assert app.log.count(link.partition("=")[2]) == 1
        assert app.deliver(github.delivery({}, "ping")).status_code == 401
        too_large = [b" " * 2**20] * 26
        for body in [b"".join(too_large), iter(too_large)]:  # with a length, and chunked
            assert app.http.post("/webhook", content=body).status_code == 413
        assert "Another `fixhunt serve`" in refusal("serve", "--port", "0", FIXHUNT_HOME=str(app.home))
        processes = family(app.process.pid)
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(30) == 0
    assert len(processes) >= 4
    assert alive(processes) == []
    assert "Traceback" not in app.log


def test_a_scan_goes_on_after_serve_or_its_job_is_killed_and_a_stop_leaves_no_check_run_open(
    github, tmp_path
):
    repository = github.create_repository(ENDLESS)
    pull = repository.open_pull_request({})

    def ask(app, comment):
        app.deliver(github.delivery(github.comment_payload(repository, pull.number, comment)))

    with serving(github, tmp_path) as killed:
        ask(killed, "/fixhunt scan --all")
        endless_scan(killed)
        processes = family(killed.process.pid)
        killed.process.kill()
        wait_for(lambda: not alive(processes))  # its scan ends too

    with serving(github, tmp_path) as app:
        _serve, _worker, horse, *below = endless_scan(app)  # it goes on at the next start
        assert len(repository.check_runs) == 1
        os.kill(horse, signal.SIGKILL)
        wait_for(lambda: not alive(below))
        endless_scan(app)  # and when only its job was killed

        ask(app, "/fixhunt scan")
        app.wait_for(lambda: len(repository.check_runs) == 2)
        assert [run.statuses[-1] for run in repository.check_runs] == ["in_progress", "queued"]
        processes = family(app.process.pid)
        app.process.terminate()
        assert app.process.wait(30) == 0
        assert os.listdir(app.environment["TMPDIR"]) == []
    assert alive(processes) == []
    assert [run.conclusion for run in repository.check_runs] == ["action_required"] * 2
    assert all("was stopped" in run.output["summary"] for run in repository.check_runs)
    assert list((app.home / "checkouts").iterdir()) == []


def test_a_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} of 127.0.0.1: Address already in use" in refusal("serve", "--port", str(port))


def test_a_missing_redis_server(tmp_path):
    assert "apt-get install redis-server" in refusal("serve", "--port", "0", PATH=str(tmp_path))


@pytest.mark.parametrize(
    ("url", "words"), [("", "REDIS_URL is not set"), ("unix://{}/none", "Cannot reach Redis")]
)
def test_a_worker_without_redis(tmp_path, url, words):
    assert words in refusal("worker", REDIS_URL=url.format(tmp_path))
