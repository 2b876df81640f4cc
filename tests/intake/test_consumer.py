import json
import multiprocessing
import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.settings import AmqpSettings, load_settings
from ghapp.dashboard.access import sessions
from ghapp.intake import reader
from ghapp.intake.broker import broker_address, take_turn
from ghapp.intake.consumer import consume
from ghapp.web import create_app
from jobs.errors.receipts import read_receipts
from tests.dashboard.conftest import signed_in
from tests.intake.groups import FIELDS, orders, total
from tests.servers.rabbitmq import PASSWORD, RabbitMQ, Topic
from tests.standin.service import FIXHUNT, wait_for

QUORUM = {"x-queue-type": "quorum"}


@contextmanager
def consumer(service, topic, die_before=None):
    """A process of its own, which is killed when it reaches the reader's method `die_before`."""

    def main():
        os.environ.update(topic.environment)
        reader.REQUEUE_SECONDS = 0.3
        if die_before:
            setattr(reader.QueueReader, die_before, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        consume(load_settings())

    service.database.dispose()
    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    try:
        yield process
    finally:
        process.terminate()
        process.join(30)


def drain(service, topic):
    with consumer(service, topic) as process:
        topic.publish([{**FIELDS, "error_fingerprint": "last"}])
        with service.database.connect() as connection:
            wait_for(
                lambda: connection.exec_driver_sql(
                    "SELECT 1 FROM error_groups WHERE fingerprint = 'last'"
                ).all()
            )
    assert (process.exitcode, topic.waiting()) == (0, 0)
    with service.database.connect() as connection:
        assert not read_receipts(connection, f"/ {topic.queue}")
    return total(service) - 1


def test_an_existing_queue_is_used_as_it_is_and_bound_to_every_key(service, topic):
    with topic.channel() as channel:
        channel.exchange_declare(graves := f"{topic.exchange}.graves", "fanout")
        channel.queue_declare(graves, durable=True)
        channel.queue_bind(graves, graves)
    topic.declare({**QUORUM, "x-dead-letter-exchange": graves})
    topic.publish([b"\xff", FIELDS, b"[1]", b"[" * 100_000, b" " * 2**20 + b"{}"])
    with consumer(service, topic):
        wait_for(lambda: topic.waiting(graves) == 4)
        for level in ["info", "warn", "fatal"]:
            topic.publish([FIELDS], f"legion.logging.exception.{level}.a.b")
        wait_for(lambda: orders(service))
    assert (total(service), topic.waiting()) == (3, 0)


def test_the_operator_sees_what_a_queue_without_dead_letters_would_drop(service, topic, monkeypatch):
    monkeypatch.setattr("jobs.errors.unreadable.MOST_KEPT", 4)
    private = ["ghp_" + "a1B2" * 9, "hunter2-x9", "Annabel", "u-48213", "ada@example.org"]
    text = '<b>boom</b>\n{} password="{}" for {} ({}, {})'.format(*private)
    foreign = json.dumps({"error": text, "user": {"name": private[2], "ids": [private[3]]}}).encode()
    topic.declare()
    topic.publish([b"the oldest", foreign, foreign, foreign[:-3], b"\0\xff", b"long " * 2**18])
    with consumer(service, topic, "_settle") as process:
        process.join(60)
    assert drain(service, topic) == 0

    app = create_app()
    operator = signed_in(app, sessions.begin(service.database, "operator", None))
    member = signed_in(app, sessions.begin(service.database, "mona", "ghu_unused", []))
    page = operator.get("/errors/unreadable").text
    for words in ["&lt;b&gt;boom", "2 times", "not JSON", "describes no error", "over 1 MiB"]:
        assert words in page
    assert [words for words in [*private, "the oldest", "long " * 1000] if words in page] == []
    assert "5 messages" in operator.get("/errors").text
    assert "unreadable" not in member.get("/errors").text
    assert member.get("/errors/unreadable").status_code == 403
    app.extensions["service"].database.dispose()


@pytest.mark.parametrize("arguments", [None, QUORUM], ids=["classic", "quorum"])
def test_identical_messages_are_counted_exactly_wherever_the_consumer_is_killed(service, topic, arguments):
    topic.declare(arguments)
    topic.publish([FIELDS] * 1800)
    # Before the commit, before the acknowledgement, before the receipts are cleared; each also after another.
    for point in ["_store", "_settle", "_settle", "_store", "_keep_leftover_only"]:
        with consumer(service, topic, point) as process:
            process.join(60)
        assert process.exitcode == -signal.SIGKILL
    assert drain(service, topic) == 1800


def test_stale_receipts_do_not_swallow_a_later_redelivery(service, topic):
    topic.declare()
    topic.publish([FIELDS] * 20)
    with consumer(service, topic, "_keep_leftover_only") as process:
        process.join(60)
    with consumer(service, topic), service.database.connect() as connection:
        wait_for(lambda: not read_receipts(connection, f"/ {topic.queue}"))
    topic.publish([FIELDS] * 20)
    with consumer(service, topic, "_store") as process:
        process.join(60)
    assert drain(service, topic) == 40


def test_a_second_consumer_takes_over_from_one_that_is_killed_at_random(service, topic):
    topic.declare()
    topic.publish([FIELDS] * 10_000)
    chance = random.Random(5)
    for goal in [1000, 4000]:
        with consumer(service, topic) as first:
            wait_for(lambda goal=goal: total(service) >= goal)
            with consumer(service, topic):
                time.sleep(chance.uniform(0.02, 0.1))
                first.kill()
                first.join()
                reached = total(service)
                wait_for(lambda reached=reached: total(service) > reached or reached == 10_000)
    assert drain(service, topic) == 10_000


def test_one_connection_has_the_turn_and_a_refusal_leaves_the_other_usable(topic):
    with topic.channel() as second:
        with topic.channel() as first:
            assert take_turn(first.connection, topic.queue)
            assert not take_turn(second.connection, topic.queue)
            second.connection.sleep(0.01)
        wait_for(lambda: take_turn(second.connection, topic.queue))


def test_the_command_declares_what_is_missing_and_outlasts_a_restart_with_redis_down(service, tmp_path):
    log = tmp_path / "log"
    with RabbitMQ(tmp_path / "broker") as broker, log.open("w") as output:
        own = Topic(broker.url)
        environment = {**os.environ, **own.environment, "REDIS_URL": f"unix://{tmp_path}/none"}
        process = subprocess.Popen([FIXHUNT, "consume"], env=environment, stderr=output)
        try:
            wait_for(lambda: "Reading errors" in log.read_text())
            own.publish([FIELDS, FIELDS, FIELDS, json.dumps(FIELDS).encode()[:-1]])
            wait_for(lambda: own.waiting(f"{own.queue}.dead") and "flushed later" in log.read_text())
            assert "No connection" not in log.read_text()
            broker.stop()
            broker.start()
            own.publish([FIELDS])
            wait_for(lambda: total(service) >= 4)
        finally:
            process.terminate()
        assert (process.wait(30), total(service)) == (0, 4)
    assert "Dead-lettering" in log.read_text()
    assert not any(text in log.read_text() for text in [PASSWORD, "Traceback"])


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "http://me:hunter2@a",
        "amqp://me:hunter2#x@a",
        "amqp://me:1/hunter2@a",
        "amqp://a?hunter2=1",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(FixhuntError, match="AMQP_URL") as raised:
        broker_address(AmqpSettings(url=url))
    assert "hunter2" not in repr((raised.value, raised.value.__context__))
