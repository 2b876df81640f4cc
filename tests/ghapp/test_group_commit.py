"""Deliveries that share a transaction."""

from concurrent.futures import ThreadPoolExecutor

from fixhunt.github.repository import RepositoryRef
from ghapp.webhook.receiving import GroupCommit
from jobs.deliveries import Delivery
from jobs.errors.offers import SettleSpec
from jobs.queue import outbox
from tests.standin.service import wait_for


def together(service, deliveries):
    store, orders = GroupCommit(service), [SettleSpec(repository=RepositoryRef.named("acme/shop"))]
    with ThreadPoolExecutor(len(deliveries)) as pool, store._turn:
        answers = [pool.submit(store.receive, each, orders) for each in deliveries]
        wait_for(lambda: len(store._waiting) == len(deliveries))
        assert not any(each.done() for each in answers)
    return answers


def stored(service):
    return sorted((task.delivery_id, task.id) for task in outbox.unfinished(service.database))


def test_each_gets_its_own_tasks_and_a_repeat_gets_none(service):
    answers = together(service, [Delivery(name, "issues", b"{}") for name in "cabc"])
    told = [(name, task_id) for name, each in zip("cabc", answers, strict=True) for task_id in each.result()]
    assert sorted(told) == stored(service)
    assert [name for name, _ in stored(service)] == ["a", "b", "c"]


def test_one_that_the_database_refuses_fails_alone(service):
    good, bad = together(service, [Delivery("a", "issues", b"{}"), Delivery("b", "issues", b"{}", 2**70)])
    assert stored(service) == [("a", *good.result())]
    assert isinstance(bad.exception(), OverflowError)
