"""Counts of findings, so that no page adds up the findings themselves.

Triggers keep them, through cascades too, and keep the index of words. A row that counts nothing is deleted.
Like the tables, the triggers are declared here and made by a migration, and a test compares the two.
"""

from sqlalchemy import BigInteger, Connection, Index, PrimaryKeyConstraint, Text, event
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from fixhunt.store.findings import Audience

_FACETS = "tool", "release", "kind", "grade", "audience", "findings", "scanned"
_COUNTED = "audience, tool, release, rule, cause, kind, grade"


class Counts:
    audience: Mapped[int] = mapped_column(BigInteger)
    tool: Mapped[str] = mapped_column(Text)
    findings: Mapped[int]
    scanned: Mapped[int]  # the findings that are a scan's


class CauseCountRow(Counts, Base):
    """The counts for each root cause, in the order of the list. It has no rows for `Audience.ANY`."""

    __tablename__ = "counts_by_cause"
    __table_args__ = (
        PrimaryKeyConstraint("tool", "rule", "cause", "release", "kind", "grade", "audience"),
        Index("ix_counts_by_cause_facets", *_FACETS),
        {"sqlite_with_rowid": False},
    )

    rule: Mapped[str] = mapped_column(Text)
    cause: Mapped[str] = mapped_column(Text)
    release: Mapped[str] = mapped_column(Text)
    kind: Mapped[str] = mapped_column(Text)
    grade: Mapped[str] = mapped_column(Text)


class FacetCountRow(Counts, Base):
    __tablename__ = "counts_by_facet"
    __table_args__ = (
        PrimaryKeyConstraint("audience", "tool", "release", "kind", "grade"),
        Index("ix_counts_by_facet_in_order", *_FACETS),
        {"sqlite_with_rowid": False},
    )

    release: Mapped[str] = mapped_column(Text)
    kind: Mapped[str] = mapped_column(Text)
    grade: Mapped[str] = mapped_column(Text)


class RuleCountRow(Counts, Base):
    __tablename__ = "counts_by_rule"
    __table_args__ = (
        PrimaryKeyConstraint("audience", "tool", "rule"),
        Index("ix_counts_by_rule_in_order", "tool", "rule", "audience"),
        {"sqlite_with_rowid": False},
    )

    rule: Mapped[str] = mapped_column(Text)


@event.listens_for(Base.metadata, "after_create")
def _create_triggers(_metadata: object, connection: Connection, **_: object) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    for statement in _sqlite_statements() if is_sqlite else _postgresql_statements():
        connection.exec_driver_sql(statement)


def _sqlite_statements() -> list[str]:
    index = "INSERT INTO finding_words (rowid, words, audience) VALUES (new.id, new.words, new.audience);"
    forget = (
        "INSERT INTO finding_words (finding_words, rowid, words, audience)"
        " VALUES ('delete', old.id, old.words, old.audience);"
    )
    triggers = {
        "added AFTER INSERT": _count("new") + index,
        "deleted AFTER DELETE": _count("old") + forget,
        f"moved AFTER UPDATE OF {_COUNTED}": _count("old") + _count("new"),
        "reworded AFTER UPDATE OF words, audience": forget + index,
    }
    return [
        # Without an index of its own, a prefix costs as much as it has matches, however few are asked for.
        "CREATE VIRTUAL TABLE finding_words USING fts5 (words, audience, content=findings, content_rowid=id,"
        " tokenize=ascii, columnsize=0, prefix='1 2 3 4 5 6 7 8')",
        *(f"CREATE TRIGGER finding_{when} ON findings BEGIN {body} END" for when, body in triggers.items()),
    ]


def _postgresql_statements() -> list[str]:
    # One writer at a time: two that took the summaries' rows in different orders would deadlock.
    lock = int.from_bytes(b"fixhunt")
    events = f"INSERT OR DELETE OR UPDATE OF {_COUNTED}"
    return [
        f"""CREATE FUNCTION count_finding() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            PERFORM pg_advisory_xact_lock({lock});
            IF TG_OP <> 'INSERT' THEN {_count("old")} END IF;
            IF TG_OP <> 'DELETE' THEN {_count("new")} END IF;
            RETURN NULL;
        END $$""",
        f"CREATE TRIGGER counted AFTER {events} ON findings FOR EACH ROW EXECUTE FUNCTION count_finding()",
        "CREATE INDEX finding_words ON findings USING gin (array_to_tsvector(string_to_array(words, ' ')))",
    ]


def _count(row: str) -> str:
    """Statements that add the `new` row to every summary, or take the `old` one out."""
    sign = "" if row == "new" else "-"
    amounts = f"{sign}1, CASE WHEN {row}.scan_id IS NULL THEN 0 ELSE {sign}1 END"
    statements = []
    for summary in (CauseCountRow, FacetCountRow, RuleCountRow):
        table, key = summary.__tablename__, [column.name for column in summary.__table__.primary_key]
        summed = summary is not CauseCountRow
        names = ", ".join(key)
        sums = ", ".join(f"{n} = {table}.{n} + excluded.{n}" for n in ("findings", "scanned"))
        for audience in [f"{row}.audience", *([str(Audience.ANY)] if summed else [])]:
            values = ", ".join(audience if name == "audience" else f"{row}.{name}" for name in key)
            statements.append(
                f"INSERT INTO {table} ({names}, findings, scanned) SELECT {values}, {amounts}"
                f" WHERE {row}.audience <> {Audience.RETIRED} ON CONFLICT ({names}) DO UPDATE SET {sums};"
            )
            if row == "old":
                statements.append(f"DELETE FROM {table} WHERE ({names}) = ({values}) AND findings = 0;")
    return "\n".join(statements)
