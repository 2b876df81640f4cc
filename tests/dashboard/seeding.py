"""Fills a service's database with rows of every kind that the dashboard shows, hostile text included."""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from sqlalchemy import insert
from sqlalchemy.orm import Session

from fixhunt.domain.finding import Grade, Kind, Label, Purpose, Reproducer, SearchRun, Site, UpstreamMatch
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Coverage, Problem, RuleResult, SafeSite, ScanResult, Tool, Verdict
from fixhunt.domain.spend import Role, Usage
from fixhunt.github.repository import RepositoryRef
from fixhunt.store.bank_rows import deposit
from fixhunt.store.ledger import JobLedger
from fixhunt.store.scans import save_scan
from jobs.columns import now
from jobs.errors.repair import RepairSpec
from jobs.errors.triage import TriageSpec
from jobs.hunts.hunt import HuntSpec
from jobs.queue.log import JobLogRow
from jobs.queue.outbox import row_of
from jobs.queue.table import JobRow
from jobs.queue.view import UNFINISHED, JobState
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.scans.scan import ScanSpec
from jobs.scans.table import RepositoryScanRow
from tests.dashboard.seeding_errors import HOSTILE, seed_errors
from tests.report.samples import CLEAN, FINDING, GUILTY, TEST

SHOP = RepositoryRef(501, 7001, "Acme/Shop")  # public
VAULT = RepositoryRef(501, 7002, "Acme/Vault")  # private; its rows hold the hostile text
SHA = "3f9c2ab47d1e08c65b7a90f2d4e6c8a1b3d5f7e9"

_SAFE_SITES = tuple(
    SafeSite(Site(file, line, 1, line, rule), coverage)
    for rule, file, coverage, count in [
        ("I001", "shop/cart.py", Coverage.EXERCISED, 3),
        ("UP006", "shop/cart.py", Coverage.EXERCISED, 9),
        ("UP006", "shop/billing/invoices.py", Coverage.NOT_EXERCISED, 5),
        ("RUF005", "shop/keys.py", Coverage.EXERCISED, 2),
        ("Q000", "shop/catalog/search.py", Coverage.SAME_SYNTAX_TREE, 12),
    ]
    for line in range(20, 20 + count)
)
_TRAIL = (
    SearchRun(1, Purpose.BASELINE, 0, False),
    SearchRun(3, Purpose.SEARCH, 32, True, changed=1, changed_tests=(TEST,)),
    SearchRun(6, Purpose.SEARCH, 2, False, 1, (TEST,)),
    SearchRun(7, Purpose.SEARCH, 1, True, 1, (TEST,), 1, (TEST,)),
    SearchRun(9, Purpose.CONFIRM, 1, True, 1, (TEST,), 1, (TEST,)),
)
SHOP_SCAN = replace(
    GUILTY,
    rules=(
        RuleResult("I001", 3, Verdict.NO_DIFFERENCE, 3),
        RuleResult("Q000", 12, Verdict.NO_DIFFERENCE, 12),
        RuleResult("RUF005", 3, Verdict.FINDING, 2),
        RuleResult("UP006", 14, Verdict.NO_DIFFERENCE, 14),
    ),
    findings=(replace(FINDING, trail=_TRAIL, grade=Grade(Label.REAL)),),
    safe_sites=_SAFE_SITES,
    sites_by_file={
        "shop/cart.py": 12,
        "shop/billing/invoices.py": 5,
        "shop/keys.py": 3,
        "shop/catalog/search.py": 12,
    },
)
HOSTILE_FINDING = replace(
    FINDING,
    sites=(Site(f"vault/{HOSTILE}.py", 12, 1, 12, "RUF005", HOSTILE),),
    patch=FINDING.patch.replace("# end", f"# {HOSTILE}"),
    effect=HOSTILE,
    tests=(HOSTILE,),
    before=Observation(0, HOSTILE, ""),
    after=Observation(1, f"{HOSTILE}\n" * 300, f"{HOSTILE}\0"),
    grade=Grade(Label.UNCLEAR, HOSTILE),
    upstream=(
        UpstreamMatch("javascript:window.ran=1", HOSTILE, "open"),
        UpstreamMatch("https://github.com/astral-sh/ruff/issues/1", "RUF005 changes the type", "closed"),
    ),
)


@dataclass(frozen=True)
class Seeded:
    """Ids, each by a name that says what the row is."""

    scans: dict[str, int]
    tasks: dict[str, str]
    errors: dict[str, int]


def seed(engine):
    _installations(engine)
    program = Reproducer("main.py", f"print({HOSTILE!r})\n", f"# {HOSTILE}\n", "Python 3.11", cause=HOSTILE)
    banked = replace(HOSTILE_FINDING, kind=Kind.BREAKS_SYNTAX, reproducer=program)
    deposit(engine, Tool("ruff", "0.16.0"), [banked])
    errors = seed_errors(engine, SHOP.full_name.lower(), VAULT.full_name.lower())
    undecided = ScanResult(tool=CLEAN.tool, problem=Problem("Set-up failed.", "Check `setup`.", HOSTILE))
    hostile = replace(
        SHOP_SCAN, findings=(replace(HOSTILE_FINDING, trail=_TRAIL),), command=HOSTILE, notes=(HOSTILE,)
    )
    scans, tasks = {"terminal": save_scan(engine, GUILTY, source="/home/dev/shop")}, {}
    for name, repository, result, hours in [
        ("undecided", SHOP, undecided, 50),
        ("clean", SHOP, CLEAN, 26),
        ("hostile", VAULT, hostile, 5),
        ("guilty", SHOP, SHOP_SCAN, 2),
        ("running", SHOP, None, 0.02),
    ]:
        state = JobState.DONE if result else JobState.RUNNING
        tasks[name] = _task(engine, ScanSpec(repository=repository), state, hours)
        if result:
            source = f"https://github.com/{repository.full_name}#{tasks[name]}"
            scans[name] = save_scan(engine, result, source=source)
        _tie(engine, tasks[name], scans.get(name), repository, hours)
    repair = RepairSpec(repository=RepositoryRef.named("acme/shop"), group=errors["offered"])
    triage = TriageSpec(repository=RepositoryRef.named("acme/vault"), groups=(errors["hostile"],))
    tasks |= {
        "repair": _task(engine, repair, JobState.DONE, 20, roles=(Role.FAST, Role.MID)),
        "failed": _task(engine, triage, JobState.FAILED, 4, last_error=HOSTILE),
        "hunt": _task(engine, HuntSpec(tool="ruff", rule="SIM300"), JobState.DONE, 8, roles=(Role.GEN,)),
        "cancelled": _task(engine, HuntSpec(tool="ruff", rule="C416"), JobState.CANCELLED, 7, cancelled=True),
        "waiting": _task(engine, HuntSpec(tool="biome", rule="style/useTemplate"), JobState.WAITING, 0),
    }
    return Seeded(scans, tasks, errors)


def _installations(engine):
    with Session(engine) as session, session.begin():
        session.add(InstallationRow(id=501, account="Acme"))
        session.add(InstallationRow(id=502, account="dormant", suspended=True))
        session.flush()
        for ref in (SHOP, VAULT):
            row = RepositoryRow(id=ref.id, installation_id=501, full_name=ref.full_name, private=ref is VAULT)
            session.add(row)


def _task(engine, order, state, hours, roles=(), **values):
    began = now() - timedelta(hours=hours)
    row = row_of(order) | {"state": state, "created_at": began} | values
    lines = []
    if state is not JobState.WAITING:
        row |= {"attempts": 1, "started_at": began, "lease_expires_at": now() + timedelta(days=1)}
        lines = [("info", "Checking out 3f9c2ab."), ("info", "Run 1: no fixes."), ("warning", HOSTILE)]
    if state not in UNFINISHED:
        row["finished_at"] = began + timedelta(seconds=74)
    if state in (JobState.FAILED, JobState.CANCELLED):
        row["ending"] = asdict(Problem(values.get("last_error", "It was cancelled.")))
    with engine.begin() as connection:
        connection.execute(insert(JobRow), row)
        for level, text in lines:
            connection.execute(insert(JobLogRow).values(job_id=row["id"], at=began, level=level, text=text))
    ledger = JobLedger(lambda: engine, f"task {row['id']}")
    ledger.enter_runs(11 if state is JobState.DONE else 0)
    for role in roles:
        ledger.enter(role, f"example/{role}-model", Usage(6, 2, 41_200, 3_900, 0.18))
    return row["id"]


def _tie(engine, job_id, scan_id, repository, hours):
    row = RepositoryScanRow(
        job_id=job_id,
        scan_id=scan_id,
        installation_id=repository.installation_id,
        repository_id=repository.id,
        full_name=repository.full_name,
        private=repository is VAULT,
        created_at=now() - timedelta(hours=hours),
        head_sha=SHA,
        pull_number=120 - int(hours),
    )
    with Session(engine) as session, session.begin():
        session.add(row)
