"""Whatever a member is shown must be the same whether or not anybody else's data exists."""

import re

from sqlalchemy import delete, select

from fixhunt.github.installations import Listed
from fixhunt.store.findings import FindingRow
from fixhunt.store.scans import ScanRow
from jobs.errors.table import ErrorGroupRow
from jobs.installations.erasure import erase_repositories, erase_spending
from jobs.queue.table import JobRow
from jobs.repositories import InstallationRow
from tests.dashboard.seeding import SHOP, VAULT, seed

# What differs from one request to the next.
PASSING = re.compile(r'<time.*?</time>|name="once" value="[^"]*"|\d+ min|[\d.]+ s\b')
SEARCHES = [
    "/findings?q=vault",
    "/findings?tool=ruff&rule=RUF005",
    "/rules/ruff",
    "/jobs?kind=all",
    "/installations?q=vault",
    *(f"/{section}?repository=acme/vault" for section in ("scans", "jobs", "errors")),
]


def lists(app):
    plain = {rule.rule for rule in app.url_map.iter_rules() if "GET" in rule.methods and not rule.arguments}
    others = ("/login", "/setup", "/healthz", "/metrics", "/installations/", "/errors/unreadable")
    return sorted(path for path in plain if not path.startswith(others))


def shown(client, paths):
    answers = {path: client.get(path) for path in paths}
    return {path: (each.status_code, PASSING.sub("", each.text)) for path, each in answers.items()}


def erase_all_but_the_shop(engine, seeded):
    with engine.begin() as connection:
        erase_repositories(connection, [Listed(id=VAULT.id, full_name=VAULT.full_name)])
        connection.execute(delete(ScanRow).filter_by(id=seeded.scans["terminal"]))
        connection.execute(delete(ErrorGroupRow).filter_by(id=seeded.errors["unrouted"]))
        connection.execute(delete(InstallationRow).where(InstallationRow.id != SHOP.installation_id))
        operators = [seeded.tasks[name] for name in ("hunt", "cancelled", "waiting")]
        connection.execute(delete(JobRow).where(JobRow.id.in_(operators)))
        erase_spending(connection, operators)


def test_others_data_changes_no_page_of_a_member(app, service, operator, member):
    seeded, mona = seed(service.database), member(writes=[SHOP])
    scans = [seeded.scans[name] for name in ("hostile", "terminal")]
    tasks = [seeded.tasks[name] for name in ("hostile", "failed", "hunt")]
    with service.database.connect() as connection:
        findings = connection.scalars(select(FindingRow.id).where(FindingRow.scan_id.in_(scans))).all()
        related = connection.scalars(select(FindingRow.id).where(FindingRow.id.not_in(findings))).all()
    others = [
        *(f"/scans/{each}{tail}" for each in scans for tail in ("", "/safe.patch")),
        *(f"{start}{each}" for each in tasks for start in ("/jobs/", "/scans/new?like=")),
        *(f"/errors/{seeded.errors[name]}" for name in ("hostile", "unrouted")),
        *(f"/findings/{each}" for each in findings),
    ]
    paths = [*lists(app), *SEARCHES, *(f"/findings/{each}" for each in related), *others]
    assert {operator.get(path).status_code for path in others} == {200}
    before = shown(mona, paths)
    assert {path for path, (status, _) in before.items() if status != 200} == set(others)
    assert "Acme/Shop" in before["/scans"][1]
    assert "example/mid-model" in before["/models"][1]  # of a repair, which knows its repository only by name

    for task in [*tasks, seeded.tasks["waiting"]]:
        assert {mona.post(f"/jobs/{task}/{action}").status_code for action in ("cancel", "retry")} == {404}
    for client, name in [(mona, VAULT.full_name), (mona, ""), (member(reads=[SHOP]), SHOP.full_name)]:
        hunt = {"repository": name, "tool": "ruff", "rule": "SIM300"}
        assert client.post("/hunts/new", data=hunt).status_code == 403
        url = f"{service.settings.github.server_url}/{name or 'a/stranger'}"
        assert client.post("/scans/new", data={"url": url}).status_code == 403
    assert member(reads=[SHOP]).post(f"/jobs/{seeded.tasks['running']}/cancel").status_code == 403

    erase_all_but_the_shop(service.database, seeded)
    for path, after in shown(mona, paths).items():
        assert before[path] == after, path
