"""/healthz and /metrics, with a real database and a real Redis."""

from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr
from sqlalchemy import text, update

from fixhunt.domain.spend import Role, Usage
from fixhunt.github.repository import RepositoryRef
from fixhunt.store.ledger import JobLedger, LedgerRow
from ghapp.web import create_app
from jobs.columns import now
from jobs.errors.offers import SettleSpec
from jobs.queue import outbox, presence
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow


@pytest.fixture
def client(service):
    return create_app(service.settings).test_client()


def scrape(client):
    samples = [
        each
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for each in family.samples
    ]
    return {
        " ".join([each.name.removeprefix("fixhunt_"), *each.labels.values()]): each.value for each in samples
    }


def ago(minutes):
    return now() - timedelta(minutes=minutes)


@pytest.mark.parametrize(
    "request_from_afar",
    [
        {"environ_overrides": {"REMOTE_ADDR": "203.0.113.7"}},
        {"environ_overrides": {"SERVER_PROTOCOL": "HTTP/1.0"}},
        {"headers": {"X-Forwarded-For": "127.0.0.1"}},
        {"headers": {"Host": "fixhunt.example.test"}},
    ],
)
def test_the_figures_need_a_local_request_or_the_token(service, request_from_afar):
    settings = service.settings.model_copy(update={"metrics_token": SecretStr("open sesame")})
    client = create_app(settings).test_client()

    def seen(token):
        headers = request_from_afar.get("headers", {}) | {"Authorization": f"Bearer {token}"}
        health, metrics = (
            client.get(path, **request_from_afar | {"headers": headers}) for path in ("/healthz", "/metrics")
        )
        return health.status_code, "lanes" in health.json, metrics.status_code

    assert (seen("wrong é"), seen("open sesame")) == ((200, False, 403), (200, True, 200))


def test_depth_age_failures_and_spend(service, client):
    ledger = JobLedger(lambda: service.database, "task 1")
    ledger.enter(Role.MID, "model", Usage(calls=9, dollars=9))
    with service.database.begin() as connection:
        connection.execute(update(LedgerRow).values(created_at=ago(25 * 60)))
        for values in [
            {"due_at": ago(10)},
            {"state": "queued"},
            {"due_at": ago(-5), "strikes": 2},
            {"state": "running", "due_at": ago(90), "started_at": ago(20)},
            {"state": "failed", "finished_at": ago(59)},
            {"state": "failed", "finished_at": ago(61)},
        ]:
            task_id = outbox.add(connection, SettleSpec(repository=RepositoryRef.named("acme/private")))
            connection.execute(update(JobRow).filter_by(id=task_id).values(lane="runs", **values))
    ledger.enter(Role.MID, "model", Usage(calls=2, dollars=0.25))
    metrics = scrape(client)
    counts = [
        metrics[f"{name} runs"] for name in ["queue_depth", "jobs_delayed", "jobs_running", "jobs_retrying"]
    ]
    assert counts == [2, 1, 1, 1]
    assert [metrics[f"oldest_{state}_job_age_seconds runs"] // 60 for state in ["waiting", "running"]] == [
        10,
        20,
    ]
    assert metrics["queue_depth answers"] == metrics["oldest_waiting_job_age_seconds answers"] == 0
    assert [metrics[name] for name in ["jobs_failed_last_hour", "spend_last_day_dollars"]] == [1, 0.25]
    health = client.get("/healthz").json
    assert (health["lanes"]["runs"]["depth"], health["spend_last_day"]["calls"]) == (2, 2)
    assert "acme" not in client.get("/metrics").text + client.get("/healthz").text


def test_a_silent_worker_is_not_counted(service, client, monkeypatch):
    assert client.get("/healthz").json["workers"] is False
    for lane in Lane:
        presence.announce(service.redis, lane, "one")
    assert (client.get("/healthz").json["workers"], scrape(client)["workers runs"]) == (True, 1)
    monkeypatch.setattr(presence, "SILENT_SECONDS", 0)
    health = client.get("/healthz")
    assert (health.status_code, health.json["workers"], scrape(client)["workers runs"]) == (200, False, 0)


def test_what_cannot_be_read_is_left_out(github, service, client):
    service.redis.shutdown(nosave=True)
    with service.database.begin() as connection:
        for table in ["ledger", "deliveries"]:
            connection.execute(text(f"DROP TABLE {table}"))
    assert scrape(client) == {"part_up database": 0, "part_up queue": 0}
    body, headers = github.delivery({}, "ping")
    assert client.post("/webhook", data=body, headers=headers).status_code == 503
