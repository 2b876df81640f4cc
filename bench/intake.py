"""How many events a second does `fixhunt consume` store, and does its memory stay flat? Linux only."""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import click

from bench.measure import Measure
from fixhunt.settings import VARIABLES
from fixhunt.store import FILE_NAME
from ghapp.intake.reader import BATCH_SIZE
from ghapp.processes.private_redis import private_redis
from tests.servers.rabbitmq import NO_SPINNING, RabbitMQ, Topic

FIXHUNT = Path(sys.executable).with_name("fixhunt")
TARGET_RATE = 1000
TARGET_GROWTH = 1.1


def events(count: int, groups: int) -> Iterator[dict[str, object]]:
    """No two are alike. Each has 20 frames, and values to scrub."""
    for number in range(count):
        group = number % groups
        yield {
            "exception_class": "NoMethodError",
            "message": f"undefined method 'total' for nil, in order {number} of buyer{number}@example.com",
            "backtrace": [f"/app/lib/shop/part{n}.rb:{group + n}:in 'Part{n}#call'" for n in range(20)],
            "gem_name": "shop",
            "gem_version": "1.4.2",
            "error_fingerprint": f"error-{group}",
            "lex": "shop",
            "user": f"buyer{number}",
            "task_id": f"task-{number}",
        }


def filled(broker: RabbitMQ, count: int, groups: int) -> Topic:
    topic, unsent = Topic(broker.url), events(count, groups)
    topic.declare()
    while part := list(islice(unsent, 5000)):
        topic.publish(part)
    return topic


def rate_of_acknowledging(topic: Topic, count: int) -> float:
    with topic.channel() as channel:
        channel.basic_qos(prefetch_count=BATCH_SIZE)
        started = time.perf_counter()
        for number, _ in enumerate(islice(channel.consume(topic.queue), count), 1):
            if number % BATCH_SIZE == 0 or number == count:
                channel.basic_ack(number, multiple=True)  # a channel numbers its deliveries from 1
        return count / (time.perf_counter() - started)


def watch_consumer(topic: Topic, count: int, home: Path) -> Iterator[tuple[float, int, float]]:
    """Samples of the time, the events stored and the consumer's resident megabytes."""
    (home / "fixhunt.toml").write_text('[github]\norg = "acme"\n')
    with private_redis() as (redis_url, _):
        environment = {name: value for name, value in os.environ.items() if name not in VARIABLES}
        environment |= topic.environment | {"REDIS_URL": redis_url, "FIXHUNT_HOME": str(home)}
        environment["FIXHUNT_CONFIG"] = str(home / "fixhunt.toml")
        subprocess.run(
            [FIXHUNT, "token", "list"], env=environment, check=True, capture_output=True
        )  # migrates
        with (
            closing(sqlite3.connect(home / FILE_NAME)) as database,
            subprocess.Popen([FIXHUNT, "consume"], env=environment) as consumer,
        ):
            try:
                stored = 0
                while stored < count:
                    time.sleep(0.05)
                    if consumer.poll() is not None:
                        raise click.ClickException("The consumer ended early.")
                    if stored := int(database.execute("SELECT total(count) FROM error_groups").fetchone()[0]):
                        pages = int(Path(f"/proc/{consumer.pid}/statm").read_text().split()[1])
                        yield time.perf_counter(), stored, pages * os.sysconf("SC_PAGE_SIZE") / 1e6
            finally:
                consumer.terminate()


def measure_intake(count: int, groups: int) -> Iterator[Measure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        RabbitMQ(Path(folder, "broker"), f"{NO_SPINNING} +S 2:2") as broker,
    ):
        ceiling = rate_of_acknowledging(filled(broker, count, groups), count)
        samples = list(watch_consumer(filled(broker, count, groups), count, Path(folder)))
    (started, first, _), (ended, stored, late) = samples[0], samples[-1]
    rate = (stored - first) / (ended - started)
    early = next(megabytes for _, so_far, megabytes in samples if so_far >= count / 10)
    yield Measure("events stored", f"{stored:,}", f"{count:,}", stored == count)
    yield Measure("stored a second", f"{rate:,.0f}", f">= {TARGET_RATE:,}", rate >= TARGET_RATE)
    yield Measure("only acknowledged a second", f"{ceiling:,.0f} ({ceiling / rate:.1f} times as many)")
    memory = f"{early:.1f} MB, {late:.1f} MB"
    flat = late < early * TARGET_GROWTH
    yield Measure("memory after a tenth, and at the end", memory, f"< {TARGET_GROWTH} times", flat)


@click.command()
@click.option("--events", "count", type=click.IntRange(min=5000), default=50_000, show_default=True)
@click.option("--groups", type=click.IntRange(min=1), default=50, show_default=True)
def main(count: int, groups: int) -> None:
    """Drain a full queue of a private RabbitMQ into SQLite. Needs `script/bootstrap --test`."""
    measures = list(measure_intake(count, groups))
    click.echo("| measure | value | target |\n|---|---|---|")
    for each in measures:
        click.echo(f"| {each.what} | {each.value} | {each.target}{' (missed)' * (each.met is False)} |")
    sys.exit(any(each.met is False for each in measures))


if __name__ == "__main__":
    main()
