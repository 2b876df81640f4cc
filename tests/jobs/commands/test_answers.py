"""The reaction, the status comment, and what strangers get."""

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from jobs.commands import access
from jobs.queue import outbox
from jobs.queue.spec import Lane
from tests.jobs.repair.desk import TRACEBACK
from tests.jobs.working import work
from tests.standin.faults import After


def test_help_and_a_typo_each_get_a_reaction_and_one_comment(github, service, comment, answers):
    github.failures = {
        "reactions": [502],
        "POST /api/v3/repos/example/project-1/issues/1/comments": [After()],
    }
    asked, typo = comment("/FixHunt  HELP\r\n"), comment("/fixhunt scna")
    comment("/fixhunt help", action="edited")
    comment("/fixhunt help", "other[bot]")
    work(service)
    usage, complaint = answers()
    assert all(f"`/fixhunt {name}" in usage for name in ["scan", "apply", "risk", "hunt", "fix", "help"])
    assert "Did you mean `/fixhunt scan`?" in complaint
    assert github.reactions == [(asked.id, "eyes"), (typo.id, "confused")]


def test_a_locked_thread_stops_no_work(github, service, comment, answers):
    github.failures = {"reactions": [403], "POST /api/v3/repos/example/project-1/issues/1/comments": [403]}
    comment("/fixhunt hunt B010")
    work(service, [Lane.ANSWERS])
    assert (answers(), [task.kind for task in outbox.unfinished(service.database)]) == ([], ["hunt"])


def test_a_cancelled_command_says_so_in_place_without_reading_old_comments(
    github, hosted, service, comment, answers
):
    for _ in range(150):
        hosted.add_comment(1, "Me too").updated_at = "2020-01-01T00:00:00Z"
    comment("/fixhunt hunt B010")
    work(service, [Lane.ANSWERS])
    assert "`/fixhunt hunt B010` is queued" in answers()[0]
    with service.database.begin() as connection:
        outbox.cancel(connection, Problem("An operator stopped it."))
    github.failures = {"/users/": [404]}
    work(service)
    [answer] = answers()
    assert "was cancelled.** An operator stopped it." in answer
    assert github.requests.count("GET /api/v3/repos/example/project-1/issues/1/comments") == 2


def test_only_an_insider_hears_that_access_could_not_be_checked(github, service, comment, answers):
    github.failures = {"permission": [403, 403]}
    comment("/fixhunt risk", "stranger", association="NONE")
    comment("/fixhunt apply")
    work(service)
    [answer] = answers()
    assert "`/fixhunt apply` failed.** GitHub answered" in answer


def test_a_fix_that_fails_says_so_in_its_one_comment(github, hosted, service, comment, answers, monkeypatch):
    def fail(*_):
        raise FixhuntError("The disk is full.")

    monkeypatch.setattr("jobs.errors.diagnose.DiagnoseSpec.perform", fail)
    issue = hosted.open_issue("It breaks", TRACEBACK)
    asked = comment("/fixhunt fix", number=issue.number)
    work(service)
    [answer] = answers(issue.number)
    assert "`/fixhunt fix` failed.** The disk is full." in answer
    assert github.reactions == [(asked.id, "eyes")]


def test_a_stranger_is_refused_once_in_a_thread(github, hosted, service, comment, answers):
    github.failures = {"POST /api/v3/repos/example/project-1/issues/1/comments": [After(), 502, 502]}
    for text in ["/fixhunt scan", "/fixhunt hlep", "/fixhunt risk"]:
        comment(text, "stranger")
    comment("/fixhunt scan", "stranger", hosted.open_issue("Another").number)
    work(service)
    [refusal] = answers()
    assert "Sorry, `stranger`: only people with write access" in refusal
    assert answers(2) == [refusal]
    assert sum("permission" in request for request in github.requests) == 1
    assert github.reactions == hosted.check_runs == outbox.unfinished(service.database) == []


def test_someone_who_was_refused_often_waits_and_is_checked_again(
    hosted, service, comment, answers, monkeypatch
):
    monkeypatch.setattr(access, "CHECKS_OF_A_STRANGER", 1)
    comment("/fixhunt help", "newcomer")
    work(service)
    hosted.permissions["newcomer"] = "write"
    comment("/fixhunt help", "newcomer")
    work(service, skip_pauses=False)
    assert len(answers()) == len(outbox.unfinished(service.database)) == 1
    monkeypatch.setattr(access, "PAUSE_SECONDS", 0)
    work(service)
    assert ["Sorry" in answer for answer in answers()] == [True, False]


def test_a_flood_gets_few_refusals_and_maintainers_pass_it(
    github, hosted, service, comment, answers, monkeypatch
):
    monkeypatch.setattr(access, "REFUSALS_AN_HOUR", 2)
    hosted.permissions["private-member"] = "write"
    comment("/fixhunt help", "private-member", association="CONTRIBUTOR")
    work(service)
    github.requests.clear()
    for number in range(7):
        comment("/fixhunt scan", f"stranger-{number}", association="NONE")
    comment("/fixhunt help")
    comment("/fixhunt help", "private-member", association="CONTRIBUTOR")
    work(service)
    checked = [request.split("/")[-2] for request in github.requests if "permission" in request]
    assert {"maintainer", "private-member"} <= set(checked[:6])
    assert len(checked) == 9
    assert sorted("Sorry" in answer for answer in answers()) == [False] * 3 + [True] * 2
