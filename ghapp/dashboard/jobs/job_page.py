"""A job's page, and its buttons."""

import re
from http import HTTPStatus

import flask
from sqlalchemy import select
from werkzeug.wrappers import Response

from fixhunt.errors import FixhuntError
from fixhunt.report import phrases
from fixhunt.store.findings import FindingRow
from fixhunt.store.ledger import spend_of
from fixhunt.store.scans import load_scan
from ghapp.dashboard.jobs.job import JOBS, ShownJob, seen_by
from ghapp.dashboard.listing import kept_for
from ghapp.dashboard.scans.reading import TONES
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs import control
from jobs.hunts.hunt import HuntMemo
from jobs.ledger import ledger_name
from jobs.queue.log import MAX_LINES, JobLogRow
from jobs.queue.memo import Memo
from jobs.queue.view import JobView
from jobs.scans.outcome import ScanOutcome

routes = flask.Blueprint("job", __name__)


@routes.get("/jobs/<job_id>")
def show(job_id: str) -> str:
    service, job = current_service(), visible_job(job_id)
    stored, database = job.stored, service.database
    lines = select(JobLogRow.at, JobLogRow.level, JobLogRow.text).filter_by(job_id=stored.id)
    found = select(FindingRow.id, FindingRow.rule, FindingRow.kind, FindingRow.cause, FindingRow.effect)
    with database.connect() as connection:
        log = connection.execute(lines.order_by(JobLogRow.id)).all()
        findings = connection.execute(
            found.where(FindingRow.id.in_(stored.recall(HuntMemo).finding_ids))
        ).all()
    result = load_scan(database, job.scan_id) if job.scan_id else None
    may_change = job.may_be_changed_by(current_viewer())
    return flask.render_template(
        "jobs/job.html",
        job=job,
        log=log,
        log_is_cut=len(log) >= MAX_LINES,
        findings=findings,
        result=result,
        outcome=ScanOutcome.of(result, job.command) if result else None,
        spend=spend_of(database, ledger_name(stored.id)),
        may_change=may_change,
        can_cancel=may_change and control.can_cancel(stored),
        can_retry=may_change and control.can_retry(stored),
        repository_url=f"{service.settings.github.server_url}/{job.repository}",
        phrases=phrases,
        tones=TONES,
    )


@routes.post("/jobs/<job_id>/cancel")
def cancel(job_id: str) -> Response:
    job = _changeable(job_id)
    if control.can_cancel(job.stored):
        control.cancel(current_service(), job.stored, current_viewer().login)
    elif job.is_live and not job.stored.ending:
        flask.abort(HTTPStatus.CONFLICT, "Deleting the data of an uninstalled App cannot be cancelled.")
    return to_job(job.stored.id)  # if it has ended meanwhile, its page says how


@routes.post("/jobs/<job_id>/retry")
def retry(job_id: str) -> Response:
    job = _changeable(job_id)
    if control.can_retry(job.stored):
        try:
            control.retry(current_service(), job.stored, current_viewer().login)
        except FixhuntError as error:
            flask.abort(HTTPStatus.CONFLICT, error.cause)
    elif not (job.is_live or job.stored.recall(Memo).retries):  # those are a double click's second half
        flask.abort(HTTPStatus.CONFLICT, "Only a job that failed or was cancelled is retried, and no triage.")
    return to_job(job.stored.id)


def to_job(job_id: str) -> Response:
    return flask.redirect(f"/jobs/{job_id}", HTTPStatus.SEE_OTHER)


def visible_job(job_id: str) -> ShownJob:
    if not re.fullmatch(r"[\w-]{1,64}", job_id, re.ASCII):
        flask.abort(HTTPStatus.NOT_FOUND, "That is not a job's id.")
    with current_service().database.connect() as connection:
        row = connection.execute(JOBS.where(JobView.id == job_id.lower(), seen_by(current_viewer()))).first()
    if not row:
        gone = f"This job is no longer kept, or is not one that you may see. {kept_for('Finished jobs')}"
        flask.abort(HTTPStatus.NOT_FOUND, f"{gone} What a job posted on GitHub stays there.")
    return ShownJob.of(row)


def _changeable(job_id: str) -> ShownJob:
    job = visible_job(job_id)
    if not job.may_be_changed_by(current_viewer()):
        flask.abort(HTTPStatus.FORBIDDEN, f"That needs write access to {job.repository}.")
    return job
