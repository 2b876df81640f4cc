from sqlalchemy import insert, select, update

from fixhunt.domain.result import ScanResult
from fixhunt.github.repository import RepositoryRef
from fixhunt.store.database import Base
from fixhunt.store.ledger import JobLedger
from fixhunt.store.scans import FindingRow, save_scan
from fixhunt.trial.prepare import cached_environment
from jobs.columns import now
from jobs.errors import tokens
from jobs.errors.publish import RefreshSpec
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, add_to_hour
from jobs.installations.reconcile import ReconcileSpec
from jobs.installations.welcome import WelcomeSpec
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import submit
from jobs.queue.log import JobLogRow
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState, JobView
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.scans.table import RepositoryScanRow
from tests.jobs.working import work
from tests.standin.registry import Installation


def add_group(service, name, count=1, **values):
    row = {"repository": name, "fingerprint": "f", "event": {}, "count": count, "pending": 0, **values}
    with service.database.begin() as connection:
        added = insert(ErrorGroupRow).values(first_seen=now(), last_seen=now(), **row)
        group = connection.scalar(added.returning(ErrorGroupRow.id))
        add_to_hour(connection, now().replace(hour=0), {group: count})
    return group


def fill(service, repository, installation_id):
    """A row in every table that a repository can have one in. Returns a running task."""
    name, database = repository.full_name, service.database
    ref = RepositoryRef(installation_id, repository.id, name)
    group = add_group(service, name.lower())
    tokens.create(database, [name])
    scan_id = save_scan(database, ScanResult(), source=repository.url)
    with database.begin() as connection:
        job_id = outbox.add(connection, WelcomeSpec(repository=ref))
        by_name = outbox.add(
            connection, RefreshSpec(repository=RepositoryRef.named(name.lower()), group=group)
        )
        connection.execute(update(JobRow).filter_by(id=job_id).values(state=JobState.RUNNING))
        connection.execute(update(JobRow).filter_by(id=by_name).values(state=JobState.DONE))
        connection.execute(insert(JobLogRow).values(job_id=job_id, at=now(), level="info", text=name))
        connection.execute(
            insert(FindingRow).values(scan_id=scan_id, rule="R", kind="k", evidence={"in": name})
        )
        owner = {"installation_id": installation_id, "repository_id": repository.id, "full_name": name}
        connection.execute(insert(RepositoryScanRow).values(job_id=job_id, scan_id=scan_id, **owner))
    for each in [job_id, by_name]:
        JobLedger(lambda: database, f"task {each}").enter_runs(1)
    return Attempt(service, *outbox.find(database, JobView.id == job_id))


def tables_with(service, text):
    with service.database.connect() as connection:
        return {
            table.name
            for table in Base.metadata.sorted_tables
            if text in repr(connection.execute(select(table)).all()).lower()
        }


def test_the_list_follows_github_whatever_the_order_of_events(app, registry):
    kept, flapping, _, late = registry.add_names(*(f"example/{name}" for name in "abcd"))
    late.installed = False
    created = registry.installation_event("created")
    app.follow(created, created)
    assert app.names == ["example/a", "example/b", "example/c"]

    late.installed = kept.private = True
    app.follow(registry.selection_event("added", flapping), registry.selection_event("removed", flapping))
    assert app.names == ["example/a", "example/b", "example/c", "example/d"]
    assert app.rows(RepositoryRow.private) == [False, False, False, True]

    flapping.installed = False
    app.follow(registry.selection_event("removed", flapping), registry.selection_event("added", flapping))
    assert app.names == ["example/a", "example/c", "example/d"]

    suspended = registry.installation_event("suspend")
    app.follow(suspended)
    assert (app.rows(InstallationRow.suspended), len(app.names)) == ([True], 3)
    app.follow(registry.installation_event("unsuspend"), suspended)
    assert app.rows(InstallationRow.suspended) == [False]

    app.follow(registry.installation_event("deleted"), created)
    assert tables_with(app.service, "example") == set()


def test_events_count_where_github_refuses_the_list(app, github, registry):
    github.failures["/installation/repositories"] = [404] * 3
    first, second = registry.add_names("example/a", "example/b")
    app.follow(registry.installation_event("created"), registry.selection_event("removed", first))
    registry.rename(second, "example/c")
    app.follow(registry.repository_event("renamed", second))
    assert app.names == ["example/c"]


def test_renames_and_transfers_carry_data_along_and_uninstalling_deletes_the_rest(app, registry):
    service = app.service
    a, b, moving = registry.add_names("example/A", "example/b", "example/c")
    app.follow(registry.installation_event("created"))
    running = fill(service, a, 99)
    fill(service, moving, 99)
    add_group(service, "example/b", 5, issue_number=7)
    shared, _ = tokens.create(service.database, ["example/b", "example/c"])

    # `a` takes the name that `b` leaves, and b's errors come in under its new name before the event does.
    registry.rename(b, "example/new")
    registry.rename(a, "example/b")
    add_group(service, "example/new", 2)
    registry.installations[100] = Installation("heir")
    registry.rename(moving, "heir/c", 100)
    app.follow(registry.selection_event("removed", moving), registry.repository_event("renamed", a))

    groups = app.rows(ErrorGroupRow.repository, ErrorGroupRow.count, ErrorGroupRow.issue_number)
    assert groups == [("example/b", 1, None), ("example/new", 7, 7), ("heir/c", 1, None)]
    assert app.rows(ErrorHourRow.count) == [1, 1, 7]
    assert app.rows(tokens.TokenRow.repositories) == [["example/b"], ["example/new", "heir/c"], ["heir/c"]]
    assert app.rows(RepositoryScanRow.full_name) == ["example/b", "heir/c"]

    app.receive(registry.installation_event("deleted"))
    work(service, [Lane.ANSWERS])
    assert not running.renew()
    # What a job stores in the second before it notices.
    JobLedger(lambda: service.database, f"task {running.job.id}").enter_runs(1)
    save_scan(service.database, ScanResult(), source=f"{service.settings.github.server_url}/example/b/pull/1")
    work(service)

    assert app.rows(Base.metadata.tables["ledger"].c.sandbox_runs) == [1, 1]
    assert app.rows(RepositoryRow.installation_id, RepositoryRow.full_name) == [(100, "heir/c")]
    assert [each.repositories for each in tokens.every(service.database) if each.id == shared.id] == [
        ["heir/c"]
    ]
    assert all(tables_with(service, f"example/{name}") == set() for name in ["a", "b", "new"])
    assert tables_with(service, "example/c") >= {"scans", "findings", "task_logs"}  # the heir's now


def test_a_repository_that_takes_a_deleted_ones_name_inherits_nothing(app, github, registry):
    [old, _] = registry.add_names("example/a", "example/b")
    app.follow(registry.installation_event("created"))
    fill(app.service, old, 99)
    del github.repositories["example/a"]
    [new] = registry.add_names("example/a")
    app.follow(registry.repository_event("created", new))
    assert app.rows(RepositoryRow.id) == [2, new.id]
    assert app.rows(ErrorGroupRow.id) == app.rows(tokens.TokenRow.id) == app.rows(FindingRow.id) == []


def test_reconciling_finds_what_no_event_told_and_deletes_only_what_is_confirmed(app, github, registry):
    [repository] = registry.add_names("example/a")
    registry.installations[100] = Installation("leaving")
    with app.service.database.begin() as connection:
        connection.execute(insert(InstallationRow).values(id=7, account="of another App", app_id="1"))

    def reconcile():
        submit(app.service, ReconcileSpec())
        work(app.service)

    reconcile()
    assert app.rows(RepositoryRow.full_name, RepositoryRow.risk_due) == [("example/a", None)]
    add_group(app.service, "example/a")
    registry.installations = {99: Installation("renamed")}
    registry.rename(repository, "renamed/a")
    registry.add_names("renamed/b")
    reconcile()
    assert app.rows(InstallationRow.account) == ["of another App", "renamed"]
    assert app.rows(RepositoryRow.full_name, RepositoryRow.risk_due) == [
        ("renamed/a", None),
        ("renamed/b", True),
    ]
    assert app.rows(ErrorGroupRow.repository) == ["renamed/a"]


def test_a_repository_that_a_page_skipped_is_kept(app, registry, monkeypatch):
    registry.add_names("example/a")
    app.follow(registry.installation_event("created"))
    monkeypatch.setattr("jobs.installations.survey.list_repositories", lambda _: [])
    app.follow(registry.installation_event("new_permissions_accepted"))
    assert app.names == ["example/a"]


def test_data_follows_a_repository_that_the_table_never_had(app, registry):
    renamed, removed = registry.add_names("example/new", "example/gone")
    for name in ["example/old", "example/gone"]:
        add_group(app.service, name)
    removed.installed = False
    payload, event = registry.repository_event("renamed", renamed)
    payload["changes"] = {"repository": {"name": {"from": "Old"}}}
    app.follow((payload, event), registry.selection_event("removed", removed))
    assert app.rows(ErrorGroupRow.repository) == app.names == ["example/new"]


def test_uninstalling_deletes_prepared_environments(app, registry, tmp_path, monkeypatch):
    monkeypatch.setattr("fixhunt.trial.prepare._overwritten", lambda *_: "")
    registry.add_names("example/a")
    scopes = ["1/pull/7", "example/a/risk", "11/pull/7", "/a/checkout"]
    made = [
        cached_environment(tmp_path, [each], None, lambda layer: layer.mkdir(), fresh=False)
        for each in scopes
    ]
    app.follow(registry.installation_event("deleted"))
    assert [layer.exists() for layer, _ in made] == [False, False, True, True]
