"""Keep which releases of the watched linters were swept, and what changed in each."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "watched_releases",
        sa.Column("tool", sa.Text),
        sa.Column("release", sa.Text),
        sa.Column("job_id", sa.Text, nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("swept_at", sa.DateTime(timezone=True)),
        sa.Column("previous", sa.Text),
        sa.Column("new_ids", sa.JSON, nullable=False),
        sa.Column("fixed_ids", sa.JSON, nullable=False),
        sa.Column("findings", sa.Integer, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("tool", "release", name="pk_watched_releases"),
    )
