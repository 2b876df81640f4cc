"""`POST /errors`, and the routes that a Sentry SDK derives from its DSN."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

import brotli  # type: ignore[import-untyped]
import flask
from sqlalchemy.exc import OperationalError

from fixhunt.errors import FixhuntError
from fixhunt.store.database import database_error
from ghapp.intake.payload import PayloadTooLargeError, Received, read_json, read_sentry
from jobs.errors import tokens
from jobs.errors.intake import record
from jobs.service import Service

MAX_BYTES = 10 * 1024 * 1024  # as sent, and once decompressed


def read_body(request: flask.Request) -> bytes:
    encoding = (request.content_encoding or "identity").strip().lower()
    if encoding not in _DECODERS:
        flask.abort(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "The Content-Encoding must be gzip, deflate or br.")
    _check_size(request.content_length or 0)
    # Werkzeug cuts a chunked body at the limit in silence, so one more byte is let in.
    request.max_content_length = MAX_BYTES + 1
    sent = request.get_data()
    _check_size(len(sent))
    try:
        body = _DECODERS[encoding](sent)
    except (OSError, EOFError, zlib.error, brotli.error):
        raise FixhuntError(f"The body is not valid {encoding}.") from None
    _check_size(len(body))
    return body


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise PayloadTooLargeError(f"The body is over {MAX_BYTES // 1024**2} MiB.")


def _gunzip(sent: bytes) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(sent)).read(MAX_BYTES + 1)


def _inflate(sent: bytes) -> bytes:
    decoder = zlib.decompressobj()
    return _whole(decoder.decompress(sent, MAX_BYTES + 1), finished=decoder.eof)


def _unbrotli(sent: bytes) -> bytes:
    decoder = brotli.Decompressor()
    return _whole(decoder.process(sent, output_buffer_limit=MAX_BYTES + 1), finished=decoder.is_finished())


def _whole(body: bytes, *, finished: bool) -> bytes:
    if not finished and len(body) <= MAX_BYTES:
        raise EOFError
    return body


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "identity": bytes,
    "gzip": _gunzip,
    "deflate": _inflate,
    "br": _unbrotli,
}


Reply = tuple[dict[str, object], HTTPStatus]

log = logging.getLogger(__name__)


def intake_routes(service: Service) -> flask.Blueprint:
    routes = flask.Blueprint("intake", __name__)

    @routes.post("/errors", strict_slashes=False)
    def errors() -> Reply:
        scheme, _, secret = flask.request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            flask.abort(HTTPStatus.UNAUTHORIZED, "Send an intake token, as `Authorization: Bearer TOKEN`.")
        return _receive(service, secret.strip(), read_json, HTTPStatus.ACCEPTED)

    @routes.post("/api/<_project>/<any(envelope, store):form>/", strict_slashes=False)
    def sentry(_project: str, form: str) -> Reply:
        """The key alone decides where events go. Some SDKs take any status but 200 for a failure."""
        in_header = re.search(r"\bsentry_key=(\w+)", flask.request.headers.get("X-Sentry-Auth", ""))
        secret = in_header[1] if in_header else flask.request.args.get("sentry_key")
        if not secret:
            flask.abort(HTTPStatus.UNAUTHORIZED, "Neither X-Sentry-Auth nor the query has a sentry_key.")
        return _receive(service, secret, partial(read_sentry, envelope=form == "envelope"), HTTPStatus.OK)

    @routes.errorhandler(FixhuntError)
    def refuse(error: FixhuntError) -> Reply:
        status = (
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            if isinstance(error, PayloadTooLargeError)
            else HTTPStatus.BAD_REQUEST
        )
        return {"error": f"{error.cause} Nothing was stored."}, status

    @routes.errorhandler(OperationalError)
    def put_off(error: OperationalError) -> Reply:
        log.warning("%s", database_error(service.database, error).cause)
        return {"error": "The database is unavailable. Try again later."}, HTTPStatus.SERVICE_UNAVAILABLE

    return routes


def _receive(service: Service, secret: str, read: Callable[[bytes], Received], success: HTTPStatus) -> Reply:
    token = tokens.find(service.database, secret)
    if not token or token.revoked_at:
        flask.abort(HTTPStatus.UNAUTHORIZED, "The token is unknown or revoked.")
    received = read(read_body(flask.request))
    record(service, received.events, repositories=token.repositories)
    answer: dict[str, object] = {"stored": len(received.events)}
    if not received.refused:
        return answer, success
    answer["refused"] = [{"item": number, "error": why} for number, why in received.refused.items()]
    if received.events:
        return answer, success
    first = next(iter(received.refused.values()))
    return answer | {"error": f"{first} Nothing was stored."}, HTTPStatus.BAD_REQUEST
