"""From a verified patch to a pull request, and what becomes of it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, func, select, update

from fixhunt.store.ledger import LedgerRow
from jobs.errors import groups, slots
from jobs.errors.intake import record_asked
from jobs.errors.offers import look_at_offers
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from tests.jobs.repair.desk import TRACEBACK, error
from tests.standin.faults import After
from tests.standin.records import timestamp


def test_a_fix_is_offered_merged_and_offered_again_when_the_error_returns(desk):
    desk.hosted.commit({".github/fixhunt.yml": "run: make test\n"})
    desk.report()
    [issue], [pull] = desk.issues, desk.pulls
    assert pull.body.startswith(f"Closes #{issue.number}.")
    assert all(words in pull.body for words in ["1 failed", "4 passed", "3 tests passed", "ruff 1.0"])
    assert f"#{pull.number} has a fix" in issue.body
    assert desk.repairs[0].service.config == "run: make test\n"
    assert list(desk.service.checkouts.iterdir()) == desk.service.redis.keys("autofix:*") == []
    with desk.service.database.connect() as connection:
        assert connection.scalar(select(func.sum(LedgerRow.sandbox_runs))) == 4

    desk.close(pull, merge=True)
    assert desk.service.redis.keys("autofix:*") == [b"autofix:fixed:one"]
    desk.report()
    assert (issue.state, len(desk.repairs)) == ("closed", 1)

    desk.hosted.commit({"test_cart.py": None})
    desk.report(error(gem_version="1.0.1"))
    assert (desk.issues, issue.state) == ([issue], "open")
    assert "It came back" in issue.body
    assert [each.state for each in desk.pulls] == ["closed", "open"]


@pytest.mark.parametrize("returns_in", ["a commit", "no version"])
def test_a_fixed_error_comes_back_only_from_code_that_has_the_fix(desk, returns_in):
    desk.report(error(gem_version="1.0.0" if returns_in == "a commit" else ""))
    lacking = desk.hosted.commit({"README.md": "Before the merge.\n"})
    desk.hosted.git("tag", "v1.0.1")
    desk.close(desk.pulls[0], merge=True)
    desk.configure(FIXHUNT_MODEL="")
    [issue] = desk.issues
    for version, why in [
        (lacking[:7], "not contain"),
        ("1.0.1", "not contain"),
        ("f" * 40, "soon"),
        ("", "soon"),
    ]:
        desk.report(error(gem_version=version))
        assert (issue.state, why in desk.group().remark) == ("closed", True), version
    assert "| 15 |" in issue.body

    if returns_in == "a commit":
        having = desk.hosted.commit({"README.md": "After the merge.\n"})
        desk.report(error(gem_version=f"1.0.0+{having[:12]}"), error(gem_version=lacking))
    else:
        desk.pulls[0].merged_at = timestamp(time.time() - 25 * 3600)
        desk.report(error(gem_version=lacking))
        assert issue.state == "closed"
        desk.report(error(gem_version=""))
    assert (desk.issues, issue.state, "It came back" in issue.body) == ([issue], "open", True)
    assert desk.service.redis.keys("autofix:*") == []


def test_a_declined_fix_is_never_offered_again(desk):
    desk.report()
    desk.close(desk.pulls[0], merge=False)
    desk.report(error(gem_version="2.0.0"))
    desk.ask(desk.issues[0])
    assert "closed unmerged" in desk.hosted.comments[0][1]
    with desk.service.database.begin() as connection:
        connection.execute(delete(ErrorGroupRow))
    desk.report()
    assert (desk.group().stage, len(desk.issues), len(desk.pulls), len(desk.repairs)) == ("declined", 1, 1, 1)


def test_with_a_personal_token_a_periodic_look_finds_the_merge(desk):
    desk.configure(GITHUB_APP_ID="", GITHUB_PRIVATE_KEY="", GITHUB_TOKEN=desk.github.personal_token())
    desk.report()
    desk.hosted.merge(desk.pulls[0])
    look_at_offers(desk.service)
    desk.work()
    with desk.service.database.connect() as connection:
        row = connection.execute(select(ErrorGroupRow.stage, ErrorGroupRow.fixed_version)).one()
    assert (tuple(row), desk.pulls[0].author) == (("fixed", "1.0.0"), "maintainer")


def test_those_over_the_limit_wait_without_spending(desk):
    desk.configure(FIXHUNT_MAX_OPEN_PULL_REQUESTS=1)
    desk.report(error("a"), error("b"), error("c"))
    assert len(desk.repairs) == len(desk.pulls) == 1
    assert sum("It waits until" in issue.body for issue in desk.issues) == 2
    desk.close(desk.pulls[0], merge=False)
    assert [pull.state for pull in desk.pulls] == ["closed", "open"]
    assert len(desk.repairs) == 2


def test_workers_at_once_take_no_more_slots_than_there_are(desk):
    for name in range(12):
        group = groups.load(desk.service, record_asked(desk.service, error(f"e{name}"), "a/b"))
        with desk.service.database.begin() as connection:
            connection.execute(update(ErrorGroupRow).filter_by(id=group.id).values(stage=Stage.REPAIRING))
    with ThreadPoolExecutor(12) as pool:
        assert sum(pool.map(lambda each: slots.take(desk.service, each), groups.find(desk.service))) == 3


@pytest.mark.parametrize("asked", [False, True])
def test_github_failing_after_each_write_doubles_nothing(desk, monkeypatch, asked):
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", ())  # so that the whole task is tried again
    path = f"/api/v3/repos/{desk.hosted.full_name}"
    writes = [f"POST {path}/issues", f"PATCH {path}/issues", "git-receive-pack", f"POST {path}/pulls"]
    desk.github.failures = {write: [After()] for write in writes}
    desk.ask(desk.hosted.open_issue("It breaks", TRACEBACK)) if asked else desk.report()
    assert not any(desk.github.failures.values())
    assert (len(desk.issues), len(desk.pulls), len(desk.repairs)) == (1, 1, 1)
    assert (len(desk.hosted.comments), len(desk.hosted.branches)) == (asked, 2)
    assert "#2 has a fix" in (desk.hosted.comments[0][1] if asked else desk.issues[0].body)


def test_every_task_can_run_a_second_time(desk):
    desk.report()
    desk.ask(desk.hosted.open_issue("It breaks", TRACEBACK.replace("total", "tax")))
    for task in outbox.find(desk.service.database):
        if task.kind != "answer":
            task.read_spec().perform(Attempt(desk.service, task))
    desk.work()
    assert (len(desk.issues), len(desk.pulls), len(desk.repairs), len(desk.hosted.comments)) == (2, 2, 2, 1)


def test_a_patch_that_cannot_be_pushed_is_shown_in_the_issue(desk):
    desk.github.may_push = False
    desk.report()
    assert "could not be offered" in desk.issues[0].body
    assert "+assert True" in desk.issues[0].body
    assert (desk.pulls, desk.group().slot) == ([], None)


def test_asking_elsewhere_points_to_the_offer_and_after_its_merge_repairs_again(desk):
    first, second = (desk.hosted.open_issue("It breaks", TRACEBACK) for _ in range(2))
    desk.ask(first)
    desk.ask(second)
    [answer] = desk.hosted.comments_on(second.number)
    assert f"tracked in #{first.number}" in answer.body
    desk.close(desk.pulls[0], merge=True)
    desk.hosted.commit({"test_cart.py": None})
    desk.ask(second)
    assert desk.pulls[1].body.startswith(f"Closes #{second.number}.")
    assert "has a fix" in answer.body
    assert desk.service.redis.keys("autofix:*") == []


@pytest.mark.parametrize("declined", [False, True])
def test_pasting_an_error_that_came_with_its_own_fingerprint_brings_no_second_offer(desk, declined):
    desk.report()
    if declined:
        desk.close(desk.pulls[0], merge=False)
    pasted = desk.hosted.open_issue("It breaks", TRACEBACK)
    desk.ask(pasted)
    assert (len(desk.pulls), len(desk.repairs)) == (1, 1)
    assert "tracked in #1" in desk.hosted.comments_on(pasted.number)[0].body


def test_a_fix_that_was_asked_for_and_declined_is_not_offered_when_the_error_is_reported(desk):
    pasted = desk.hosted.open_issue("It breaks", TRACEBACK)
    desk.ask(pasted)
    desk.close(desk.pulls[0], merge=False)
    pasted.close("not_planned")
    desk.report()
    assert (desk.issues, len(desk.pulls), len(desk.repairs)) == ([pasted], 1, 1)
    assert "| 4 |" in desk.hosted.comments[0][1]
