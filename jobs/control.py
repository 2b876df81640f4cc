"""What people do to jobs on the dashboard: start a hunt or a scan of a URL, cancel, and retry."""

import hashlib
import uuid

from sqlalchemy import Connection, Engine, insert, select

from fixhunt.domain.repair import RepairOutcome
from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.planning.config import faulty_place
from jobs.columns import now
from jobs.errors import groups
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.fix import FixDiagnoseSpec
from jobs.errors.groups import ErrorGroup
from jobs.errors.publish import RefreshSpec
from jobs.errors.repair import RepairSpec
from jobs.errors.ship import ShipSpec
from jobs.errors.table import Stage
from jobs.errors.transitions import Change
from jobs.errors.triage import TriageSpec
from jobs.hunts.hunt import HuntSpec
from jobs.installations.erasure import PurgeSpec, UninstallSpec
from jobs.kinds import KINDS
from jobs.queue import outbox
from jobs.queue.dispatch import dispatch, dispatch_all
from jobs.queue.log import JobLogRow
from jobs.queue.memo import Memo
from jobs.queue.outbox import Job
from jobs.queue.view import IS_UNDER_WAY, STOPPED, UNFINISHED, JobView
from jobs.scans.conclude import ConclusionMemo
from jobs.scans.table import RepositoryScanRow
from jobs.scans.target import ScanCommand
from jobs.scans.url_scan import UrlScanSpec
from jobs.service import Service

_ERASING = (UninstallSpec.kind, PurgeSpec.kind)  # the deletion is promised
_DIAGNOSES = (DiagnoseSpec.kind, FixDiagnoseSpec.kind)
_MOVED_ON = "Its error has moved on since, so there is nothing left to retry."


def can_cancel(job: Job) -> bool:
    return job.state in UNFINISHED and not job.ending and job.kind not in _ERASING


def can_retry(job: Job) -> bool:
    """A triage that stops hands its errors on by itself."""
    return job.state in STOPPED and job.kind in KINDS and job.kind != TriageSpec.kind


def cancel(service: Service, job: Job, who: str) -> None:
    why = Problem(f"It was cancelled on the dashboard, by {who}.")
    with service.database.begin() as connection:
        if outbox.cancel(connection, why, JobView.id == job.id):
            _log(connection, job, f"Cancelled by {who}")
    dispatch_all(service)


def retry(service: Service, job: Job, who: str) -> None:
    """Of two at once, one does nothing."""
    # GitHub never drops an annotation, so a check run that marked a fault in fixhunt.yml has to be replaced.
    annotated = bool(job.ending and faulty_place(job.ending["cause"]))
    memo = ConclusionMemo(
        retries=job.recall(Memo).retries + 1, stages=(), concluded=False, annotated=annotated
    )
    moves_a_group = job.kind in (*_DIAGNOSES, RepairSpec.kind, ShipSpec.kind)
    group = groups.load(service, job.spec["group"]) if moves_a_group else None
    with service.database.begin() as connection:
        if not outbox.retry(connection, job, memo):
            return
        if moves_a_group and not (group and _move_back(connection, job, group)):
            raise FixhuntError(_MOVED_ON)
        _log(connection, job, f"Retried by {who}")
    dispatch_all(service)


def _move_back(connection: Connection, job: Job, group: ErrorGroup) -> bool:
    """Undoes what giving up did to the error's group. False if something else has moved it since."""
    spec = job.read_spec()
    if isinstance(spec, DiagnoseSpec):
        return spec.has_given_up_on(group) and groups.move_within(
            connection, group, Change.DIAGNOSIS_RETRIED, remark=""
        )
    verified = group.repair and group.repair.outcome is RepairOutcome.FIXED
    if group.stage != Stage.ISSUE_ONLY or (job.kind == ShipSpec.kind and not verified):
        return False
    forgotten = {"repair": None} if job.kind == RepairSpec.kind else {}
    return groups.move_within(connection, group, Change.REPAIR_RETRIED, RefreshSpec, remark="", **forgotten)


def _log(connection: Connection, job: Job, text: str) -> None:
    connection.execute(insert(JobLogRow).values(job_id=job.id, at=now(), level="info", text=text))


def start(service: Service, spec: HuntSpec | UrlScanSpec, *, login: str, once: str | None) -> str:
    """The job's id. `once` tells one filled-in form from another, also when two clicks race."""
    asked = f"{login} {once or uuid.uuid4()} {spec.kind} {spec.model_dump_json()}"
    key = f"dashboard {hashlib.sha256(asked.encode(errors='replace')).hexdigest()}"
    if same := _under_way(service.database, spec):
        return same
    with service.database.begin() as connection:
        if job_id := outbox.add(connection, spec, key=key, memo=Memo(asked_by=login)):
            if isinstance(spec, UrlScanSpec):
                _add_scan(connection, job_id, spec)
        else:
            job_id = connection.execute(select(JobView.id).filter_by(key=key)).scalar_one()
    dispatch(service, outbox.line_of(spec))
    return job_id


def _under_way(database: Engine, spec: HuntSpec | UrlScanSpec) -> str | None:
    live = IS_UNDER_WAY, JobView.kind == spec.kind
    wanted = spec.model_dump(mode="json")
    return next((job.id for job in outbox.find(database, *live) if job.spec == wanted), None)


def _add_scan(connection: Connection, job_id: str, spec: UrlScanSpec) -> None:
    command = ScanCommand(rules=spec.rules, unsafe=spec.unsafe, everywhere=True)
    connection.execute(
        insert(RepositoryScanRow).values(
            job_id=job_id,
            **spec.columns,
            private=True,  # until the fetch shows otherwise
            branch=spec.branch,
            command=command.model_dump(mode="json"),
        )
    )
