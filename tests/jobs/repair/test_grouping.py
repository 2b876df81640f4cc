"""Which issue an event is counted in, and in which repository."""

from dataclasses import replace

import pytest

from ghapp.web import create_app
from jobs.errors import groups, tokens
from jobs.errors.batching import flush
from jobs.errors.intake import record
from jobs.errors.relocation import route_the_unrouted
from jobs.installations.sync import SyncSpec
from jobs.queue.dispatch import submit
from tests.jobs.repair.desk import error


@pytest.fixture(autouse=True)
def _no_model(desk):
    desk.configure(FIXHUNT_MODEL="", FIXHUNT_GITHUB_ORG="example")


@pytest.fixture
def post(desk):
    app = create_app(desk.service.settings)

    def post(events, *repositories):
        _, secret = tokens.create(desk.service.database, repositories)
        reply = app.test_client().post("/errors", json=events, headers={"Authorization": f"Bearer {secret}"})
        assert reply.status_code == 202
        settle(desk)

    yield post
    app.extensions["service"].database.dispose()


def settle(desk):
    for _ in range(2):
        flush(desk.service)
        desk.work()


def counts(hosted):
    """By the issues' titles, what each of them says."""
    rows = {issue.title: issue.body.partition("|---|\n| ")[2] for issue in hosted.issues.values()}
    assert len(rows) == len(hosted.issues)
    return {title: int(row.partition(" ")[0]) for title, row in rows.items()}


def test_each_bug_of_one_class_in_one_gem_gets_its_own_issue(desk, post):
    def raised_in(method, version="1.0"):
        frames = [
            f"/gems/lex-shop-{version}/lib/cart.rb:{version[0]}:in '{method}'",
            "/app/job.rb:3:in 'run'",
        ]
        return {"exception_class": "NoMethodError", "lex": "shop", "backtrace": frames}

    unclassed = [{"message": "No price 1"}, {"message": "No price 2"}, {"message": "No tax"}]
    post([raised_in("total"), raised_in("tax"), raised_in("total", "2.0"), *unclassed], desk.hosted.full_name)
    assert sorted(group.count for group in groups.find(desk.service)) == [1, 1, 2, 2]
    assert len(desk.issues) == 4


def overflow(functions):
    """Each letter is a function, innermost first."""
    frames = [f"/app/tree.rb:{ord(name)}:in '{name}'" for name in functions]
    return {"exception_class": "SystemStackError", "message": "stack level too deep", "backtrace": frames}


def test_an_overflow_of_the_stack_gets_one_issue_for_each_cycle(desk, post):
    post(list(map(overflow, ["xababab", "bababa", "yzababab", "xcccc"])), desk.hosted.full_name)
    assert sorted(group.count for group in groups.find(desk.service)) == [1, 3]
    assert len(desk.issues) == 2


def test_an_overflow_that_was_stored_by_where_it_ran_out_keeps_its_issue(desk, post, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("fixhunt.repair.events.fingerprint.cycle_of", lambda event: ())
        post([overflow("xababab")], desk.hosted.full_name)
        post([overflow("bababa")], desk.hosted.full_name)
    post([overflow("xababab"), overflow("bababa")], desk.hosted.full_name)
    post([overflow("yababab") | {"gem_version": "2.0"}], desk.hosted.full_name)
    post([overflow("ababab")], desk.hosted.full_name)
    assert {group.issue_number: group.count for group in groups.find(desk.service)} == {1: 5, 2: 1}
    post([overflow("xcccc"), overflow("ababab") | {"error_fingerprint": "mine"}], desk.hosted.full_name)
    assert len(desk.issues) == 4


def test_events_without_a_repository_are_counted_only_where_their_token_may_send(desk, post):
    third = desk.github.create_repository({}, "example/third")
    event = {"exception_class": "KeyError", "gem_name": "cart"}
    post([event] * 4, desk.hosted.full_name, "example/second")
    post([event] * 2, "example/fourth", "example/fifth")
    post([event], third.full_name)
    post([event], desk.hosted.full_name)
    assert (counts(third), counts(desk.hosted)) == ({"KeyError": 1}, {"KeyError": 1})

    repair = desk.service.settings.repair.model_copy(update={"repositories": {"cart": desk.hosted.full_name}})
    route_the_unrouted(
        replace(desk.service, settings=desk.service.settings.model_copy(update={"repair": repair}))
    )
    settle(desk)
    assert (counts(third), counts(desk.hosted)) == ({"KeyError": 1}, {"KeyError": 5})
    [left] = [group for group in groups.find(desk.service) if not group.repository]
    assert (left.count, "several repositories" in left.remark) == (2, True)


def test_an_error_goes_to_the_candidate_that_exists(desk):
    names = ["synapse", "lex-synapse", "tasker", "mailer", "lex-late"]
    hosted = {name: desk.github.create_repository({}, f"example/{name}") for name in names}
    hosted["lex-late"].installed = False
    hints = [("synapse", "lex-synapse"), ("tasker", "lex-tasker"), ("mail", "mailer"), ("late", "")]
    events = [error(lex, message=lex, lex=lex, gem_name=gem) for lex, gem in hints]
    record(desk.service, events)
    settle(desk)
    record(desk.service, events[:3])
    settle(desk)
    assert (desk.group("late").stage, "not installed" in desk.group("late").remark) == ("unfiled", True)

    hosted["lex-late"].installed = True
    submit(desk.service, SyncSpec(installation_id=desk.github.installation_id))
    desk.work()
    settle(desk)
    assert [list(counts(each).values()) for each in hosted.values()] == [[], [2], [2], [2], [1]]
    assert len(groups.find(desk.service)) == 4
