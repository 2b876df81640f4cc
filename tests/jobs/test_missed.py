"""Catching up on the deliveries that did not arrive."""

import logging
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import delete, select, update

from ghapp.web import create_app
from jobs.columns import now
from jobs.deliveries import DeliveryRow
from jobs.missed import catch_up as schedule
from jobs.missed import redelivery
from jobs.missed.catch_up import CatchUpSpec, catch_up_when_due
from jobs.missed.table import MissedRow, ProgressRow
from jobs.queue import outbox
from jobs.queue.dispatch import submit
from jobs.queue.spec import Lane
from tests.jobs.working import work

DAY = 86_400


@pytest.fixture
def hook(github, service):
    client = create_app(service.settings).test_client()
    github.hook.post = lambda body, headers: client.post("/webhook", data=body, headers=headers).status_code
    return github.hook


def change(service, statement):
    with service.database.begin() as connection:
        connection.execute(statement)


def catch_up(service):
    submit(service, CatchUpSpec())
    work(service, [Lane.CHORES])


def star(github, installation=1):
    return github.delivery({"action": "created", "installation": {"id": installation}}, "star")


def asked(hook):
    return [sending.guid for sending in hook.sendings if sending.redelivery]


def test_only_what_we_lack_is_asked_for_oldest_first(github, hosted, service, hook, monkeypatch):
    monkeypatch.setattr(redelivery, "PER_MINUTE", 1)
    command = hook.record(github.delivery(github.comment_payload(hosted, 1, "/fixhunt help")), 0)
    hook.record(command.delivery, 502)
    hook.post(*hook.record(star(github), 0).delivery)  # stored, but answered too late
    for _ in range(210):
        hook.record(star(github), 202)
    later = hook.record(star(github), 503)
    github.failures = {"attempts": [502] * 3}
    for _ in range(2):
        catch_up(service)
    assert asked(hook) == [command.guid, later.guid]
    assert [task.delivery_id for task in outbox.unfinished(service.database)] == [command.guid]
    with service.database.connect() as connection:
        assert connection.scalars(select(DeliveryRow.id).where(DeliveryRow.body != b"")).all() == [
            command.guid
        ]
        assert connection.scalars(select(MissedRow.guid)).all() == []


@pytest.mark.parametrize(("born", "oldest"), [(0.5, 0.1), (9, 2.9)])
def test_how_far_back(github, service, hook, born, oldest):
    change(service, update(ProgressRow).values(born_at=now() - timedelta(days=born)))
    guids = {}
    for days in [3.1, 2.9, 1, 0.1]:
        sending = hook.record(star(github), 0)
        sending.at -= days * DAY
        guids[days] = sending.guid
    catch_up(service)
    assert asked(hook) == [guid for days, guid in guids.items() if days <= oldest]


def test_what_was_deleted_is_not_replayed(github, service, hook):
    hook.send(star(github))
    hook.post(*hook.record(star(github, 2), 0).delivery)
    other = hook.record(star(github, 4), 0)
    hook.record(github.delivery({"action": "deleted", "installation": {"id": 2}}, "installation"), 202)
    change(service, delete(DeliveryRow))
    catch_up(service)
    assert asked(hook) == [other.guid]


@pytest.mark.parametrize(("status", "tries"), [(400, redelivery.MAX_TRIES_IF_REFUSED), (500, 4)])
def test_the_tries_are_bounded(github, service, hook, monkeypatch, status, tries):
    monkeypatch.setattr(redelivery, "MAX_TRIES", 4)
    hook.post = lambda *_: status
    hook.send(star(github))
    for _ in range(5):
        catch_up(service)
        change(service, update(MissedRow).values(asked_at=now() - timedelta(hours=8)))
    assert len(asked(hook)) == tries


def test_tries_are_saved_while_the_webhook_is_down(github, service, hook):
    working, hook.post = hook.post, lambda *_: 0
    missed = hook.send(star(github))
    for _ in range(2):
        catch_up(service)
    assert asked(hook) == [missed.guid]
    hook.post = working
    hook.send(star(github))
    catch_up(service)
    assert (asked(hook), hook.sendings[-1].status_code) == ([missed.guid] * 2, 202)


def test_clocks_take_turns_and_a_server_without_the_api_is_no_failure(github, service, monkeypatch, caplog):
    def states_after_two_ticks(service=service):
        for _ in range(2):
            catch_up_when_due(service)
        return [task.state for task in outbox.find(service.database)]

    github.failures = {"deliveries": [404] * 2}
    assert (
        states_after_two_ticks(
            replace(service, settings=service.settings.model_copy(update={"catch_up_seconds": 0}))
        )
        == []
    )
    assert states_after_two_ticks() == ["waiting"]
    work(service)
    assert states_after_two_ticks() == ["done"]
    monkeypatch.setattr(schedule, "STARTED_AT", now())  # a clock that has just started
    assert states_after_two_ticks() == ["done", "waiting"]
    monkeypatch.setattr(schedule, "STARTED_AT", now() - timedelta(days=1))
    change(service, update(ProgressRow).values(started_at=now() - timedelta(seconds=301)))
    assert states_after_two_ticks() == ["done", "waiting"]
    work(service)
    assert states_after_two_ticks() == ["done", "done", "waiting"]
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
