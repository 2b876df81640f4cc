"""Jobs that are started, cancelled and retried on the dashboard, with their tasks run in this process."""

import re

from sqlalchemy import insert, select

from fixhunt.domain.finding import Purpose
from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.github.installations import Listed
from fixhunt.scanning.pipeline import scan
from fixhunt.store.scans import ScanRow, load_scan
from jobs.errors import groups
from jobs.errors.table import Stage
from jobs.installations import records as installations
from jobs.installations.erasure import erase_installation
from jobs.queue import outbox
from jobs.queue.spec import Lane
from jobs.queue.view import JobView
from jobs.repositories import InstallationRow
from jobs.scans import records
from jobs.scans.conclude import job_id_in
from jobs.scans.table import RepositoryScanRow
from tests.jobs.repair import desk as repairing
from tests.jobs.repair.conftest import model  # noqa: F401
from tests.jobs.scans.conftest import desk, fetching_desk  # noqa: F401
from tests.jobs.scans.test_adopt import adopting
from tests.projects import printers
from tests.report.samples import VERIFIED


def only(service, kind):
    [task] = outbox.find(service.database, JobView.kind == kind)
    return task


def test_a_url_is_scanned_after_a_cancel_and_a_retry_and_goes_with_its_installation(
    desk,  # noqa: F811
    member,
    monkeypatch,
):
    monkeypatch.setattr("jobs.scans.running.scan", scan)  # the real one
    github, hosted, database = desk.github, desk.hosted, desk.service.database
    pull = hosted.open_pull_request(printers(4, heard=[2]), branch="try/it")
    with database.begin() as connection:
        connection.execute(insert(InstallationRow).values(id=github.installation_id, account="octo"))
        listed = Listed(id=hosted.id, full_name=hosted.full_name, private=False)
        installations.adopt(connection, github.installation_id, [listed])
    writer = member(writes=[hosted])
    typed = {"url": f"{hosted.url}/tree/try/it", "run": "python main.py", "rules": "T201,", "unsafe": "1"}
    job = writer.post("/scans/new", data=typed).location
    assert job in writer.get("/scans").text
    writer.post(f"{job}/cancel")
    desk.work()
    page = writer.get(job).text
    assert "cancelled on the dashboard, by mona" in page
    assert ("job has stopped" in page, "Finished in" in page) == (True, False)
    assert [writer.post(f"{job}/retry").status_code for _ in range(2)] == [303, 303]
    assert (only(desk.service, "url_scan").lane, only(desk.service, "url_scan").memo["retries"]) == (
        Lane.RUNS,
        1,
    )
    desk.work()

    page = writer.get(job).text
    assert all(
        words in page for words in ["4 findings among 4 fixes", "Searching for the cause", "Retried by"]
    )
    with database.connect() as connection:
        tie = connection.execute(select(RepositoryScanRow)).one()
    assert (tie.head_sha, tie.branch, tie.private) == (pull.head_sha, "try/it", False)
    result = load_scan(database, tie.scan_id)
    [searched] = [finding for finding in result.findings if not finding.witness]
    trail = [(run.purpose, run.sites, run.differed) for run in searched.trail]
    assert trail[:2] == [(Purpose.BASELINE, 0, False), (Purpose.SEARCH, 4, True)]
    assert {(Purpose.SEARCH, 1, True), (Purpose.CONFIRM, 1, True)} <= set(trail)
    assert len(trail) == result.runs - 3  # not the second baseline, the probe, or the safe patch's run
    page = writer.get(f"/scans/{tie.scan_id}").text
    assert 'aria-label="4 guilty"' in page
    assert re.search(r'href="/findings/\d+"', page)
    assert (hosted.check_runs, hosted.comments, list(desk.service.checkouts.iterdir())) == ([], [], [])
    assert records.find(database, records.of_branch(hosted.id, None)) == []  # so /fixhunt apply can't push it
    assert 'value="python main.py"' in writer.get(f"/scans/new?like={tie.job_id}").text

    with database.begin() as connection:
        erase_installation(connection, github.installation_id)
        assert connection.execute(select(ScanRow.id)).all() == []


def test_a_retried_scan_keeps_its_comment_and_its_check_run_unless_that_is_annotated(desk, operator):  # noqa: F811
    desk.opt_in("rnu: make\n")
    desk.comment(desk.pull(), lanes=[Lane.ANSWERS])
    task = only(desk.service, "scan")
    for button, conclusion in [("cancel", "cancelled"), ("retry", "action_required")]:
        operator.post(f"/jobs/{task.id}/{button}")
        desk.work()
        assert desk.conclusions == [conclusion]
    desk.opt_in("run: make\n")
    operator.post(f"/jobs/{task.id}/retry")
    desk.work()
    (marked, replacement), [(_, comment)] = desk.hosted.check_runs, desk.hosted.comments
    assert (len(marked.annotations), replacement.annotations, replacement.conclusion) == (1, [], "success")
    assert "No difference" in comment
    assert [job_id_in(run.fields["external_id"]) for run in (marked, replacement)] == [task.id, task.id]


def test_a_retried_repair_uses_the_same_issue(github, hosted, service, model, member, monkeypatch):  # noqa: F811
    def failing(*_arguments):
        raise FixhuntError("The disk is full.")

    errors = repairing.Desk(github, hosted, service, monkeypatch)
    monkeypatch.setattr("fixhunt.repair.pipeline.repair", failing)
    errors.ask(hosted.open_issue("It broke", repairing.TRACEBACK))
    assert groups.find(service)[0].stage == Stage.ISSUE_ONLY
    monkeypatch.setattr("fixhunt.repair.pipeline.repair", errors.engine)
    assert member(writes=[hosted]).post(f"/jobs/{only(service, 'repair').id}/retry").status_code == 303
    errors.work()
    assert groups.find(service)[0].stage == Stage.OFFERED
    assert (len(errors.issues), len(hosted.comments), len(errors.pulls)) == (1, 1, 1)


def test_a_verification_and_an_adoption_have_their_pages(fetching_desk, operator):  # noqa: F811
    pull = fetching_desk.pull()
    for command, result, label, headline in [
        ("verify", VERIFIED, "Verify a pull request", "No difference from 1 hunk"),
        ("adopt", adopting("ruff.toml"), "Adopt rules", "1 of 1 rule can be turned on"),
    ]:
        fetching_desk.result = result
        fetching_desk.comment(pull, f"/fixhunt {command}")
        record = records.newest(fetching_desk.service.database)
        assert label in operator.get(f"/jobs/{record.job_id}").text
        assert headline in operator.get(f"/scans/{record.scan_id}").text
    assert "Offer rules to adopt" in operator.get("/jobs").text


def test_a_verification_with_an_untried_file_is_unproven_on_every_page(fetching_desk, operator):  # noqa: F811
    pull = fetching_desk.hosted.open_pull_request({"a.py": "", "logo.png": b"\0"})
    for result, headline in [
        (VERIFIED, "Unproven: evidence for 1 of 1 hunk, 1 file not tried"),
        (ScanResult(base=VERIFIED.base), "Unproven: 2 files not tried"),
    ]:
        fetching_desk.result = result
        fetching_desk.comment(pull, "/fixhunt verify")
        record = records.newest(fetching_desk.service.database)
        job, page = (
            operator.get(path).text for path in (f"/jobs/{record.job_id}", f"/scans/{record.scan_id}")
        )
        assert (headline in job, headline in page, "logo.png" in page) == (True, True, True)
        assert not re.search(
            "No difference|No changes|No fixes|(notice|badge) good", job.partition("<h2>")[0] + page
        )
        for path in ("/", "/scans?verdict=unproven"):
            assert set(re.findall(r'class="badge \w+">(.*?)<', operator.get(path).text)) == {"Unproven"}
