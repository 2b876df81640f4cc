"""Reads error events from AMQP until it is stopped, and reconnects whenever the broker is lost."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import pika
from pika.adapters.utils.connection_workflow import AMQPConnectorException
from pika.exceptions import AMQPError
from sqlalchemy import Engine

from fixhunt.settings import Settings
from ghapp.intake.broker import broker_address, declare, take_turn
from ghapp.intake.reader import QueueReader
from ghapp.signals import StopSignal
from jobs.errors.intake import flush_if_possible
from jobs.service import Service, connect_redis, open_service_database

MAX_PAUSE_SECONDS = 5
REDIS_PAUSE_SECONDS = 30

_LOST = (AMQPError, AMQPConnectorException, OSError)

log = logging.getLogger(__name__)


def consume(settings: Settings) -> None:
    """Return after SIGINT or SIGTERM, with the batch in hand stored."""
    stop = StopSignal()
    logging.getLogger("pika").setLevel(logging.CRITICAL + 1)  # it logs tracebacks for what it also raises
    Consumer(settings, lambda: stop.received).run()


class Consumer:
    def __init__(self, settings: Settings, stopping: Callable[[], bool]) -> None:
        self._settings, self._stopping = settings, stopping
        self._address = broker_address(settings.amqp)
        self._database: Engine = open_service_database(settings)
        self._redis = connect_redis(settings) if settings.redis_url else None
        self._next_flush = 0.0
        self._failures = 0
        self._last_said = ""

    def run(self) -> None:
        try:
            while not self._stopping():
                try:
                    self._connect_and_read()
                except _LOST as error:
                    self._say(logging.WARNING, f"No connection to {self._place}; trying again. {error!r}")
                    self._failures += 1
                    self._pause(min(self._failures / 2, MAX_PAUSE_SECONDS))
        finally:
            self._database.dispose()

    @property
    def _place(self) -> str:
        return f"{self._settings.amqp.queue} at {self._address.host}:{self._address.port}"

    def _connect_and_read(self) -> None:
        amqp, connection = self._settings.amqp, pika.BlockingConnection(self._address)
        try:
            declare(connection, amqp)
            while not take_turn(connection, amqp.queue):
                self._say(logging.INFO, f"Standing by: another consumer reads {self._place}")
                connection.sleep(0.5)
                if self._stopping():
                    return
            self._say(logging.INFO, f"Reading errors from {self._place}")
            source = f"{self._address.virtual_host} {amqp.queue}"
            QueueReader(self._settings, self._database, connection.channel(), source, self._stopping).read(
                self._stored
            )
        finally:
            with suppress(*_LOST):
                connection.close()

    def _stored(self, groups: Sequence[int]) -> None:
        """Without Redis, the workers' clock does the flushing."""
        self._failures = 0
        if self._redis is None or time.monotonic() < self._next_flush:
            return
        if not flush_if_possible(Service(self._settings, self._database, self._redis), groups):
            self._next_flush = time.monotonic() + REDIS_PAUSE_SECONDS

    def _pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._stopping():
            time.sleep(0.1)

    def _say(self, level: int, text: str) -> None:
        """Once, however long the state lasts."""
        if text != self._last_said:
            log.log(level, "%s", text)
            self._last_said = text
