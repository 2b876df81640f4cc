"""The tables behind the pages of findings, on both databases."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
from sqlalchemy import delete, insert, select

from fixhunt.domain.finding import Grade, Kind, Label, Reproducer
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import OWN_BUILD, Problem, Tool
from fixhunt.settings import load_settings
from fixhunt.store import listing, shipped, totals
from fixhunt.store.bank import bank_findings
from fixhunt.store.bank_rows import deposit, found_here, keep_hunt
from fixhunt.store.findings import FindingRow
from fixhunt.store.hunted import HuntedRuleRow
from fixhunt.store.rules import SweepState, counts_by_rule, linters, rules_with_findings
from fixhunt.store.scans import ScanRow, save_scan
from fixhunt.store.search import terms_of
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.sheets import load_sheet
from fixhunt.store.shipped_rows import SweepRow, copy_shipped_sweeps
from fixhunt.store.summaries import CauseCountRow, FacetCountRow, RuleCountRow
from jobs.scans.table import RepositoryScanRow
from jobs.service import open_service_database
from tests.report.samples import FINDING, GUILTY
from tests.servers.postgres import postgres

OLD, NEW = Tool("ruff", "1.0"), Tool("ruff", "2.0")
EVERYTHING, NO_REPOSITORY, ALL = FindingReader(None), FindingReader(()), FindingFilter()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request, tmp_path_factory):
    def opened(url):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DATABASE_URL", url)
            engine = open_service_database(load_settings())
        yield engine
        engine.dispose()

    if request.param == "sqlite":
        yield from opened(f"sqlite:///{tmp_path_factory.mktemp('listing')}/db")
    else:
        with postgres() as url:
            yield from opened(url)


@pytest.fixture
def engine(database):
    yield database
    with database.begin() as connection:
        for table in (ScanRow, FindingRow, HuntedRuleRow, SweepRow):
            connection.execute(delete(table))
        for summary in (CauseCountRow, FacetCountRow, RuleCountRow):
            assert connection.execute(select(summary)).all() == []


def shown(program, rule="A1", cause="scope", programs=1, **changes):
    reproducer = Reproducer("program.py", program, "", "Python", cause=cause, programs=programs)
    return replace(FINDING, rule=rule, reproducer=reproducer, sites=(), patch="", tests=(), **changes)


def hunt(tool, *findings, rules=()):
    return HuntResult(tool, rules=(*(RuleHunt(each.rule, 9, 4, (each,)) for each in findings), *rules))


def scan(engine, repository_id, findings, tool=OLD):
    scan_id = save_scan(engine, replace(GUILTY, tool=tool, findings=tuple(findings)), source="shop")
    tie = {"job_id": str(scan_id), "scan_id": scan_id, "repository_id": repository_id, "full_name": "a/b"}
    with engine.begin() as connection:
        connection.execute(insert(RepositoryScanRow).values(tie))
    return scan_id


def groups(engine, reader=EVERYTHING, selection=ALL, edge=None, backwards=False, limit=100):
    with engine.connect() as connection:
        known = totals.facets(connection, reader)
        return listing.groups(connection, reader, selection, known, edge, backwards=backwards, limit=limit)


def search(engine, text, reader=EVERYTHING, selection=ALL, edge=None, backwards=False):
    with engine.connect() as connection:
        terms = terms_of(connection, text)
        found = listing.entries(connection, reader, selection, terms, edge, backwards=backwards, limit=100)
        return [entry.id for entry in found]


def sheet(engine, name, reader=NO_REPOSITORY):
    with engine.connect() as connection:
        return load_sheet(connection, reader, str(name))


@pytest.fixture
def ship(tmp_path_factory, monkeypatch):
    def ship(result):
        monkeypatch.setattr(shipped, "FOLDER", tmp_path_factory.mktemp("sweeps"))
        (shipped.FOLDER / "ruff.json").write_text(shipped.sweep_text(result.tool, result))

    return ship


def test_groups_and_totals_agree_with_the_findings_after_scans_are_deleted(engine, monkeypatch):
    chance, kinds = random.Random(1), [Kind.BREAKS_SYNTAX, Kind.CHANGES_BEHAVIOR]
    scans, causes = [], ["string form", "scope", "edge value"]
    for number in range(12):
        tool = chance.choice([OLD, NEW, Tool("biome", "1.0")])
        grade = chance.choice([None, Grade(Label.REAL)])
        some = [
            replace(FINDING, rule=chance.choice("ABc"), kind=chance.choice(kinds), grade=grade) for _ in "ab"
        ]
        scans.append(scan(engine, [None, 7, 2**40][number % 3], some, tool))
        deposit(
            engine, tool, [shown(str(number % 5), chance.choice("AB"), chance.choice(causes), number + 1)]
        )
    with engine.begin() as connection:
        connection.execute(delete(ScanRow).where(ScanRow.id.in_(scans[::4])))
        ties = dict(
            connection.execute(select(RepositoryScanRow.scan_id, RepositoryScanRow.repository_id)).all()
        )
        rows = connection.execute(select(FindingRow).order_by(FindingRow.id)).all()
    selections = [
        ALL,
        FindingFilter("ruff", "1.0"),
        FindingFilter(kind=kinds[0], grade="real"),
        FindingFilter(rule="A"),
    ]
    for ids, selection, limit in product([None, (), (7,)], selections, [0, 1000]):
        monkeypatch.setattr(listing, "FEW", limit)  # each way to read them
        monkeypatch.setattr(totals, "MANY_REPOSITORIES", limit)
        reader = FindingReader(ids)
        seen = [row for row in rows if ids is None or not row.scan_id or ties[row.scan_id] in ids]
        wanted = [row for row in seen if all(getattr(row, k) == v for k, v in selection.given.items())]
        found = groups(engine, reader, selection)
        keys = [(row.tool, row.rule, row.cause) for row in wanted]
        assert {each.newest.key: each.count.findings for each in found} == Counter(keys)
        for group in found:
            members = [row for key, row in zip(keys, wanted, strict=True) if key == group.newest.key]
            assert group.newest.id == max(members, key=lambda row: (row.release, row.id)).id
            assert {group.newest.release, *group.earlier} == {row.release for row in members}
        levels = [each.newest.likelihood for each in found]
        assert levels == sorted(levels)
        for index in {len(found) // 2} if found else ():
            edge = found[index].newest.key
            assert groups(engine, reader, selection, edge, limit=2) == found[index + 1 :][:2]
            assert groups(engine, reader, selection, edge, backwards=True) == found[:index][::-1]
        with engine.connect() as connection:
            total = totals.total(totals.facets(connection, reader))
            assert rules_with_findings(connection, reader) == {(row.tool, row.rule) for row in seen}
        assert (total.findings, total.scanned) == (len(seen), sum(bool(row.scan_id) for row in seen))


def test_a_search_takes_every_sign_as_text_and_ignores_case(engine):
    programs = ["rate = '100%'", "a_b = 1005", "axb = 'Straße É café'", 'NEAR(x) OR "q"* \\ \0 \udce9']
    percent, underscore, accent, odd = deposit(engine, OLD, [shown(text, effect="") for text in programs])
    (camel,) = deposit(engine, NEW, [shown("", "style/useTemplate", "edge value", effect="")])
    keep_hunt(engine, hunt(NEW, rules=[RuleHunt("style/useTemplate", 1, name="in-dict-keys")]))
    expected = {
        "In-Dict-Keys": [camel],
        "dict-k edge": [camel],
        "dict rate": [],
        "%": [percent],
        "100%": [percent],
        "100": [underscore, percent],
        "_": [underscore],
        "A_B": [underscore],
        "b_a": [],
        "STRASSE e\u0301": [accent],
        "stra caf": [accent],
        "rate axb": [],
        'near( or "q"*': [odd],
        "\\": [odd],
        "template": [camel],
        "STYLE/usetemp edge": [camel],
    }
    assert {text: search(engine, text) for text in expected} == expected
    assert search(engine, "ruff", selection=FindingFilter(release="2.0")) == [camel]
    assert search(engine, "ruff", edge=accent) == [underscore, percent]
    assert search(engine, "ruff", edge=accent, backwards=True) == [odd, camel]


def test_a_scans_finding_is_its_readers_alone_and_its_id_is_never_used_again(engine):
    scan_id = scan(engine, 7, [replace(FINDING, effect="secret")])
    (found,) = search(engine, "secret", FindingReader([7]))
    assert sheet(engine, found, FindingReader([7])).scan.command == GUILTY.command
    assert (search(engine, "secret", FindingReader([8])), sheet(engine, found, FindingReader([8]))) == (
        [],
        None,
    )
    with engine.begin() as connection:
        connection.execute(delete(ScanRow).filter_by(id=scan_id))
    assert deposit(engine, OLD, [shown("")])[0] > found
    assert search(engine, "secret") == []


def test_the_shipped_bank_is_never_doubled_and_its_links_outlive_an_upgrade(engine, ship):
    stays, goes, graded = shown("stays"), shown("goes", "B2"), shown("ours", "C3", grade=Grade(Label.REAL))
    ship(hunt(OLD, stays, goes, replace(graded, grade=None)))
    (ours,) = deposit(engine, OLD, [graded])
    copy_shipped_sweeps(engine)
    copy_shipped_sweeps(engine)
    assert deposit(engine, OLD, [replace(graded, grade=None)]) == [ours]
    first = groups(engine)
    assert [(each.count.findings, each.newest.grade) for each in first] == [
        (1, "none"),
        (1, "none"),
        (1, "real"),
    ]
    assert [finding.rule for _, finding in found_here(engine, "ruff")] == ["C3"]

    ship(hunt(NEW, stays))
    copy_shipped_sweeps(engine)
    listed = [(each.newest.rule, each.newest.release, each.count.findings) for each in groups(engine)]
    assert listed == [("A1", "2.0", 1), ("C3", "1.0", 1)]
    linked = [sheet(engine, each.newest.name) for each in first]
    assert [(each.entry.release, each.retired) for each in linked] == [
        ("2.0", False),
        ("1.0", True),
        ("1.0", False),
    ]
    assert all(sheet(engine, each.newest.id) for each in first)
    assert search(engine, "goes") == []


def test_a_rule_is_swept_never_triggered_or_has_findings(engine, ship):
    idle, failed = RuleHunt("IDLE", 5, 0, remark="no example runs"), RuleHunt("BAD", trouble=Problem("No."))
    ship(hunt(OLD, shown("a", programs=3), rules=[RuleHunt("OK", 20, 10), idle, RuleHunt("LATE", 2), failed]))
    copy_shipped_sweeps(engine)
    assert keep_hunt(engine, hunt(NEW, rules=[RuleHunt("LATE", 8, 6)])) == []
    keep_hunt(engine, hunt(NEW, rules=[RuleHunt("LATE", 1, 0), RuleHunt("A1", 1, 0)]))
    keep_hunt(engine, hunt(Tool("ruff", "0.4"), rules=[RuleHunt("OK", 90, 80)]))
    assert keep_hunt(engine, hunt(replace(NEW, origin=OWN_BUILD), shown("b", "OWN"))) == []
    with engine.connect() as connection:
        counts = counts_by_rule(connection, NO_REPOSITORY, "ruff")
        (ruff,) = linters(connection, counts)
    assert (counts["ruff", "A1"].findings, ruff.lacks_counts) == (1, False)
    assert [(rule.name, rule.state, rule.release, rule.fixed) for rule in ruff.having(*SweepState)] == [
        ("A1", SweepState.WITH_FINDINGS, "1.0", 4),
        ("LATE", SweepState.SWEPT, "2.0", 6),
        ("OK", SweepState.SWEPT, "1.0", 10),
        ("IDLE", SweepState.NEVER_TRIGGERED, "1.0", 0),
    ]


def test_risk_forgets_what_only_an_earlier_fixhunt_shipped(ship):
    engine = open_service_database(load_settings())
    ship(hunt(OLD, shown("old")))
    copy_shipped_sweeps(engine)
    deposit(engine, NEW, [shown("ours", "B2")])
    ship(hunt(NEW, shown("new", "C3")))
    known = bank_findings(load_settings(), "ruff")
    assert {release: [each.rule for each in found] for release, found in known.items()} == {
        "2.0": ["C3", "B2"]
    }
