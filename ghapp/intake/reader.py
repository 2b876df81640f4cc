"""Stores a queue's messages, each once, although the process may be killed at any moment.

Messages have no ids, and many are identical. So a batch's digests are stored with it, as receipts, and
cleared once the broker has its acknowledgement. A redelivered message that has a receipt is skipped.
"""

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pika.adapters.blocking_connection import BlockingChannel
from pika.exceptions import ConsumerCancelled
from pika.spec import Basic
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError

from fixhunt.domain.error import ErrorEvent
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store.database import database_error
from ghapp.intake.excerpt import excerpt_of, scrubbed
from ghapp.intake.payload import event_in_json
from jobs.errors.intake import store
from jobs.errors.receipts import read_receipts, write_receipts
from jobs.errors.unreadable import UnreadableMessage, keep

MAX_MESSAGE_BYTES = 1024 * 1024
POLL_SECONDS = 0.2
GIVE_UP_SECONDS = 1  # on messages that were counted in the queue, but have expired or gone to somebody else

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class BrokerMessage:
    tag: int
    redelivered: bool
    digest: str
    content: ErrorEvent | UnreadableMessage


def take_batch(
    channel: BlockingChannel, queue: str, size: int, stopping: Callable[[], bool]
) -> list[BrokerMessage]:
    """Wait for a first message. The broker sends no more than `size`, so none crosses the cancellation."""
    batch: list[BrokerMessage] = []

    def receive(_channel: object, delivery: Basic.Deliver, _properties: object, body: bytes) -> None:
        assert delivery.delivery_tag is not None
        digest = hashlib.blake2b(body, digest_size=12).hexdigest()
        content = _read(body, digest, str(delivery.routing_key))
        batch.append(BrokerMessage(delivery.delivery_tag, delivery.redelivered, digest, content))

    channel.basic_qos(prefetch_count=size)
    consumer = channel.basic_consume(queue, receive)
    last_arrival = time.monotonic()
    while len(batch) < size:
        before = len(batch)
        channel.connection.process_data_events(POLL_SECONDS)
        if consumer not in channel.consumer_tags:
            raise ConsumerCancelled  # the queue was deleted, or its node is gone
        if len(batch) > before:
            last_arrival = time.monotonic()
        elif stopping() or (batch and time.monotonic() > last_arrival + GIVE_UP_SECONDS):
            break
    channel.basic_cancel(consumer)
    return batch


def _read(body: bytes, digest: str, routing_key: str) -> ErrorEvent | UnreadableMessage:
    try:
        if len(body) > MAX_MESSAGE_BYTES:
            raise FixhuntError(f"The body is over {MAX_MESSAGE_BYTES // 1024**2} MiB.")
        return event_in_json(body)
    except FixhuntError as error:
        reason = error.cause
    except Exception as error:  # or one message would stop the queue for good
        log.exception("Reading a message failed")
        reason = f"fixhunt itself failed to read it, with {type(error).__name__}."
    key = scrubbed(routing_key, 255)
    log.warning("Dead-lettering %d bytes with the key %r. %s", len(body), key, reason)
    return UnreadableMessage(digest, key, len(body), reason, excerpt_of(body))


BATCH_SIZE = 500
REQUEUE_SECONDS = 1  # for the broker to put back what a dead consumer held
RETRY_SECONDS = 2

Result = TypeVar("Result")


@dataclass(slots=True)
class QueueReader:
    """For one connection, which is the only one that reads the queue."""

    settings: Settings
    database: Engine
    channel: BlockingChannel
    source: str  # names the queue's receipts
    stopping: Callable[[], bool]
    _leftover: Counter[str] = field(default_factory=Counter)  # receipts that await their redelivery

    def read(self, stored: Callable[[Sequence[int]], None]) -> None:
        """Until it is time to stop. `stored` gets the ids of each batch's groups."""
        self._leftover = self._transact(lambda connection: read_receipts(connection, self.source))
        if self._leftover:
            self.channel.connection.sleep(REQUEUE_SECONDS)
        ready = self._ready()
        # One message shows whether the receipts are stale. Until then a new one could be mistaken for theirs.
        size = 1 if self._leftover else ready
        while not self.stopping():
            if self._leftover and not ready:
                self._leftover.clear()
                self._keep_leftover_only()
            size = min(max(size, 1), BATCH_SIZE)
            if batch := take_batch(self.channel, self.settings.amqp.queue, size, self.stopping):
                groups = self._store(batch)
                self._settle(batch)
                size = ready = self._ready()  # its answer also proves that the broker has the acknowledgement
                self._keep_leftover_only()
                stored(groups)

    def _store(self, batch: Sequence[BrokerMessage]) -> list[int]:
        events, unreadable = [], []
        for message in batch:
            if message.redelivered and self._leftover[message.digest] > 0:
                self._leftover[message.digest] -= 1
            elif isinstance(message.content, ErrorEvent):
                events.append(message.content)
            else:
                unreadable.append(message.content)
        # Redeliveries come first, so a new message means that they are over.
        self._leftover = +self._leftover if all(each.redelivered for each in batch) else Counter()
        receipts = self._leftover + Counter(message.digest for message in batch)

        def with_receipts(connection: Connection) -> list[int]:
            write_receipts(connection, self.source, receipts)
            keep(connection, unreadable)
            return store(connection, self.settings, events)

        return self._transact(with_receipts)

    def _settle(self, batch: Sequence[BrokerMessage]) -> None:
        stored = []
        for message in batch:
            if isinstance(message.content, ErrorEvent):
                stored.append(message.tag)
            else:  # a queue with a dead-letter exchange then keeps the whole of it
                self.channel.basic_reject(message.tag, requeue=False)
        if stored:
            self.channel.basic_ack(stored[-1], multiple=True)

    def _ready(self) -> int:
        return self.channel.queue_declare(self.settings.amqp.queue, passive=True).method.message_count or 0

    def _keep_leftover_only(self) -> None:
        self._transact(lambda connection: write_receipts(connection, self.source, self._leftover))

    def _transact(self, work: Callable[[Connection], Result]) -> Result:
        """Messages are held through an outage: giving them back would use up a queue's delivery limit."""
        while True:
            try:
                with self.database.begin() as connection:
                    return work(connection)
            except OperationalError as error:
                problem = database_error(self.database, error)
                if self.stopping():
                    raise problem from None
                log.warning("%s Trying again.", problem.cause)
                self.channel.connection.sleep(RETRY_SECONDS)
