"""The queue, with a job of the tests' own."""

import time
import types
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import create_engine, select, update
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.errors import BusyError, FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.issues import search_issues
from fixhunt.github.rate_limits import sharing
from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.settings import load_settings
from jobs.columns import now
from jobs.queue import interruption, outbox, presence, recovery
from jobs.queue.attempt import MAX_STRIKES, MAX_STRIKES_TO_TELL, Attempt, NotYetError, SupersededError
from jobs.queue.dispatch import submit
from jobs.queue.memo import Memo
from jobs.queue.rate_limits import RedisRateLimits
from jobs.queue.recovery import DIED, recover
from jobs.queue.spec import REGISTERED, JobSpec, Lane
from jobs.queue.table import JobRow
from jobs.repositories import InstallationRow
from tests.jobs.working import work
from tests.standin.faults import PrimaryLimit, SecondaryLimit


class IssueMemo(Memo):
    issue: int = 0


class Errand(JobSpec):
    kind = "errand"
    lane = Lane.RUNS

    name: str = ""

    def perform(self, attempt):
        self.script.ran.append(self.name)
        self.script.action(attempt)

    def give_up(self, attempt, problem):
        self.script.gave_up.append(problem.cause)


@pytest.fixture
def job(monkeypatch):
    module = types.SimpleNamespace(ran=[], gave_up=[], action=lambda attempt: None)
    monkeypatch.setattr(Errand, "script", module, raising=False)
    monkeypatch.setitem(REGISTERED, Errand.kind, Errand)
    monkeypatch.setattr(interruption, "_stop_requested", False)
    return module


def raising(*errors):
    waiting = list(errors)

    def action(_attempt):
        if waiting:
            raise waiting.pop(0)

    return action


def states(service):
    return [task.state for task in outbox.find(service.database)]


def let_time_pass(service):
    with service.database.begin() as connection:
        connection.execute(update(JobRow).values(lease_expires_at=now() - timedelta(seconds=1)))
    recover(service)


def test_accounts_take_turns(service, job):
    for owner in ["busy"] * 4 + ["other"]:
        submit(service, Errand(name=owner, repository=RepositoryRef(1, 1, f"{owner}/project")))
    work(service)
    assert job.ran == ["busy", "other", "busy", "busy", "busy"]


def test_a_key_and_a_next_step_are_taken_once(service, job):
    def action(attempt):
        if job.ran[-1] == "first":
            attempt.then(Errand(name="next"))
            if attempt.job.attempts == 1:
                raise GitHubError("Down.", 502)

    job.action = action
    assert [bool(submit(service, Errand(name="first"), key="k")) for _ in range(2)] == [True, False]
    work(service)
    assert sorted(job.ran) == ["first", "first", "next"]


@pytest.mark.parametrize(
    ("errors", "runs", "gave_up"),
    [
        ([GitHubError("Down.", 502)] * 3, 4, []),
        ([GitHubError("Down.", 502)] * 30, MAX_STRIKES, ["Down."]),
        ([NotYetError(60)] * 30, 31, []),
        ([BusyError("Too busy.")] * 3, 4, []),
        ([KeyboardInterrupt()], 2, []),
        ([FixhuntError("Wrong.")], 1, ["Wrong."]),
        ([KeyError("/private")] * 9, 4, ["fixhunt itself failed, with KeyError."]),
    ],
)
def test_what_is_tried_again(service, job, errors, runs, gave_up):
    job.action = raising(*errors)
    submit(service, Errand())
    work(service)
    assert (len(job.ran), job.gave_up, states(service)) == (runs, gave_up, ["failed" if gave_up else "done"])


def test_a_retry_waits(service, job):
    job.action = raising(GitHubError("Down.", 502))
    submit(service, Errand())
    work(service, skip_pauses=False)
    assert (len(job.ran), states(service)) == (1, ["waiting"])


def test_a_retry_waits_as_long_as_a_rate_limit_asks(service, job):
    job.action = raising(GitHubError("Limited.", 429, retry_after=900))
    submit(service, Errand())
    work(service, skip_pauses=False)
    with service.database.connect() as connection:
        started, due = connection.execute(select(JobRow.started_at, JobRow.due_at)).one()
    assert 900 <= (due - started).total_seconds() < 960


def test_the_queue_is_rebuilt_from_the_database(service, job):
    submit(service, Errand())
    let_time_pass(service)
    assert service.redis.llen("rq:queue:runs") == 1
    service.redis.flushall()
    let_time_pass(service)
    work(service)
    assert (len(job.ran), states(service)) == (1, ["done"])


def test_a_dead_workers_task_is_taken_up_with_its_memo_and_not_forever(service, job):
    task_id = submit(service, Errand())
    first = Attempt.claim(service, task_id, Lane.RUNS)
    first.remember(IssueMemo(issue=7))
    first.folder.mkdir(parents=True)
    recover(service)
    assert (states(service), first.folder.exists()) == (["running"], True)
    for _ in range(3):
        let_time_pass(service)
        assert Attempt.claim(service, task_id, Lane.RUNS).recall(IssueMemo).issue == 7
    with pytest.raises(SupersededError):
        first.remember(IssueMemo(issue=8))
    let_time_pass(service)
    work(service)
    assert (job.ran, job.gave_up, first.folder.exists()) == ([], [DIED.cause], False)


def test_cancelling_stops_a_running_task_and_those_that_wait(service, job, monkeypatch):
    def action(_attempt):
        with service.database.begin() as connection:
            assert outbox.cancel(connection, Problem("Not needed.")) == 3
        with interruption.interruptible():
            time.sleep(60)

    monkeypatch.setattr("jobs.queue.perform.HEARTBEAT_SECONDS", 0.01)
    job.action = action
    for _ in range(3):
        submit(service, Errand())
    work(service)
    assert (len(job.ran), job.gave_up, states(service)) == (1, ["Not needed."] * 3, ["cancelled"] * 3)


def errand(service, owner, installation=1):
    return submit(service, Errand(name=owner, repository=RepositoryRef(installation, 1, f"{owner}/project")))


def test_a_free_worker_goes_to_the_account_that_has_fewest(service, job):
    for task_id in [errand(service, "busy") for _ in range(4)][:3]:
        assert Attempt.claim(service, task_id, Lane.RUNS)  # by workers that stay busy
        recover(service)
    errand(service, "other")
    work(service)
    assert job.ran == ["other", "busy"]


def test_an_account_can_be_kept_from_taking_every_worker(service, job, monkeypatch):
    monkeypatch.setenv("FIXHUNT_RUNS_PER_ACCOUNT", "1")
    service = replace(service, settings=load_settings())
    running = Attempt.claim(service, errand(service, "busy"), Lane.RUNS)
    errand(service, "busy")
    errand(service, "other")
    work(service)
    assert job.ran == ["other"]
    running.finish()
    work(service)
    assert job.ran == ["other", "busy"]


def test_by_default_the_last_worker_is_kept_for_another_account(service, job):
    for name in ("one", "two"):
        presence.announce(service.redis, Lane.RUNS, name)
    Attempt.claim(service, errand(service, "busy"), Lane.RUNS)
    errand(service, "busy")
    work(service)
    assert job.ran == ["busy"]  # it is still the only account
    errand(service, "other")
    errand(service, "busy")
    work(service)
    assert job.ran == ["busy", "other"]


def test_the_last_worker_is_kept_for_an_account_that_has_asked_for_nothing_yet(service, job):
    for name in ("one", "two"):
        presence.announce(service.redis, Lane.RUNS, name)
    with service.database.begin() as connection:
        connection.execute(InstallationRow.__table__.insert().values(id=1, account="Other"))
    Attempt.claim(service, errand(service, "busy"), Lane.RUNS)
    errand(service, "busy")
    work(service)
    assert job.ran == []


def test_a_rate_limit_holds_back_every_task_of_its_installation_and_no_other(github, hosted, service, job):
    ref = RepositoryRef(github.installation_id, hosted.id, hosted.full_name)

    def call_github(_attempt=None):
        with open_repository(service.settings.github, ref) as repository:
            return repository.details

    job.action = lambda attempt: attempt.job.account == "limited" and call_github()
    github.failures = {"GET /api/v3/repos": [SecondaryLimit(600)]}
    for _ in range(3):
        errand(service, "limited", github.installation_id)
    errand(service, "other")
    work(service, skip_pauses=False)
    assert job.ran == ["limited", "other"]
    assert [task.strikes for task in outbox.unfinished(service.database)] == [1, 0, 0]
    calls = len(github.requests)
    with (
        sharing(RedisRateLimits(service.redis)),
        pytest.raises(GitHubError) as held,
    ):  # as in a task that was running
        call_github()
    assert (500 < held.value.retry_after <= 600, len(github.requests)) == (True, calls)
    work(service)
    assert states(service) == ["done"] * 4


def test_the_limit_of_search_holds_up_nothing_else(service, github, hosted):
    ref = RepositoryRef(github.installation_id, hosted.id, hosted.full_name)
    github.failures = {"/search/": [PrimaryLimit(60)]}
    with sharing(RedisRateLimits(service.redis)), open_repository(service.settings.github, ref) as repository:
        with pytest.raises(GitHubError) as limited:
            search_issues(repository, "KeyError")
        assert repository.may_write("maintainer")
    assert limited.value.retry_after > 50


def test_pauses_double_up_to_a_limit(service):
    task_id, pauses = submit(service, Errand()), []
    for _ in range(12):
        Attempt.claim(service, task_id, Lane.RUNS).retry(Problem("Down."))
        with service.database.begin() as connection:
            pauses.append((connection.scalar(select(JobRow.due_at)) - now()).total_seconds())
            connection.execute(update(JobRow).values(state="queued"))
    longest = [min(2**strikes, 900) for strikes in range(12)]
    assert all(most / 2 - 5 < pause <= most for pause, most in zip(pauses, longest, strict=True))


def test_telling_of_a_failure_outlasts_a_longer_outage(service):
    task_id = submit(service, Errand())
    Attempt.claim(service, task_id, Lane.RUNS).fail(Problem("Wrong."))
    for strikes, state in [(MAX_STRIKES, "waiting"), (MAX_STRIKES_TO_TELL, "failed")]:
        with service.database.begin() as connection:
            connection.execute(update(JobRow).values(state="queued", strikes=strikes))
        Attempt.claim(service, task_id, Lane.ANSWERS).retry(Problem("Down."))
        assert states(service) == [state]


def test_a_job_is_stopped_at_its_own_time_limit(service, job, monkeypatch):
    monkeypatch.setattr(Errand, "seconds", 2)
    job.action = lambda attempt: time.sleep(600)
    submit(service, Errand())
    work(service)
    assert ("stopped at its limit" in job.gave_up[0], states(service)) == (True, ["failed"])


def test_by_default_a_dead_workers_task_is_queued_again_within_90_seconds(service, monkeypatch):
    Attempt.claim(service, submit(service, Errand()), Lane.RUNS)
    monkeypatch.setattr(recovery, "now", lambda: now() + timedelta(seconds=60))
    recover(service)
    assert states(service) == ["queued"]


def test_a_task_on_its_way_to_a_worker_is_not_queued_twice(service):
    submit(service, Errand())
    let_time_pass(service)
    service.redis.lpop("rq:queue:runs")
    recover(service)
    assert service.redis.llen("rq:queue:runs") == 0


def test_after_a_database_outage_live_workers_keep_their_tasks(service, monkeypatch, tmp_path):
    monkeypatch.setattr(recovery, "_lenient_until", 0.0)
    attempt = Attempt.claim(service, submit(service, Errand()), Lane.RUNS)
    with pytest.raises(OperationalError):
        recover(replace(service, database=create_engine(f"sqlite:///{tmp_path}/unmounted/db")))
    let_time_pass(service)
    assert attempt.renew()
    recovery._lenient_until -= service.settings.lease_seconds
    let_time_pass(service)
    assert not attempt.renew()
