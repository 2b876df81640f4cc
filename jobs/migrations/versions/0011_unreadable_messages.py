"""Create the table of AMQP messages that were no events."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "unreadable_messages",
        sa.Column("digest", sa.Text),
        sa.Column("routing_key", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("excerpt", sa.Text, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("last_seen", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_unreadable_messages"),
    )
    op.create_index("ix_unreadable_messages_last_seen", "unreadable_messages", ["last_seen"])
