"""The scan's jobs when things go wrong."""

import uuid
from dataclasses import replace

import pytest
from rq.timeouts import JobTimeoutException

from fixhunt.domain.result import Problem, ScanResult
from ghapp.webhook.events import specs_in
from jobs.deliveries import Delivery
from jobs.queue import outbox
from tests.jobs.working import receive, work
from tests.report.samples import GUILTY


@pytest.fixture
def comment(github, hosted, service):
    hosted.open_pull_request({"a.py": ""})

    def comment():
        [request] = specs_in("issue_comment", github.comment_payload(hosted, 1, "/fixhunt scan"))
        receive(service, Delivery(str(uuid.uuid4()), "issue_comment", b""), [request])

    return comment


def test_a_missing_permission_is_told_in_a_comment(github, hosted, service, comment):
    github.failures = {"check-runs": [403] * 3}
    comment()
    work(service)
    assert "could not start" in hosted.comments[0][1]
    assert outbox.unfinished(service.database) == []


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (RuntimeError("/private/path"), "fixhunt itself failed, with RuntimeError"),
        (JobTimeoutException(), "limit of 120 minutes"),
    ],
)
def test_whatever_the_scan_raises_completes_the_check_run(
    hosted, service, comment, monkeypatch, error, words
):
    def fail(*_):
        raise error

    monkeypatch.setattr("jobs.scans.running.scan", fail)
    comment()
    work(service)
    [run] = hosted.check_runs
    assert run.conclusion == "action_required"
    assert words in run.output["summary"]
    assert "/private/path" not in run.output["summary"]
    assert list(service.checkouts.iterdir()) == []


def test_without_a_sandbox_nothing_is_fetched(github, hosted, service, comment, monkeypatch):
    monkeypatch.setattr(
        "jobs.scans.running.sandbox_problem", lambda _: Problem("No sandbox.", "Install bubblewrap.")
    )
    comment()
    work(service)
    assert "Install bubblewrap." in hosted.check_runs[0].output["summary"]
    assert not any(".git/" in request for request in github.requests)


@pytest.fixture
def on_scan(monkeypatch):
    """Runs the actions in place of the engine, whose result is then "no fixes"."""
    actions = []
    monkeypatch.setattr(
        "jobs.scans.running.scan", lambda *_: [action() for action in actions] and ScanResult()
    )
    actions.append(lambda: None)
    return actions


def test_a_check_run_links_upstream_reports(github, hosted, service, comment, monkeypatch):
    github.tracker.add(url := "https://github.com/astral-sh/ruff/issues/1", "RUF005 changes the type")
    monkeypatch.setattr("jobs.scans.running.scan", lambda *_: replace(GUILTY, tracker="astral-sh/ruff"))
    comment()
    work(service)
    [run] = hosted.check_runs
    assert (run.conclusion, url in run.output["summary"]) == ("failure", True)
    assert github.tracker.credentials == [None]


def test_running_out_of_time_for_evidence_keeps_the_verdict(hosted, service, comment, monkeypatch):
    def time_out(*_):
        raise JobTimeoutException

    monkeypatch.setattr("jobs.scans.running.scan", lambda *_: replace(GUILTY, tracker="astral-sh/ruff"))
    monkeypatch.setattr("fixhunt.github.search.IssueSearch.find", time_out)
    comment()
    work(service)
    [run] = hosted.check_runs
    assert (run.conclusion, "stopped before" in run.output["summary"]) == ("failure", True)


def test_a_comment_is_answered_once_github_is_back(github, hosted, service, comment, on_scan):
    github.failures = {"permission": [502] * 3}
    comment()
    work(service, skip_pauses=False)
    assert hosted.check_runs == []
    work(service)
    assert [run.conclusion for run in hosted.check_runs] == ["neutral"]


def test_a_result_is_published_once_github_is_back(github, hosted, service, comment, on_scan):
    on_scan.append(
        lambda: github.failures.update({"PATCH /api/v3/repos/example/project-1/check-runs": [502] * 3})
    )
    comment()
    work(service, skip_pauses=False)
    assert hosted.check_runs[0].statuses[-1] == "in_progress"
    work(service)
    assert [run.conclusion for run in hosted.check_runs] == ["neutral"]


def test_a_refused_report_still_ends_the_check_run(github, hosted, service, comment, on_scan):
    on_scan.append(
        lambda: github.failures.update({"PATCH /api/v3/repos/example/project-1/check-runs": [422]})
    )
    comment()
    work(service)
    assert hosted.check_runs[0].conclusion == "action_required"
    assert "GitHub refused" in hosted.check_runs[0].output["summary"]
