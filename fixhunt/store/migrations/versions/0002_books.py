"""Create the cache of answers and the ledger."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "answers",
        sa.Column("digest", sa.String(64)),
        sa.Column("answer", sa.JSON, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_answers"),
    )
    op.create_index("ix_answers_expires_at", "answers", ["expires_at"])
    counts = ["calls", "cached", "input_tokens", "output_tokens", "unpriced", "sandbox_runs"]
    op.create_table(
        "ledger",
        sa.Column("id", sa.Integer),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("role", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("dollars", sa.Double, nullable=False),
        *(sa.Column(name, sa.Integer, nullable=False) for name in counts),
        sa.PrimaryKeyConstraint("id", name="pk_ledger"),
    )
    op.create_index("ix_ledger_job", "ledger", ["job"])
