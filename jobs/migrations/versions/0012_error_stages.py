"""Give refused issues and overflow groups stages of their own, and wake the errors that were stuck."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

UPDATES = [
    "SET stage = 'overflow' WHERE fingerprint = 'fixhunt.overflow' AND stage = 'buffered'",
    "SET stage = 'unfiled' WHERE stage = 'unrouted' AND repository <> ''",
    "SET retry_at = last_seen WHERE stage = 'unfiled' AND remark NOT LIKE 'It was cancelled%'",
    # Their triage was cancelled.
    "SET retry_at = last_seen WHERE stage = 'buffered' AND triaged_count IS NOT NULL",
]


def upgrade() -> None:
    op.add_column("error_groups", sa.Column("allowed", sa.JSON))
    op.add_column("error_groups", sa.Column("pending_versions", sa.JSON))
    op.add_column("error_groups", sa.Column("retry_at", sa.DateTime(timezone=True)))
    op.create_index("ix_error_groups_retry_at", "error_groups", ["retry_at"])
    for change in UPDATES:
        op.execute(f"UPDATE error_groups {change}")
