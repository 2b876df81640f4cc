"""Receives a delivery: checks its signature, stores it, queues what it asks for."""

import json
import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from http import HTTPStatus

import flask
import gidgethub
from gidgethub import sansio
from pydantic import ValidationError
from sqlalchemy.exc import OperationalError
from structlog.contextvars import bind_contextvars

from ghapp.webhook.events import specs_in
from ghapp.webhook.events.router import Payload
from jobs import deliveries
from jobs.deliveries import Delivery
from jobs.queue.spec import JobSpec
from jobs.service import Service

_Entry = tuple[Delivery, Sequence[JobSpec], Future[list[str]]]


class GroupCommit:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting: deque[_Entry] = deque()
        self._turn = threading.Lock()

    def receive(self, delivery: Delivery, specs: Sequence[JobSpec]) -> list[str]:
        """Return the new jobs' ids. Whoever gets the turn stores all that came while it waited."""
        answer: Future[list[str]] = Future()
        self._waiting.append((delivery, specs, answer))
        with self._turn:
            if not answer.done():
                self._store([self._waiting.popleft() for _ in range(len(self._waiting))])
        return answer.result()

    def _store(self, entries: Sequence[_Entry]) -> None:
        try:
            job_ids = deliveries.receive_all(self._service, [entry[:2] for entry in entries])
        except Exception as error:
            for entry in entries:
                if len(entries) == 1 or isinstance(error, OperationalError):
                    entry[2].set_exception(error)
                else:
                    self._store([entry])  # one that the database refuses must not take the others along
        else:
            for (_, _, answer), ids in zip(entries, job_ids, strict=True):
                answer.set_result(ids)


MAX_BODY_BYTES = 25 * 1024 * 1024  # GitHub sends no more
MAX_HEADER_CHARACTERS = 200

log = logging.getLogger(__name__)


def receive_delivery(service: Service, store: GroupCommit) -> tuple[dict[str, bool], HTTPStatus]:
    body = _read_body()
    _check_signature(service, body)
    event, delivery_id = _header("X-GitHub-Event"), _header("X-GitHub-Delivery")
    bind_contextvars(delivery_id=delivery_id)
    try:
        payload = json.loads(flask.request.form.get("payload") or body)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        flask.abort(HTTPStatus.BAD_REQUEST, "The body is not a JSON object.")
    try:
        specs = specs_in(event, payload)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        log.warning("Refused a delivery of %s: its %s is missing or malformed", event, field)
        flask.abort(HTTPStatus.BAD_REQUEST, f"The payload's {field} is missing or malformed.")
    delivery = Delivery(
        delivery_id, event, body, _id_of(payload, "installation"), _id_of(payload, "repository")
    )
    try:
        job_ids = store.receive(delivery, specs)
    except OperationalError as error:
        log.error("Could not store a delivery: %s", str(error.orig).partition("\n")[0])
        flask.abort(HTTPStatus.SERVICE_UNAVAILABLE, "The database does not answer.")
    for job_id in job_ids:
        log.info("Queued a job for %s", event, extra={"job_id": job_id})
    if not job_ids:
        log.info("Nothing new to do for %s", event)
    return {"queued": bool(job_ids)}, HTTPStatus.ACCEPTED


def _read_body() -> bytes:
    request = flask.request
    # Werkzeug cuts a chunked body at the limit in silence, so one more byte is let in.
    request.max_content_length = MAX_BODY_BYTES + 1
    if (request.content_length or 0) > MAX_BODY_BYTES or len(request.get_data()) > MAX_BODY_BYTES:
        flask.abort(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The body is over 25 MB, more than GitHub sends.")
    return request.get_data()


def _id_of(payload: Payload, part: str) -> int | None:
    value = payload[part].get("id") if isinstance(payload.get(part), dict) else None
    return value if type(value) is int and 0 <= value < 2**63 else None


def _check_signature(service: Service, body: bytes) -> None:
    secret = service.settings.github.webhook_secret
    if not secret:
        flask.abort(
            HTTPStatus.UNAUTHORIZED, "GITHUB_WEBHOOK_SECRET is not set, so no delivery can be checked."
        )
    signature = flask.request.headers.get("X-Hub-Signature-256", "")
    try:
        if not (signature.isascii() and signature.startswith("sha256=")):
            raise gidgethub.ValidationFailure
        sansio.validate_event(body, signature=signature, secret=secret.get_secret_value())
    except gidgethub.ValidationFailure:
        flask.abort(HTTPStatus.UNAUTHORIZED, "The X-Hub-Signature-256 header is missing or wrong.")


def _header(name: str) -> str:
    value = flask.request.headers.get(name, "")
    if not 0 < len(value) <= MAX_HEADER_CHARACTERS:
        flask.abort(HTTPStatus.BAD_REQUEST, f"The {name} header is missing or too long.")
    return value
