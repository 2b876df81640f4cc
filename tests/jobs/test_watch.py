"""Watching a linter's releases, with the real linter and its package index."""

from dataclasses import replace

from sqlalchemy import insert, select

from fixhunt.hunting.check import check
from fixhunt.hunting.options import HuntOptions
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.linters.template import numbers
from fixhunt.store import shipped
from fixhunt.store.bank_rows import deposit
from fixhunt.store.findings import FindingRow
from jobs.columns import now
from jobs.hunts import release_sweep
from jobs.hunts.table import WatchedReleaseRow
from jobs.hunts.watch import ReleaseSweepSpec, WatchSpec, watch_when_due
from jobs.queue import outbox
from jobs.queue.dispatch import submit
from jobs.queue.spec import Lane
from tests.jobs.working import work

FAULTY_IN_0_9 = {"UP025": 'print(""u"a")\n', "FURB142": "s = set()\nfor x in [1]:\n    s.add(x)\nprint(x)\n"}


def test_a_release_gets_one_sweep_however_often_it_is_seen(service):
    watching = replace(service, settings=service.settings.model_copy(update={"watch": ("ruff", "nope")}))
    watch_when_due(watching)
    watch_when_due(watching)
    submit(service, WatchSpec(tool="ruff"))
    work(service, [Lane.CHORES, Lane.ANSWERS])
    jobs = outbox.find(service.database)
    [sweep] = [job.spec for job in jobs if job.kind == ReleaseSweepSpec.kind]
    assert numbers(sweep["release"]) >= numbers("0.17.8")
    assert sorted(job.state for job in jobs if job.kind == WatchSpec.kind) == ["done", "done", "failed"]


def test_a_sweep_tells_the_new_from_the_fixed_and_carries_over_the_rest(service, monkeypatch, tmp_path):
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    for rule, program in FAULTY_IN_0_9.items():
        (tmp_path / "a.py").write_text(program)
        checked = check(ToolChoice("ruff", tool_version="0.9.0"), rule, tmp_path / "a.py", service.settings)
        deposit(service.database, checked.tool, [checked.finding])
    monkeypatch.setattr(release_sweep, "SWEEP", HuntOptions(rules=("PTH211",)))  # 0.9.0 has no such rule
    with service.database.begin() as connection:
        for release, swept_at in (("0.9.0", now()), ("0.17.8", None)):
            row = {"tool": "ruff", "release": release, "job_id": "", "swept_at": swept_at}
            connection.execute(insert(WatchedReleaseRow).values(row))
    submit(service, ReleaseSweepSpec(tool="ruff", release="0.17.8"))
    work(service)
    with service.database.connect() as connection:
        swept = connection.execute(select(WatchedReleaseRow).filter_by(release="0.17.8")).one()
        rows = connection.execute(select(FindingRow.id, FindingRow.rule, FindingRow.release)).all()
    assert swept.previous == "0.9.0"
    assert {row.rule for row in rows if row.id in swept.new_ids} == {"PTH211"}
    assert ("UP025", "0.9.0") in {row[1:] for row in rows if row.id in swept.fixed_ids}
    assert "FURB142" in {row.rule for row in rows if row.release == "0.17.8"}
