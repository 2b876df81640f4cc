"""The Procfile under honcho, on real PostgreSQL and Redis: two machines that share no folder."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
from sqlalchemy import create_engine, select

from fixhunt.store.scans import ScanRow, load_scan
from ghapp.processes.private_redis import private_redis
from jobs.queue.log import JobLogRow
from tests.servers.postgres import postgres
from tests.standin.repository import example_files
from tests.standin.service import RunningApp, wait_for

CHECKOUT = Path(__file__).parents[2]


class Machine(RunningApp):
    def start(self, *entries):
        """On loopback, and without the script that would install what it finds missing."""
        procfile = (CHECKOUT / "Procfile").read_text().replace("0.0.0.0", "127.0.0.1")
        (self._folder / "Procfile").write_text(procfile.replace("script/fixhunt", "fixhunt"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60)
        with self._log.open("wb") as log:
            command = [sys.executable, "-m", "honcho", "start", "--port", str(port), *entries]
            self.process = subprocess.Popen(
                command, cwd=self._folder, env=self.environment, stdout=log, stderr=log
            )
        return self

    @property
    def lines(self):
        """Of fixhunt's own processes."""
        return [json.loads(line) for line in re.findall(r"(?m)^\S+ \w+\.\d+ *\| (.*)\n", self.log)]


def test_one_machine_scans_and_another_offers_the_patch(github, tmp_path):
    repository = github.create_repository(example_files())
    pull = repository.open_pull_request({})
    scan, apply = (
        github.delivery(github.comment_payload(repository, pull.number, f"/fixhunt {command}"))
        for command in ["scan --all --rules F401", "apply"]
    )
    with ExitStack() as stack:
        database_url = stack.enter_context(postgres()) + "&password=a-password-of-the-database"
        shared = github.environment | {"DATABASE_URL": database_url}
        shared["REDIS_URL"] = stack.enter_context(private_redis())[0]
        first = Machine(tmp_path / "first", shared).start()
        stack.push(first)
        second = Machine(tmp_path / "second", shared).start("web")
        stack.push(second)
        for machine in first, second:
            machine.wait_for(lambda machine=machine: "Listening on" in machine.log)

        assert [machine.deliver(scan).json()["queued"] for machine in (second, first)] == [True, False]
        run = first.completed_check_run(repository)
        assert run.conclusion == "failure", run.output
        first.wait_for(lambda: "up to date" in first.log and "nothing to do" in first.log)
        first.wait_for(
            lambda: not any(lane["running"] for lane in first.http.get("/healthz").json()["lanes"].values())
        )
        assert [machine.http.get("/healthz").json()["workers"] for machine in (first, second)] == [True] * 2
        spend = [
            re.findall(r"(?m)^fixhunt_spend.*", each.http.get("/metrics").text) for each in (first, second)
        ]
        assert spend[0] == spend[1]
        assert "fixhunt_spend_last_day_sandbox_runs 0.0" not in spend[0]

        first.__exit__()
        shutil.rmtree(first.home)
        assert second.http.get("/healthz").json()["workers"] is False
        second.deliver(apply)
        third = Machine(tmp_path / "third", shared).start("worker")
        stack.push(third)
        third.wait_for(lambda: len(repository.pulls) == 2)
        [offer] = [each for each in repository.pulls.values() if each is not pull]
        assert b"import math" not in repository.read(offer.branch, "shop/cart.py")

        database = create_engine(database_url)
        stack.callback(database.dispose)
        with database.connect() as connection:
            [finding] = load_scan(database, connection.scalar(select(ScanRow.id))).findings
            stored = connection.scalars(select(JobLogRow.text)).all()
        assert finding.rule == "F401"
        assert "Starting scan, attempt 1" in stored

    [started] = [line for line in first.lines if line["event"] == "Starting scan, attempt 1"]
    assert started["delivery_id"] == scan[1]["X-GitHub-Delivery"]
    assert any(line.get("job_id") and line["delivery_id"] == started["delivery_id"] for line in second.lines)
    log = first.log + second.log + third.log
    assert not any(secret in log for secret in [*github.tokens, github.webhook_secret, "a-password-of"])
    assert "Traceback" not in log
    assert list(tmp_path.rglob("*.db")) == []


def test_a_release_that_is_started_alone_ends(tmp_path):
    machine = Machine(tmp_path, {}).start("release")
    with ExitStack() as stack:
        stack.push(machine)
        wait_for(lambda: machine.process.poll() is not None)
    assert machine.process.returncode == 0
    assert "up to date" in machine.lines[0]["event"]
