"""Make findings quick to list, count and search, and keep what hunts tried.

It imports nothing of fixhunt's, so that it goes on doing what it did when it was released.
"""

import hashlib
import re
import unicodedata
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

BANK, OPERATOR, RETIRED, ANY = 0, -1, -2, -3
# Each summary's key, and whether it also sums over all audiences.
SUMMARIES = {
    "counts_by_cause": (("tool", "rule", "cause", "release", "kind", "grade", "audience"), False),
    "counts_by_facet": (("audience", "tool", "release", "kind", "grade"), True),
    "counts_by_rule": (("audience", "tool", "rule"), True),
}
COUNTED = "audience, tool, release, rule, cause, kind, grade, programs"


def upgrade() -> None:
    op.execute("CREATE TABLE earlier_findings AS SELECT * FROM findings")
    op.drop_table("findings")
    findings = _create_findings()
    for table, (key, _) in SUMMARIES.items():
        op.create_table(
            table,
            *(sa.Column(name, sa.BigInteger if name == "audience" else sa.Text) for name in key),
            *_required(sa.Integer, "findings", "programs", "scanned"),
            sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
            sqlite_with_rowid=False,
        )
    facets = ["tool", "release", "kind", "grade", "audience", "findings", "programs", "scanned"]
    op.create_index("ix_counts_by_cause_facets", "counts_by_cause", facets)
    op.create_index("ix_counts_by_facet_in_order", "counts_by_facet", facets)
    op.create_index("ix_counts_by_rule_in_order", "counts_by_rule", ["tool", "rule", "audience"])
    op.create_table(
        "hunted_rules",
        *_required(sa.Text, "tool", "rule", "release", "remark"),
        *_required(sa.Boolean, "shipped"),
        *_required(sa.Integer, "programs", "fixed"),
        sa.PrimaryKeyConstraint("tool", "rule", "release", "shipped", name="pk_hunted_rules"),
    )
    op.create_table(
        "shipped_sweeps",
        *_required(sa.Text, "tool", "release", "digest"),
        *_required(sa.Boolean, "counted"),
        sa.PrimaryKeyConstraint("tool", name="pk_shipped_sweeps"),
    )
    for statement in _sqlite() if op.get_bind().dialect.name == "sqlite" else _postgresql():
        op.execute(statement)
    _carry_over(findings)
    op.drop_table("earlier_findings")


def _carry_over(findings: sa.Table) -> None:
    """After the triggers, which then count and index each finding."""
    connection, banked = op.get_bind(), set()
    earlier = sa.Table("earlier_findings", sa.MetaData(), autoload_with=connection)
    as_json = sa.type_coerce(earlier.c.evidence, sa.JSON)
    query = sa.select(earlier.c.scan_id, earlier.c.tool, earlier.c.release, as_json)
    for scan_id, tool, release, evidence in connection.execute(query.order_by(earlier.c.id)):
        in_bank = scan_id is None
        values = _columns(tool or "", release or "", evidence) | {
            "scan_id": scan_id,
            "audience": BANK if in_bank else OPERATOR,
            "digest": _digest(tool, evidence) if in_bank else None,
            "shipped": False,
            "found_here": in_bank,
        }
        if in_bank and (values["digest"], release) in banked:
            continue  # two hunts at once could store the same program twice
        banked.add((values["digest"], release))
        connection.execute(findings.insert(), values)


def _columns(tool: str, release: str, finding: dict[str, Any]) -> dict[str, Any]:
    reproducer, grade = finding.get("reproducer"), finding.get("grade")
    cause = (reproducer.get("cause") or "a checked program") if reproducer else "seen in a project"
    labels = {
        "tool": tool,
        "release": release,
        "rule": _label(finding["rule"]),
        "cause": _label(cause),
        "kind": finding["kind"],
        "grade": grade["label"] if grade else "none",
    }
    changed = finding["patch"].splitlines()[2:]
    if reproducer:
        lines = [*(line[1:] for line in changed if line.startswith("-")), *reproducer["program"].splitlines()]
    else:
        lines = [f"{site['file']}:{site['line']}" for site in finding["sites"]]
    return labels | {
        "programs": reproducer.get("programs", 1) if reproducer else 0,
        "effect": _label(finding["effect"]),
        "excerpt": _label(next(filter(None, map(str.strip, lines)), "")),
        "words": _words(labels, finding, changed),
        "evidence": finding,
    }


def _label(text: str) -> str:
    return text[:200].encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def _digest(tool: str, finding: dict[str, Any]) -> str:
    program = finding["reproducer"]["program"] if finding.get("reproducer") else finding["patch"]
    return hashlib.sha256(ascii((tool, finding["rule"], program)).encode()).hexdigest()[:16]


def _words(labels: dict[str, str], finding: dict[str, Any], changed: list[str]) -> str:
    parts = [
        finding["rule"],
        " ".join(re.findall(r"[A-Z][a-z]+", finding["rule"])),
        finding["effect"],
        (finding.get("reproducer") or {}).get("program", ""),
        "\n".join(line[1:] for line in changed if line.startswith(("+", "-"))),
        " ".join(dict.fromkeys(f"{site['file']} {site.get('message', '')}" for site in finding["sites"])),
        " ".join(finding.get("tests", ())),
    ]
    text = " ".join([labels["tool"], labels["cause"], *(part[:2000] for part in parts)])
    facets = [f"{name} {labels[name]}".encode() for name in ("tool", "release", "rule", "kind", "grade")]
    words = [f"3{hashlib.sha256(facet).hexdigest()[:10]}" for facet in facets]
    for word in re.findall(r"[^\W\d_]+|\d+|\S", unicodedata.normalize("NFC", text).casefold()):
        spelled = re.sub(
            "[^a-z0-9]", lambda sign: "0" + sign[0].encode(errors="surrogatepass").hex(), word[:64]
        )
        words.append(f"1{spelled}" if word.isdecimal() else spelled)
    return " ".join(words)


def _create_findings() -> sa.Table:
    findings = op.create_table(
        "findings",
        sa.Column("id", sa.Integer),
        sa.Column("scan_id", sa.Integer),
        *_required(sa.BigInteger, "audience"),
        *_required(sa.Text, "tool", "release", "rule", "cause", "kind", "grade"),
        *_required(sa.Integer, "programs"),
        sa.Column("digest", sa.Text),
        *_required(sa.Boolean, "shipped", "found_here"),
        *_required(sa.Text, "effect", "excerpt", "words"),
        *_required(sa.JSON, "evidence"),
        sa.PrimaryKeyConstraint("id", name="pk_findings"),
        sa.UniqueConstraint("digest", "release", name="uq_findings_digest_release"),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name="fk_findings_scan_id", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_findings_scan_id", "findings", ["scan_id"])
    by_cause = ["tool", "rule", "cause", "id", "audience", "release", "kind", "grade"]
    op.create_index("ix_findings_by_cause", "findings", by_cause)
    return findings


def _required(kind: type, *names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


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
        "reworded AFTER UPDATE OF words, audience": forget + index,
    }
    return [
        # Without an index of its own, a prefix costs as much as it has matches, however few are asked for.
        "CREATE VIRTUAL TABLE finding_words USING fts5 (words, audience, content=findings, content_rowid=id,"
        " tokenize=ascii, columnsize=0, prefix='1 2 3 4 5 6 7 8')",
        *(f"CREATE TRIGGER finding_{when} ON findings BEGIN {body} END" for when, body in triggers.items()),
    ]


def _postgresql() -> list[str]:
    # One writer at a time: two that took the summaries' rows in different orders would deadlock.
    lock = int.from_bytes(b"fixhunt")
    events = f"INSERT OR DELETE OR UPDATE OF {COUNTED}"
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
    amounts = f"{sign}1, {sign}{row}.programs, CASE WHEN {row}.scan_id IS NULL THEN 0 ELSE {sign}1 END"
    statements = []
    for table, (key, summed) in SUMMARIES.items():
        names = ", ".join(key)
        sums = ", ".join(f"{n} = {table}.{n} + excluded.{n}" for n in ("findings", "programs", "scanned"))
        for audience in [f"{row}.audience", *([str(ANY)] if summed else [])]:
            values = ", ".join(audience if name == "audience" else f"{row}.{name}" for name in key)
            statements.append(
                f"INSERT INTO {table} ({names}, findings, programs, scanned) SELECT {values}, {amounts}"
                f" WHERE {row}.audience <> {RETIRED} ON CONFLICT ({names}) DO UPDATE SET {sums};"
            )
            if row == "old":
                statements.append(f"DELETE FROM {table} WHERE ({names}) = ({values}) AND findings = 0;")
    return "\n".join(statements)
