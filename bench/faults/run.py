"""Sends the commands, deals the blows, and waits for the App to finish."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
from pydantic import SecretStr
from sqlalchemy import Engine

from bench.faults.cluster import Cluster
from bench.faults.commands import ACCOUNTS, PROJECT, Command
from bench.faults.plan import Blow, Plan
from bench.faults.weather import Weather
from fixhunt.settings import Settings
from jobs.missed.catch_up import CatchUpSpec
from jobs.queue import outbox
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.service import open_service_database
from tests.servers.postgres import postgres
from tests.standin.github import GitHub

GITHUB_WAITS_SECONDS = 10
_COMMANDED = JobView.kind != CatchUpSpec.kind


@dataclass(frozen=True, slots=True)
class Outcome:
    commands: list[Command]
    faults: list[str]
    blows: Counter[Blow]
    calls: Counter[str]  # by how they failed
    retried: int  # tasks
    seconds: float


def run(plan: Plan, folder: Path) -> Outcome:
    with ExitStack() as stack:
        github = stack.enter_context(GitHub(folder / "github"))
        names = [f"account-{number}/project" for number in range(min(ACCOUNTS, plan.commands))]
        repositories = [github.create_repository(PROJECT, name) for name in names]
        commands = [Command.prepare(repositories[n % ACCOUNTS], n) for n in range(plan.commands)]
        url = stack.enter_context(postgres()) if plan.postgres else f"sqlite:///{folder}/fixhunt.db"
        database = open_service_database(Settings(database_url=SecretStr(url)))
        stack.callback(database.dispose)
        cluster = stack.enter_context(Cluster(plan, folder, {**github.environment, "DATABASE_URL": url}))
        http = httpx.Client(base_url=cluster.url, trust_env=False, timeout=GITHUB_WAITS_SECONDS)
        github.hook.post = partial(_post, stack.enter_context(http))
        github.failures[""] = weather = Weather(plan)

        deadline = time.monotonic() + 60
        while not (github.requests and github.hook.post(b"", {})) and time.monotonic() < deadline:
            cluster.keep_up()  # until a worker has called GitHub, and the web server answers
            time.sleep(0.1)
        started = time.monotonic()
        blows = _storm(plan, cluster, github, commands, database)
        deadline = time.monotonic() + plan.patience
        while not _is_over(commands, database) and time.monotonic() < deadline:
            cluster.keep_up()
            time.sleep(0.1)
        faults = [fault for command in commands for fault in command.faults(github.bot)]
        faults += [
            f"a {task.kind} task is {task.state}"
            for task in outbox.find(database, _COMMANDED, JobView.state != "done")
        ]
        retried = len(outbox.find(database, _COMMANDED, JobView.attempts > 1))
        return Outcome(
            commands, faults + github.violations, blows, weather.counts, retried, time.monotonic() - started
        )


def _storm(
    plan: Plan, cluster: Cluster, github: GitHub, commands: list[Command], database: Engine
) -> Counter[Blow]:
    def send(command: Command) -> None:
        payload = github.comment_payload(command.repository, command.pull.number, "/fixhunt scan")
        command.acknowledged = github.hook.send(github.delivery(payload)).status_code == 202

    unsent, blows, dealt = list(enumerate(commands)), plan.blows(), Counter[Blow]()
    chance, started = random.Random(plan.seed), time.monotonic()
    with ThreadPoolExecutor(8) as senders:
        sent = []
        while unsent or (blows and not _is_over(commands, database)):
            cluster.keep_up()
            elapsed = time.monotonic() - started
            if unsent and elapsed >= unsent[0][0] * plan.pace:
                sent.append(senders.submit(send, unsent.pop(0)[1]))
            # A blow whose victim is down waits for it.
            for moment, blow, downtime in list(blows):
                if moment <= elapsed and _deal(cluster, blow, downtime, chance):
                    blows.remove((moment, blow, downtime))
                    dealt[blow] += 1
            if elapsed > plan.commands * plan.pace + plan.patience:
                break
            time.sleep(0.02)
    for sending in sent:
        sending.result()
    return dealt


def _deal(cluster: Cluster, blow: Blow, downtime: float, chance: random.Random) -> bool:
    machine = chance.choice(cluster.machines)
    if blow == Blow.JOB:
        return machine.kill_a_job()
    victim = {Blow.WEB: cluster.web, Blow.WORKER: machine}.get(blow, cluster.redis)
    if not victim.is_up:
        return False
    victim.kill(downtime)
    if blow == Blow.REDIS_DATA:
        cluster.lose_queue()
    return True


def _is_over(commands: list[Command], database: Engine) -> bool:
    complete = all(command.is_complete for command in commands)
    return complete and not outbox.find(database, _COMMANDED, IS_UNFINISHED)


def _post(http: httpx.Client, body: bytes, headers: dict[str, str]) -> int:
    try:
        return http.post("/webhook", content=body, headers=headers).status_code
    except httpx.TransportError:
        return 0
