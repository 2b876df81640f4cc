"""Keep what checks and hunts stored from members and the static site.

Any of it may have been made from someone's own files, and nothing records which.
"""

from alembic import op

revision = "0005"
down_revision = "0004"

BANK, OPERATOR = 0, -1


def upgrade() -> None:
    found_here = f"scan_id IS NULL AND found_here AND NOT shipped AND audience = {BANK}"
    op.execute(f"UPDATE findings SET audience = {OPERATOR} WHERE {found_here}")
