"""What the pages of jobs and scans show, and to whom."""

import re
from dataclasses import replace
from pathlib import Path

import jobs
from fixhunt.store.scans import save_scan
from ghapp.dashboard.scans.reading import visible_scans
from ghapp.dashboard.viewer import OPERATOR, Viewer
from jobs.installations.erasure import UninstallSpec
from jobs.installations.reconcile import ReconcileSpec
from jobs.kinds import KINDS
from jobs.queue import outbox
from jobs.queue.view import JobView
from tests.dashboard.seeding import SHOP, VAULT, seed
from tests.report.samples import CLEAN


def listed(client, path):
    return set(re.findall(rf'href="{path.partition("?")[0]}/([0-9a-f]+)"', client.get(path).text))


def test_every_kind_of_task_has_a_name():
    sources = [path.read_text() for path in Path(jobs.__file__).parent.glob("*/*.py")]
    assert set(KINDS) == set(re.findall(r'^    kind = "(\w+)"', "".join(sources), re.M))


def test_pages_show_each_viewer_their_own(service, operator, member):
    seeded, reader = seed(service.database), member(reads=[SHOP])
    hidden = {"hostile", "failed", "hunt", "cancelled", "waiting", "terminal"}
    for path, ids in [("/jobs", seeded.tasks), ("/scans", seeded.scans)]:
        for name, key in ids.items():
            page = operator.get(f"{path}/{key}")
            assert (page.status_code, "<script>" in page.text) == (200, False)
            assert ("data-live" in page.text) == (name in {"running", "waiting"})
            assert reader.get(f"{path}/{key}").status_code == (404 if name in hidden else 200)
        assert listed(reader, f"{path}?kind=all") == {str(ids[name]) for name in ids.keys() - hidden}
        assert listed(reader, f"{path}?repository={VAULT.full_name}&kind=all") == set()
        for query in ["page=0", "page=x", "page=1e99", "repository=%00", "state=odd&verdict=odd"]:
            assert operator.get(f"{path}?{query}").status_code == 400
        for key in ["9" * 40, "%00", "-1", "²"]:
            assert operator.get(f"{path}/{key}").status_code == 404
    assert listed(operator, "/jobs?state=failed&repository=ACME/vault") == {seeded.tasks["failed"]}
    assert listed(operator, "/scans?verdict=undecided") == {str(seeded.scans["undecided"])}
    assert reader.get(f"/scans/{seeded.scans['hostile']}/safe.patch").status_code == 404
    assert reader.get(f"/scans/new?like={seeded.tasks['hunt']}").status_code == 404
    assert "deleted after 90 days" in reader.get(f"/jobs/{'0' * 32}").text
    assert "$0.3600" in reader.get(f"/jobs/{seeded.tasks['repair']}").text

    running = f"/jobs/{seeded.tasks['running']}"
    assert "/cancel" not in reader.get(running).text
    assert reader.post(f"{running}/cancel").status_code == 403
    assert (
        member(reads=[VAULT], writes=[SHOP]).post(f"/jobs/{seeded.tasks['failed']}/retry").status_code == 403
    )
    assert member(writes=[VAULT]).post(f"{running}/cancel").status_code == 404
    assert operator.post(f"/jobs/{seeded.tasks['guilty']}/retry").status_code == 409

    patch = b"--- a/caf\xe9\r\n+\x00 no line end"
    odd = replace(CLEAN, safe_patch=patch.decode(errors="surrogateescape"))
    assert operator.get(f"/scans/{save_scan(service.database, odd, source='x')}/safe.patch").data == patch

    with service.database.begin() as connection:
        chores = {outbox.add(connection, ReconcileSpec()) for _ in range(60)}
        chores.add(uninstall := outbox.add(connection, UninstallSpec(installation_id=1)))
    assert listed(operator, "/jobs") == set(seeded.tasks.values()) - {seeded.tasks["failed"]}
    first, second = (listed(operator, f"/jobs?kind=chores&page={page}") for page in (1, 2))
    assert (len(first), first | second) == (50, chores | {seeded.tasks["failed"]})
    assert operator.post(f"/jobs/{uninstall}/cancel").status_code == 409


def test_the_latest_scans_are_found_without_reading_everyone_s(service):
    def plan(viewer):
        latest = visible_scans(viewer).limit(5)
        query = latest.compile(service.database, compile_kwargs={"literal_binds": True})
        with service.database.connect() as connection:
            return [step.detail for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}")]

    assert not any(step.startswith("SCAN") for step in plan(Viewer("ada", repositories={1: "a/b", 2: "a/c"})))
    assert not any(
        "ORDER BY" in step for step in plan(OPERATOR)
    )  # it walks backwards, and stops at the fifth


def test_starting_needs_write_access_keeps_what_was_typed_and_happens_once(service, operator, member):
    seed(service.database)
    before, writer = len(outbox.find(service.database)), member(reads=[VAULT], writes=[SHOP])
    for name in [VAULT.full_name, "acme/none"]:
        assert writer.post("/scans/new", data={"url": name}).status_code == 403
        assert writer.post("/hunts/new", data={"rule": "F401", "repository": name}).status_code == 403
    assert writer.post("/hunts/new", data={"rule": "F401", "tool": "ruff"}).status_code == 403
    assert "cannot start a job" in member(reads=[SHOP]).get("/scans/new").text
    assert "from-a-link" not in operator.get("/scans/new?run=from-a-link").text

    typed = {
        "url": "https://git.example/a/b",
        "branch": "a b",
        "tool": "ruf",
        "run": "make <all>",
        "unsafe": "1",
    }
    refused = operator.post("/scans/new", data=typed)
    kept = ["not an allowed host", "No branch", "Did you mean ruff?", 'value="make &lt;all&gt;"', " checked"]
    assert (refused.status_code, [words for words in kept if words not in refused.text]) == (400, [])
    for typed in [
        {"rule": "A, B", "tool": "ruff"},
        {"rule": "A"},
        {"rule": "A", "tool": "ruff", "release": "/x"},
    ]:
        assert operator.post("/hunts/new", data=typed).status_code == 400
    assert len(outbox.find(service.database)) == before

    hunt = {"rule": " `F401` ", "repository": "acme/SHOP", "once": "1"}
    [place] = {writer.post("/hunts/new", data=hunt | {"once": once}).location for once in "112"}
    assert writer.post(f"{place}/cancel").status_code == 303
    assert writer.post("/hunts/new", data=hunt).location == place
    assert writer.post("/hunts/new", data=hunt | {"once": "3"}).location != place
    [task] = outbox.find(service.database, JobView.id == place.removeprefix("/jobs/"))
    assert (task.spec["rule"], task.spec["repository"]["id"], task.cancelled) == ("F401", SHOP.id, True)
