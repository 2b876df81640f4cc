"""/healthz and /metrics. They keep no state, so every web process gives the same answer."""

import hmac
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus

import flask
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from jobs.queue.presence import count_workers
from jobs.queue.spec import Lane
from jobs.queue.vitals import Vitals, read_vitals
from jobs.service import Service

_PROXY_HEADER = re.compile(r"(?:x-)?forwarded|x-real-ip|via$|cf-connecting-ip|true-client-ip", re.IGNORECASE)
_LOOPBACK = re.compile(r"(?:::ffff:)?(?:127(?:\.\d{1,3}){3}|localhost|\[::1]|0\.0\.0\.0)(?::\d+)?|::1")

# By a field of the vitals: its metric, and what it tells.
_OF_A_LANE = {
    "depth": ("queue_depth", "Jobs that are due and have not started."),
    "delayed": ("jobs_delayed", "Jobs that are not yet due."),
    "running": ("jobs_running", "Jobs that are running."),
    "retrying": ("jobs_retrying", "Unfinished jobs that have had a failure."),
    "oldest_waiting_seconds": ("oldest_waiting_job_age_seconds", "How long the oldest job has been due."),
    "oldest_running_seconds": ("oldest_running_job_age_seconds", "How long the oldest attempt has run."),
}
_OF_SPEND = {
    "dollars": ("spend_last_day_dollars", "What models cost in the last 24 hours."),
    "calls": ("spend_last_day_calls", "Calls to models in the last 24 hours."),
    "tokens": ("spend_last_day_tokens", "Tokens to and from models in the last 24 hours."),
    "sandbox_runs": ("spend_last_day_sandbox_runs", "Runs in the sandbox in the last 24 hours."),
}


@dataclass(frozen=True)
class Metrics(Collector):
    vitals: Vitals | None  # None if the database does not answer
    workers: Mapping[Lane, int] | None  # None if Redis does not

    @classmethod
    def of(cls, service: Service) -> "Metrics":
        vitals = workers = None
        with suppress(SQLAlchemyError):
            vitals = read_vitals(service.database)
        with suppress(RedisError):
            workers = count_workers(service.redis)
        return cls(vitals, workers)

    @property
    def parts(self) -> dict[str, bool]:
        return {"database": self.vitals is not None, "queue": self.workers is not None}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """What could not be read is left out, since 0 would be a lie."""
        yield _gauge("part_up", "1 if the server answers.", "part", self.parts.items())
        if self.workers:
            yield _gauge("workers", "Workers that are alive.", "lane", self.workers.items())
        if not (vitals := self.vitals):
            return
        for field, (name, meaning) in _OF_A_LANE.items():
            values = [(lane, getattr(each, field)) for lane, each in vitals.lanes.items()]
            yield _gauge(name, meaning, "lane", values)
        for state, count in vitals.finished_last_hour.items():
            yield GaugeMetricFamily(f"fixhunt_jobs_{state}_last_hour", f"Jobs that ended as {state}.", count)
        for field, (name, meaning) in _OF_SPEND.items():
            yield GaugeMetricFamily(f"fixhunt_{name}", meaning, getattr(vitals.spend_last_day, field))


def health(service: Service, *, credentials: bool) -> tuple[dict[str, object], HTTPStatus]:
    """A lack of workers is told, but is no reason to keep deliveries from this process."""
    reading = Metrics.of(service)
    answer = {
        **reading.parts,
        "credentials": credentials,
        "workers": all(reading.workers.values()) if reading.workers else False,
        **(asdict(reading.vitals) if reading.vitals and may_see_figures(service) else {}),
    }
    return answer, HTTPStatus.OK if all(reading.parts.values()) else HTTPStatus.SERVICE_UNAVAILABLE


def may_see_figures(service: Service) -> bool:
    """Whether the request has the token, or comes straight from this machine."""
    request, token = flask.request, service.settings.metrics_token
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if token and hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
        return True
    # A proxy on this machine is local too. It adds a header, keeps the public host, or speaks HTTP/1.0.
    is_passed_on = any(_PROXY_HEADER.match(name) for name, _ in request.headers)
    is_passed_on |= request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    names = request.remote_addr or "", request.host
    return not is_passed_on and all(map(_LOOPBACK.fullmatch, names))


def metrics(service: Service) -> flask.Response:
    if not may_see_figures(service):
        advice = "Ask from this machine, or send FIXHUNT_METRICS_TOKEN as a bearer token.\n"
        return flask.Response(advice, HTTPStatus.FORBIDDEN, content_type="text/plain")
    return flask.Response(generate_latest(Metrics.of(service)), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _gauge(name: str, meaning: str, label: str, values: Iterable[tuple[str, float]]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"fixhunt_{name}", meaning, labels=[label])
    for key, value in values:
        gauge.add_metric([key], value)
    return gauge
