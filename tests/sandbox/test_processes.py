"""Exit statuses, limits and the end of the process tree, with bubblewrap and without."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from signal import SIGINT, SIGKILL

import pytest

from fixhunt.sandbox import caps
from fixhunt.sandbox.command import Mount, SandboxClosedError
from fixhunt.sandbox.limits import GB, MB, Limits
from tests.sandbox.trees import Tree

both = pytest.mark.parametrize("unconfined", [False, True], ids=["bubblewrap", "unconfined"])


@both
def test_status_and_streams(opened, unconfined):
    session = opened(unconfined=unconfined)
    assert session.sandbox.confined is not unconfined
    done = session.sh("cat; pwd; echo err >&2; exit 3", cwd=Path("/usr"))
    assert (done.exit, done.stdout, done.stderr, done.timed_out) == (3, b"/usr\n", b"err\n", False)
    killed = session.sh("kill -TERM $$")
    assert (killed.exit, killed.stderr) == (143, b"")
    missing = session.run("no-such-program")
    assert missing.exit == 127
    assert b"no-such-program" in missing.stderr
    assert session.sh("yes | head -n 1").stderr == b""  # SIGPIPE is not ignored


def test_the_fallback_has_the_same_allow_list(opened, monkeypatch):
    monkeypatch.setenv("TOKEN", "planted")
    monkeypatch.setenv("WANTED", "wanted")
    monkeypatch.setenv("https_proxy", "http://user:planted@127.0.0.1:1")
    shown = opened(unconfined=True, pass_env=["WANTED"]).run("env").stdout
    assert b"WANTED=wanted" in shown
    assert b"https_proxy=http://127.0.0.1:1" in shown
    assert b"planted" not in shown


@both
def test_nothing_outlives_the_time_limit(opened, unconfined):
    tree = Tree()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(opened(unconfined=unconfined).sh, f"echo begun; {tree.script}", timeout=2)
        assert tree.reaches(2)
    done = run.result()
    assert (done.exit, done.timed_out, done.stdout, tree.alive()) == (None, True, b"begun\n", 0)


@both
def test_a_background_child_neither_blocks_nor_survives(opened, unconfined):
    tree = Tree()
    done = opened(unconfined=unconfined).sh(f"{tree.background} sleep 0.1; echo done")
    assert (done.exit, done.stdout, tree.alive()) == (0, b"done\n", 0)


@both
def test_close_stops_running_and_later_commands(opened, unconfined):
    session, tree = opened(unconfined=unconfined), Tree()
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(session.sh, tree.script) for _ in range(2)]
        assert tree.reaches(4)
        session.sandbox.close()
        assert tree.alive() == 0
    assert [type(run.exception()) for run in runs] == [SandboxClosedError] * 2
    with pytest.raises(SandboxClosedError):
        session.run("true")


@pytest.mark.parametrize("how", ["forced='bubblewrap'", "forced='landlock'", "unconfined=True"])
@pytest.mark.parametrize("signal", [SIGINT, SIGKILL], ids=["Ctrl-C", "killed"])
def test_nothing_outlives_fixhunt(how, signal, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    tree = Tree()
    code = f"""
import signal
from pathlib import Path
from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.command import Command
signal.signal(signal.SIGINT, signal.default_int_handler)
open_sandbox(project=None, {how}).run(Command(["sh", "-c", {tree.script!r}], Path("/"), 60))
"""
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL, process_group=0) as parent:
        assert tree.reaches(2)
        os.killpg(parent.pid, signal)
    assert tree.reaches(0)


@both
def test_output_is_capped(opened, unconfined):
    session = opened(unconfined=unconfined)
    flood = session.sh("yes >&2", output_limit=MB)
    assert (flood.exit, flood.timed_out, len(flood.stderr)) == (None, False, MB)
    assert flood.limit_hit == "wrote more than 1 MB of output"
    exact = session.run("head", "-c", MB, "/dev/zero", output_limit=MB)
    assert (exact.exit, len(exact.stdout), exact.limit_hit) == (0, MB, None)


@pytest.fixture
def limited(opened, monkeypatch):
    def limited(**limits):
        monkeypatch.setattr(Limits, "for_host", lambda: Limits(**{"memory": GB, **limits}))
        return opened()

    return limited


@pytest.mark.parametrize(
    "hog",
    [
        "kept = b'x' * 2**26",
        "import mmap; kept = mmap.mmap(-1, 2**26); [kept.write(b'x' * 2**16) for _ in range(2**10)]",
        "file = open('/dev/shm/hog', 'wb'); [file.write(b'x' * 2**16) for _ in range(2**10)]",
    ],
    ids=["heap", "shared mapping", "file in memory"],
)
def test_memory_is_capped(limited, hog):
    done = limited(memory=48 * MB).python(f"{hog}; import time; time.sleep(60)")
    assert (done.exit, done.limit_hit) == (None, "used more than 48 MB of memory")


def test_pages_that_forks_share_count_once(limited):
    code = "import os, time; kept = b'x' * 2**25; os.fork(); os.fork(); os.fork(); time.sleep(0.4)"
    assert limited(memory=128 * MB).python(code).exit == 0


def test_processes_are_capped(limited):
    done = limited(processes=50).sh("for i in $(seq 60); do sleep 60 & done; wait")
    assert (done.exit, done.limit_hit) == (None, "started more than 50 processes")


def test_disk_is_capped(limited, tmp_path):
    script = "for i in $(seq 100); do head -c 4000000 /dev/zero > $i; sleep 0.05; done"
    done = limited(disk=8 * MB).sh(script, cwd=Path("/copy"), mounts=[Mount(tmp_path, Path("/copy"), True)])
    for file in tmp_path.glob("[0-9]*"):
        file.unlink()
    assert (done.exit, done.limit_hit) == (None, "wrote more than 8 MB to disk")


def test_caps_state_the_limits_in_force(limited):
    limited(memory=3 * GB)
    enforcement = {cap.name: cap.enforcement for cap in caps()}
    assert enforcement.keys() == {"time", "output", "memory", "processes", "disk"}
    assert enforcement["memory"].startswith("3 GB a run")


@pytest.mark.parametrize("service", [False, True])
def test_only_the_services_runs_give_way_to_other_work(opened, service):
    own = os.getpriority(os.PRIO_PROCESS, 0)
    assert int(opened(service=service).run("nice").stdout) == (max(own, 10) if service else own)
