"""The jobs when things go wrong, run by an RQ worker in this process."""

import signal
import uuid
from dataclasses import replace

import pytest
from rq import SimpleWorker
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException

from fixhunt.domain.result import Problem, ScanResult
from ghapp.events import request_in
from jobs import answer, interruption, queues, tasks
from jobs.conclude import conclude
from jobs.recovery import recover
from jobs.tasks import Delivery, State
from tests.report.samples import GUILTY


class QuietWorker(SimpleWorker):
    """Leaves the test process's signals alone, and takes no commands."""

    def _install_signal_handlers(self):
        pass

    def subscribe(self):
        pass


@pytest.fixture
def comment(github, hosted, service):
    hosted.open_pull_request({"a.py": ""})

    def comment(text="/fixhunt scan", number=1, login="maintainer"):
        request = request_in("issue_comment", github.comment_payload(hosted, number, text, login))
        task = tasks.record(service.database, Delivery(str(uuid.uuid4()), "issue_comment", b""), request)
        queues.enqueue(service.redis, task)
        return task

    return comment


def work(service, steps=queues.STEPS):
    QuietWorker([step.queue for step in steps], connection=service.redis, serializer=JSONSerializer).work(
        burst=True
    )


def lose_queue_and_recover(service):
    service.redis.flushall()
    recover(service)
    work(service)


@pytest.mark.parametrize(
    ("text", "number", "words"),
    [("/fixhunt scan --unsave", 1, "Did you mean"), ("/fixhunt scan", 7, "needs a pull request")],
)
def test_a_mistake_gets_usage_and_no_check_run(hosted, service, comment, text, number, words):
    comment(text, number)
    work(service)
    [(where, reply)] = hosted.comments
    assert where == number
    assert words in reply
    assert "`--rules A,B`" in reply
    assert hosted.check_runs == tasks.unfinished(service.database) == []


def test_a_stranger_gets_no_answer(hosted, service, comment):
    comment("/fixhunt help", login="stranger")
    work(service)
    assert hosted.comments == tasks.unfinished(service.database) == []


def test_a_missing_permission_is_told_in_a_comment(github, hosted, service, comment):
    github.failures = {"check-runs": [403]}
    comment()
    work(service)
    assert "could not start" in hosted.comments[0][1]
    assert tasks.unfinished(service.database) == []


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (RuntimeError("/private/path"), "fixhunt itself failed, with RuntimeError"),
        (JobTimeoutException(), "limit of 120 minutes"),
        (KeyboardInterrupt(), "was stopped"),
    ],
)
def test_whatever_the_scan_raises_completes_the_check_run(
    hosted, service, comment, monkeypatch, error, words
):
    def fail(*_):
        raise error

    monkeypatch.setattr("jobs.scan.scan", fail)
    task = comment()
    work(service)
    [run] = hosted.check_runs
    assert run.conclusion == "action_required"
    assert words in run.output["summary"]
    assert "/private/path" not in run.output["summary"]
    assert not service.checkout_folder(task).exists()


def test_without_a_sandbox_nothing_is_fetched(github, hosted, service, comment, monkeypatch):
    monkeypatch.setattr("jobs.scan.sandbox_problem", lambda: Problem("No sandbox.", "Install bubblewrap."))
    comment()
    work(service)
    assert "Install bubblewrap." in hosted.check_runs[0].output["summary"]
    assert not any(".git/" in request for request in github.requests)


@pytest.fixture
def on_scan(monkeypatch):
    """Runs the actions in place of the engine, whose result is then "no fixes"."""
    actions = []
    monkeypatch.setattr("jobs.scan.scan", lambda *_: [action() for action in actions] and ScanResult())
    actions.append(lambda: None)
    return actions


def test_a_check_run_links_upstream_reports(github, hosted, service, comment, monkeypatch):
    github.tracker.add(url := "https://github.com/astral-sh/ruff/issues/1", "RUF005 changes the type")
    monkeypatch.setattr("jobs.scan.scan", lambda *_: replace(GUILTY, tracker="astral-sh/ruff"))
    comment()
    work(service)
    [run] = hosted.check_runs
    assert (run.conclusion, url in run.output["summary"]) == ("failure", True)
    assert github.tracker.credentials == [None]


def test_running_out_of_time_for_evidence_keeps_the_verdict(hosted, service, comment, monkeypatch):
    def time_out(*_):
        raise JobTimeoutException

    monkeypatch.setattr("jobs.scan.scan", lambda *_: replace(GUILTY, tracker="astral-sh/ruff"))
    monkeypatch.setattr("fixhunt.github.search.IssueSearch.find", time_out)
    comment()
    work(service)
    [run] = hosted.check_runs
    assert (run.conclusion, "stopped before" in run.output["summary"]) == ("failure", True)


def test_a_comment_is_answered_once_github_is_back(github, hosted, service, comment, on_scan):
    github.failures = {"permission": [502] * 3}
    comment()
    work(service)
    assert hosted.check_runs == []
    lose_queue_and_recover(service)
    assert [run.conclusion for run in hosted.check_runs] == ["neutral"]


def test_answering_is_not_tried_forever(github, service, comment):
    tasks.save(service.database, replace(comment(), attempts=answer.MAX_ATTEMPTS))
    work(service)
    assert github.requests == tasks.unfinished(service.database) == []


def test_a_result_is_published_once_github_is_back(github, hosted, service, comment, on_scan):
    on_scan.append(lambda: github.failures.update({"PATCH": [502] * 3}))
    comment()
    work(service)
    assert hosted.check_runs[0].statuses[-1] == "in_progress"
    lose_queue_and_recover(service)
    assert [run.conclusion for run in hosted.check_runs] == ["neutral"]


def test_a_refused_report_still_ends_the_check_run(github, hosted, service, comment, on_scan):
    on_scan.append(lambda: github.failures.update({"PATCH": [422]}))
    comment()
    work(service)
    assert hosted.check_runs[0].conclusion == "action_required"
    assert "GitHub refused" in hosted.check_runs[0].output["summary"]


def test_a_stop_waits_for_the_report_but_not_for_the_next_scan(
    hosted, service, comment, on_scan, monkeypatch
):
    def stop_while_concluding(*arguments):
        interruption.request_stop(signal.SIGTERM, None)
        conclude(*arguments)

    monkeypatch.setattr(interruption, "_stop_requested", False)
    monkeypatch.setattr("jobs.scan.conclude", stop_while_concluding)
    comment()
    comment()
    work(service)
    assert [run.conclusion for run in hosted.check_runs] == ["neutral", "action_required"]


def test_recovery_leaves_a_live_job_alone(hosted, service, comment, on_scan):
    seen = []
    on_scan += [lambda: recover(service), lambda: seen.append(hosted.check_runs[0].conclusion)]
    comment()
    work(service)
    assert seen == [None]


def test_a_scan_that_lost_its_worker_is_concluded(hosted, service, comment):
    task = comment()
    work(service, [queues.ANSWER])
    tasks.save(service.database, replace(tasks.load(service.database, task.id), state=State.RUNNING))
    lose_queue_and_recover(service)
    assert "worker died" in hosted.check_runs[0].output["summary"]
    assert tasks.unfinished(service.database) == []
