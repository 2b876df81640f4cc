"""The list of scans, a scan's page, and its patches."""

import re
from http import HTTPStatus
from typing import Any

import flask
from sqlalchemy import Row, func, select

from fixhunt.domain.result import Conclusion, ScanResult
from fixhunt.report import phrases
from fixhunt.store.findings import FindingRow
from fixhunt.store.scans import ScanRow, load_scan
from ghapp.dashboard.jobs.job import JOBS, ShownJob, seen_by
from ghapp.dashboard.listing import chosen, kept_for, page_of, repository_name
from ghapp.dashboard.scans.picture import picture_of
from ghapp.dashboard.scans.reading import TONES, WORDS, visible_scans
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.scans.outcome import ScanOutcome
from jobs.scans.table import RepositoryScanRow as Tie

MAX_UNDER_WAY = 10
MAX_FINDINGS = 200

routes = flask.Blueprint("scans", __name__)


@routes.get("/scans")
def scans() -> str:
    verdict, repository = chosen("verdict", list(Conclusion)), repository_name()
    query = visible_scans(current_viewer())
    under_way = JOBS.where(seen_by(current_viewer()), Tie.job_id.is_not(None))
    if verdict:
        query = query.where(ScanRow.conclusion == verdict)
    if repository:
        named = func.lower(Tie.full_name) == repository.lower()
        query, under_way = query.where(named), under_way.where(named)
    page = page_of(query, verdict=verdict, repository=repository)
    counted = select(FindingRow.scan_id, func.count()).group_by(FindingRow.scan_id)
    under_way = under_way.where(IS_UNFINISHED, Tie.scan_id.is_(None))
    with current_service().database.connect() as connection:
        listed = FindingRow.scan_id.in_([scan.id for scan in page.rows])
        findings = dict(connection.execute(counted.where(listed)).all())
        jobs = connection.execute(under_way.order_by(JobView.created_at).limit(MAX_UNDER_WAY)).all()
    return flask.render_template(
        "scans/list.html",
        page=page,
        findings=findings,
        under_way=[] if verdict or page.number > 1 else [ShownJob.of(row) for row in jobs],
        verdict=verdict,
        repository=repository,
        words=WORDS,
        tones=TONES,
    )


@routes.get("/scans/<scan_id>")
def show(scan_id: str) -> str:
    service, (scan, result) = current_service(), _load(scan_id)
    with service.database.connect() as connection:
        ids = connection.scalars(
            select(FindingRow.id).filter_by(scan_id=scan.id).order_by(FindingRow.id)
        ).all()
    return flask.render_template(
        "scans/scan.html",
        scan=scan,
        result=result,
        findings=list(zip(ids, result.findings, strict=False)),
        outcome=ScanOutcome.of(result, scan.command),
        max_findings=MAX_FINDINGS,
        picture=picture_of(result),
        repository_url=f"{service.settings.github.server_url}/{scan.full_name}"
        if scan.repository_id
        else scan.url,
        phrases=phrases,
        words=WORDS,
        tones=TONES,
    )


@routes.get("/scans/<scan_id>/safe.patch")
def safe_patch(scan_id: str) -> flask.Response:
    _, result = _load(scan_id)
    return _download("safe", result.safe_patch)


@routes.get("/scans/<scan_id>/unproven.patch")
def unproven_patch(scan_id: str) -> flask.Response:
    _, result = _load(scan_id)
    return _download("unproven", result.unproven_patch)


def _download(name: str, patch: str) -> flask.Response:
    if not patch:
        flask.abort(HTTPStatus.NOT_FOUND, f"This scan has no {name} patch.")
    headers = {"Content-Disposition": f'attachment; filename="{name}.patch"'}
    return flask.Response(patch.encode(errors="surrogateescape"), headers=headers, content_type="text/x-diff")


def _load(scan_id: str) -> tuple[Row[*tuple[Any, ...]], ScanResult]:
    database = current_service().database
    if not re.fullmatch(r"[0-9]{1,9}", scan_id):
        flask.abort(HTTPStatus.NOT_FOUND, "That is not a scan's number.")
    with database.connect() as connection:
        scan = connection.execute(visible_scans(current_viewer()).where(ScanRow.id == int(scan_id))).first()
    result = load_scan(database, scan.id) if scan else None
    if not (scan and result):
        gone = f"This scan is no longer kept, or is not one that you may see. {kept_for('Scans')}"
        flask.abort(HTTPStatus.NOT_FOUND, gone)
    return scan, result
