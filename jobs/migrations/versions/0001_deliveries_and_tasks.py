"""Create the tables of deliveries and of the tasks that they ask for."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
    )
    op.create_table(
        "tasks",
        sa.Column("id", sa.Text),
        sa.Column("delivery_id", sa.Text, nullable=False),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("head_sha", sa.Text),
        sa.Column("check_run_id", sa.BigInteger),
        sa.Column("scan_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_tasks"),
        sa.ForeignKeyConstraint(
            ["delivery_id"], ["deliveries.id"], name="fk_tasks_delivery_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name="fk_tasks_scan_id", ondelete="SET NULL"),
    )
    op.create_index("ix_tasks_delivery_id", "tasks", ["delivery_id"])
    op.create_index("ix_tasks_state", "tasks", ["state"])
