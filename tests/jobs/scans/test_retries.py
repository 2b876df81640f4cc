"""A task that is cut off doubles nothing."""

from dataclasses import replace

import pytest

from fixhunt.domain.result import Problem
from fixhunt.github.api import Api
from jobs.queue.recovery import suspend_all
from jobs.queue.spec import Lane
from jobs.scans import records
from tests.jobs.scans.desk import adding
from tests.report.samples import FINDING
from tests.standin.faults import After


def test_a_cut_after_every_write_doubles_nothing(desk, monkeypatch):
    done = set()

    def cut_once(what):
        if what not in done:
            done.add(what)
            raise KeyboardInterrupt

    def exchange(api, method, path, body, headers, real=Api._exchange):
        answer = real(api, method, path, body, headers)
        if method != "GET" and path.startswith("/repos"):
            cut_once(f"{method} {path} {body}")
        return answer

    def save_scan(*arguments, real=records.save_scan, **named):
        scan_id = real(*arguments, **named)
        cut_once("the scan")
        return scan_id

    monkeypatch.setattr(Api, "_exchange", exchange)
    monkeypatch.setattr(records, "save_scan", save_scan)
    sites = tuple(replace(FINDING.sites[0], line=line, end_line=line) for line in range(1, 61))
    desk.result = replace(adding(), findings=(replace(FINDING, sites=sites),))
    desk.comment(issue := desk.hosted.open_issue("Scan"))
    desk.comment(issue, "/fixhunt apply")
    [run], [(_, scanned), (_, applied)] = desk.hosted.check_runs, desk.hosted.comments
    assert (run.conclusion, len(run.annotations), desk.stored_scans) == ("failure", 60, 1)
    assert (len(desk.hosted.issues), len(desk.offers)) == (2, 1)
    assert ("1 finding" in scanned, "/pull/3" in applied, len(done) >= 10) == (True, True, True)


def test_the_check_run_is_completed_when_its_announcer_gives_up(desk, monkeypatch):
    def give_up(attempt, _problem, **_):
        attempt.fail(Problem("GitHub is down."))

    monkeypatch.setattr("jobs.queue.attempt.Attempt.retry", give_up)
    desk.github.failures = {"POST /api/v3/repos/example/project-1/check-runs": [After(502)]}
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", ())
    assert "GitHub is down." in desk.comment(desk.pull(), lanes=[Lane.ANSWERS])
    assert desk.conclusions == [None]
    desk.work()
    [(_, told)] = desk.hosted.comments
    assert (desk.conclusions, "No difference" in told) == (["success"], True)


@pytest.mark.parametrize(
    ("final", "conclusions"), [(False, ["success"]), (True, ["action_required", "success"])]
)
def test_a_stop_leaves_no_run_open_and_none_is_reopened(desk, final, conclusions):
    desk.comment(desk.pull(), lanes=[Lane.ANSWERS])
    suspend_all(desk.service)
    [run] = desk.hosted.check_runs
    assert (run.conclusion, "was stopped" in run.output["summary"]) == ("action_required", True)
    if final:  # some report that GitHub keeps a run's first conclusion
        run.update = lambda _body: None
    desk.work()
    assert desk.conclusions == conclusions
    assert f"/runs/{desk.hosted.check_runs[-1].id}" in desk.hosted.comments[0][1]


def test_a_refusal_for_one_check_run_leaves_no_other_open_at_a_stop(desk):
    pull = desk.pull()
    for _ in range(2):
        desk.comment(pull, lanes=[Lane.ANSWERS])
    desk.github.failures["PATCH"] = [403]
    suspend_all(desk.service)
    assert desk.conclusions == [None, "action_required"]
