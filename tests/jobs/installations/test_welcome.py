from datetime import timedelta

from sqlalchemy import update

from fixhunt.domain.result import Problem
from fixhunt.store.shipped import shipped_sweep
from jobs.columns import now
from jobs.installations import welcome
from jobs.queue import outbox
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from jobs.repositories import RepositoryRow
from tests.jobs.working import work
from tests.standin.events import run_event, suite_event


def project(rule):
    config = f"tool: ruff\ntool_version: {shipped_sweep('ruff').release}\nrun: exit 1\n"
    return {
        ".github/fixhunt.yml": config,
        "ruff.toml": f'preview = true\nlint.select = ["{rule}"]\n',
        "a.py": "x = 1\n",
    }


def test_only_a_repository_with_a_known_risk_gets_a_check_run_and_only_once(app, github, registry):
    rule = min(finding.rule for finding in shipped_sweep("ruff").findings)
    risky = github.create_repository(project(rule), default_branch="trunk")
    others = [github.create_repository(files) for files in [project("E501"), {"README.md": "No code.\n"}]]
    created = registry.installation_event("created")
    github.failures["PATCH"] = [502] * 3
    first = risky.tip("trunk")
    for _ in range(2):
        app.follow(created)
        for _ in range(3):
            welcome.welcome_next(app.service)
            work(app.service)
        risky.commit({})

    [run] = risky.check_runs
    assert run.fields["head_sha"] == first
    assert (run.fields["name"], run.conclusion) == ("fixhunt risk", "neutral")
    assert rule in run.output["summary"]
    assert [each.check_runs for each in others] == [[], []]
    assert (risky.issues, risky.pulls, risky.comments) == ({}, {}, [])
    assert set(app.rows(JobRow.lane, JobRow.state)) == {(Lane.CHORES, JobState.DONE)}


def test_a_rerun_of_the_risk_check_is_answered_on_its_commit(app, github, registry, monkeypatch):
    risky = github.create_repository(
        project(rule := min(each.rule for each in shipped_sweep("ruff").findings))
    )
    app.follow(registry.installation_event("created"))
    welcome.welcome_next(app.service)
    work(app.service)
    [run] = risky.check_runs
    risky.commit(project("E501"))
    app.follow((run_event(github, risky, run, login="stranger"), "check_run"))
    app.follow(*[(run_event(github, risky, run), "check_run")] * 2)
    monkeypatch.setattr(
        "jobs.installations.welcome.sandbox_problem", lambda _: Problem("There is no sandbox.")
    )
    app.follow((suite_event(github, risky, run), "check_suite"))
    assert [rule in each.output["summary"] for each in risky.check_runs] == [True, True, False]
    assert "no sandbox" in risky.check_runs[2].output["summary"]
    shown = {(each.fields["name"], each.fields["head_sha"], each.conclusion) for each in risky.check_runs}
    assert shown == {("fixhunt risk", run.fields["head_sha"], "neutral")}


def test_a_thousand_repositories_come_after_anyones_scan(app, github, registry):
    asking = github.create_repository({"a.py": ""})
    pull = asking.open_pull_request({"a.py": "x = 1\n"})
    registry.add_names(*(f"example/name-{number}" for number in range(999)))
    app.follow(registry.installation_event("created"))
    assert app.rows(RepositoryRow.risk_due) == [True] * 1000

    def queued():
        return [(task.kind, task.lane) for task in outbox.unfinished(app.service.database)]

    app.receive((github.comment_payload(asking, pull.number, "/fixhunt scan"), "issue_comment"))
    welcome.welcome_next(app.service)
    assert [lane for _, lane in queued()] == [Lane.ANSWERS]
    work(app.service, [Lane.ANSWERS])
    welcome.welcome_next(app.service)
    assert queued() == [("scan", Lane.RUNS)]
    assert [run.fields["name"] for run in asking.check_runs] == ["fixhunt"]

    with app.service.database.begin() as connection:
        connection.execute(update(JobRow).filter_by(kind="scan").values(state=JobState.RUNNING))
    for _ in range(3):
        welcome.welcome_next(app.service)
    assert queued() == [("scan", Lane.RUNS), ("welcome", Lane.CHORES)]


def test_the_pace_leaves_room_in_githubs_limits(app, registry, monkeypatch):
    registry.add_names(*(f"example/name-{number}" for number in range(200)))
    app.follow(registry.installation_event("created"))

    def welcomed():
        """As if each had a risk and took no time."""
        welcome.welcome_next(app.service)
        with app.service.database.begin() as connection:
            finished = connection.execute(
                update(JobRow).filter_by(state=JobState.WAITING).values(state=JobState.DONE)
            )
            welcome.charge(connection, 99, welcome.CHECK_RUN * finished.rowcount)
            return finished.rowcount

    start, totals = now(), [0]
    for second in [0, 60, *range(600, 3601, 600)]:
        monkeypatch.setattr(welcome, "now", lambda second=second: start + timedelta(seconds=second))
        totals.append(totals[-1] + sum(iter(welcomed, 0)))
    assert (totals[1], totals[2], totals[-1]) == (20, 21, 120)
