"""The routes, with a real database and a real Redis."""

import json
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from sqlalchemy import select

from fixhunt.settings import load_settings
from ghapp.web import create_app
from ghapp.webhook.receiving import MAX_BODY_BYTES
from jobs.deliveries import DeliveryRow
from jobs.queue import outbox
from jobs.queue.dispatch import lane_queue


@pytest.fixture
def payload(github, hosted):
    return github.comment_payload(hosted, hosted.open_pull_request({}).number, "/fixhunt scan")


@pytest.fixture
def client(service):
    return create_app(service.settings).test_client()


def post(client, delivery):
    return client.post("/webhook", data=delivery[0], headers=delivery[1])


def stored(service):
    with service.database.connect() as connection:
        return list(connection.scalars(select(DeliveryRow.body)))


def jobs(service):
    return lane_queue(service, "answers").jobs


def test_a_command_is_stored_and_queued_once(github, service, client, payload):
    delivery = github.delivery(payload)
    assert [post(client, delivery).status_code for _ in range(2)] == [202, 202]
    [task] = outbox.unfinished(service.database)
    assert stored(service) == [delivery[0]]
    assert [json.loads(job.data)[2] for job in jobs(service)] == [[task.id, "answers"]]
    assert github.requests == []


def test_a_form_encoded_delivery_is_understood(github, service, client, payload):
    body, headers = github.delivery(urlencode({"payload": json.dumps(payload)}).encode())
    assert (
        post(client, (body, {**headers, "Content-Type": "application/x-www-form-urlencoded"})).status_code
        == 202
    )
    assert len(jobs(service)) == 1


def test_a_wrong_or_missing_signature(github, service, client, payload):
    body, headers = github.delivery(payload)
    signature = headers.pop("X-Hub-Signature-256")
    assert post(client, (body, headers)).status_code == 401
    for wrong in ["", "sha256=", "sha256=é", "sha256=" + "0" * 64, signature.removeprefix("sha256=")]:
        assert post(client, (body, {**headers, "X-Hub-Signature-256": wrong})).status_code == 401
    assert post(client, (body + b" ", {**headers, "X-Hub-Signature-256": signature})).status_code == 401
    assert stored(service) == []


def test_bad_bodies(github, service, client, payload):
    bodies = [b"", b"{", b"[]", b"\xff", b"[" * 100_000, {**payload, "issue": None}]
    assert [post(client, github.delivery(body)).status_code for body in bodies] == [400] * len(bodies)
    assert post(client, github.delivery(payload, event="")).status_code == 400
    assert post(client, github.delivery(b" " * (MAX_BODY_BYTES + 1))).status_code == 413
    assert stored(service) == []


def test_deliveries_that_ask_for_nothing(github, hosted, service, client, payload):
    deliveries = [
        github.delivery({"zen": "Hello"}, "ping"),
        github.delivery(payload, "pull_request_review_comment"),
        github.delivery({**payload, "action": "edited"}),
        github.delivery({**payload, "installation": None}),
        github.delivery(github.comment_payload(hosted, 1, "/fixhunt scan", login="robot[bot]")),
        github.delivery(github.comment_payload(hosted, 1, "Looks good")),
    ]
    assert {post(client, delivery).status_code for delivery in deliveries} == {202}
    assert len(stored(service)) == len(deliveries)
    assert jobs(service) == outbox.unfinished(service.database) == []


def test_without_redis_a_command_is_kept_and_health_fails(github, service, client, payload):
    assert client.get("/healthz").status_code == 200
    service.redis.shutdown(nosave=True)
    assert post(client, github.delivery(payload)).status_code == 202
    assert len(outbox.unfinished(service.database)) == 1
    health = client.get("/healthz")
    assert (health.status_code, health.json["queue"], health.json["database"]) == (503, False, True)


def test_without_a_secret_even_a_signature_made_with_none_is_refused(github, service, payload, monkeypatch):
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "")
    github.webhook_secret = ""
    client = create_app(load_settings()).test_client()
    assert post(client, github.delivery(payload)).status_code == 401
    assert "cannot scan pull requests. Not set: GITHUB_WEBHOOK_SECRET" in client.get("/").text


def test_the_home_page_shows_the_command(client):
    assert "/fixhunt scan" in client.get("/").text


def test_the_web_process_imports_no_pipeline():
    heavy = "{'litellm', 'git', 'fixhunt.scanning.pipeline', 'fixhunt.repair.pipeline', 'jobs.hunts.running'}"
    program = f"import sys, ghapp.web, jobs.kinds; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
