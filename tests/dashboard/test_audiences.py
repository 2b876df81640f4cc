"""Who gets to see a scan, from the request through the worker to the dashboard and the static site."""

from dataclasses import replace

from sqlalchemy import select

from fixhunt.store import shipped
from fixhunt.store.findings import FindingRow
from tests.dashboard.test_site import rendered
from tests.jobs.scans.conftest import desk  # noqa: F401
from tests.report.samples import FINDING, GUILTY


def test_members_see_their_own_scans_and_the_site_only_public_ones(
    desk,  # noqa: F811
    operator,
    member,
    anonymous,
    monkeypatch,
    tmp_path,
):
    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "no sweeps")
    github, public = desk.github, desk.hosted
    private, strangers = (github.create_repository({"a.py": ""}) for _ in range(2))
    private.private = True
    strangers.installed, strangers.serves_anybody = False, True

    def hear(payload, name):
        desk.send(name, payload)

    hear(*github.registry.installation_event("new_permissions_accepted"))
    marks = []  # each scan's finding has one of its own
    for mark, hosted in [("open", public), ("closed", private), ("foreign", strangers)]:
        for way in ["comment", "form"] if hosted.installed else ["form"]:
            marks.append(f"{mark}-by-{way}")
            desk.hosted = hosted
            desk.result = replace(GUILTY, findings=(replace(FINDING, effect=marks[-1]),))
            if way == "comment":
                desk.comment(desk.pull())
            else:
                operator.post("/scans/new", data={"url": hosted.url})
                desk.work()
    with desk.service.database.connect() as connection:
        stored = connection.execute(select(FindingRow.id, FindingRow.scan_id).order_by(FindingRow.id)).all()

    def seen_by(client):
        """The marks of the scans that open. A scan's page, finding and patch must agree."""
        seen = set()
        for mark, (finding_id, scan_id) in zip(marks, stored, strict=True):
            paths = f"/scans/{scan_id}", f"/findings/{finding_id}", f"/scans/{scan_id}/safe.patch"
            [opens] = {client.get(path).status_code == 200 for path in paths}
            assert (f'href="/scans/{scan_id}"' in client.get("/scans").text) == opens
            seen |= {mark} if opens else set()
        return seen

    def published(*flags):
        text = rendered(tmp_path.resolve() / "site", *flags)[1]
        return {mark for mark in marks if mark in text}

    opened, closed = set(marks[:2]), set(marks[2:4])
    assert (seen_by(operator), seen_by(anonymous)) == (set(marks), set())
    assert (seen_by(member(reads=[public])), seen_by(member(reads=[private]))) == (opened, closed)
    assert (published("--include-private"), published()) == (set(marks), opened | {"foreign-by-form"})

    public.private, private.private = True, False
    hear(*github.registry.repository_event("privatized", public))
    assert published() == closed | {"foreign-by-form"}
