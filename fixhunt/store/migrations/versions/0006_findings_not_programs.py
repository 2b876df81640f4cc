"""Stop adding up programs, of which every hunt tries the same again, and keep the names of rules.

It imports nothing of fixhunt's, so that it goes on doing what it did when it was released.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

RETIRED, ANY = -2, -3
# Each summary's key, and whether it also sums over all audiences.
SUMMARIES = {
    "counts_by_cause": ("tool, rule, cause, release, kind, grade, audience", False),
    "counts_by_facet": ("audience, tool, release, kind, grade", True),
    "counts_by_rule": ("audience, tool, rule", True),
}
INDEXES = {"ix_counts_by_cause_facets": "counts_by_cause", "ix_counts_by_facet_in_order": "counts_by_facet"}
COUNTED = "audience, tool, release, rule, cause, kind, grade"


def upgrade() -> None:
    op.add_column("hunted_rules", sa.Column("name", sa.Text, nullable=False, server_default=""))
    for statement in _sqlite() if op.get_bind().dialect.name == "sqlite" else _postgresql():
        op.execute(statement)
    for index, table in INDEXES.items():
        op.drop_index(index, table)
    for table in SUMMARIES:
        op.execute(f"ALTER TABLE {table} DROP COLUMN programs")
    for index, table in INDEXES.items():
        op.create_index(index, table, ["tool", "release", "kind", "grade", "audience", "findings", "scanned"])


def _sqlite() -> list[str]:
    index = "INSERT INTO finding_words (rowid, words, audience) VALUES (new.id, new.words, new.audience);"
    forget = (
        "INSERT INTO finding_words (finding_words, rowid, words, audience)"
        " VALUES ('delete', old.id, old.words, old.audience);"
    )
    triggers = {
        "added AFTER INSERT": _count("new") + index,
        "deleted AFTER DELETE": _count("old") + forget,
        f"moved AFTER UPDATE OF {COUNTED}": _count("old") + _count("new"),
    }
    return [
        *(f"DROP TRIGGER finding_{when.split()[0]}" for when in triggers),
        *(f"CREATE TRIGGER finding_{when} ON findings BEGIN {body} END" for when, body in triggers.items()),
    ]


def _postgresql() -> list[str]:
    events = f"INSERT OR DELETE OR UPDATE OF {COUNTED}"
    return [
        "DROP FUNCTION count_finding CASCADE",
        f"""CREATE FUNCTION count_finding() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_advisory_xact_lock({int.from_bytes(b"fixhunt")});
            IF TG_OP <> 'INSERT' THEN {_count("old")} END IF;
            IF TG_OP <> 'DELETE' THEN {_count("new")} END IF;
            RETURN NULL;
        END $$""",
        f"CREATE TRIGGER counted AFTER {events} ON findings FOR EACH ROW EXECUTE FUNCTION count_finding()",
    ]


def _count(row: str) -> str:
    """Statements that add the `new` row to every summary, or take the `old` one out."""
    one = "1" if row == "new" else "-1"
    amounts = f"{one}, CASE WHEN {row}.scan_id IS NULL THEN 0 ELSE {one} END"
    statements = []
    for table, (key, summed) in SUMMARIES.items():
        sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in ("findings", "scanned"))
        own = ", ".join(f"{row}.{name}" for name in key.split(", "))
        for values in [own, own.replace(f"{row}.audience", str(ANY))] if summed else [own]:
            statements.append(
                f"INSERT INTO {table} ({key}, findings, scanned) SELECT {values}, {amounts}"
                f" WHERE {row}.audience <> {RETIRED} ON CONFLICT ({key}) DO UPDATE SET {sums};"
            )
            if row == "old":
                statements.append(f"DELETE FROM {table} WHERE ({key}) = ({values}) AND findings = 0;")
    return "\n".join(statements)
