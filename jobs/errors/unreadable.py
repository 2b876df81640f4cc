"""Keeps the newest AMQP messages that were no events, since a broker may drop what is rejected."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import BigInteger, Connection, Text, delete, select
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from jobs.columns import Moment, now, upsert

MOST_KEPT = 1000


@dataclass(frozen=True, slots=True)
class UnreadableMessage:
    """Its texts are scrubbed and short."""

    digest: str  # of the whole body
    routing_key: str
    size: int  # in bytes
    reason: str
    excerpt: str


class UnreadableRow(Base):
    __tablename__ = "unreadable_messages"

    digest: Mapped[str] = mapped_column(Text, primary_key=True)
    routing_key: Mapped[str] = mapped_column(Text)
    size: Mapped[int] = mapped_column(BigInteger)
    reason: Mapped[str] = mapped_column(Text)
    excerpt: Mapped[str] = mapped_column(Text)
    count: Mapped[int] = mapped_column(BigInteger)  # of messages with this very body
    last_seen: Mapped[datetime] = mapped_column(Moment, index=True)


NEWEST_FIRST = (UnreadableRow.last_seen.desc(), UnreadableRow.digest)


def keep(connection: Connection, messages: Sequence[UnreadableMessage]) -> None:
    """In the caller's transaction. The oldest make room."""
    if not messages:
        return
    counts = Counter(message.digest for message in messages)
    distinct = {message.digest: message for message in messages}
    insert = upsert(connection, UnreadableRow)
    again = {"count": UnreadableRow.count + insert.excluded["count"], "last_seen": insert.excluded.last_seen}
    connection.execute(
        insert.on_conflict_do_update(index_elements=["digest"], set_=again),
        [{**asdict(distinct[each]), "count": counts[each], "last_seen": now()} for each in sorted(distinct)],
    )
    newest = select(UnreadableRow.digest).order_by(*NEWEST_FIRST).limit(MOST_KEPT).correlate(None)
    connection.execute(delete(UnreadableRow).where(UnreadableRow.digest.not_in(newest)))
