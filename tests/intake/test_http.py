import gzip
import json
import subprocess
import sys
import zlib
from pathlib import Path

import brotli
import pytest
from click.testing import CliRunner

from fixhunt.errors import FixhuntError
from ghapp.intake.command import token
from ghapp.intake.routes import MAX_BYTES
from ghapp.web import create_app
from tests.intake.groups import FIELDS, groups, total
from tests.standin.service import RunningApp

NODE_SDK = "@sentry/node@11.27.0"
COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda body: brotli.compress(body, quality=1),
}

PYTHON_APP = """
import sys, sentry_sdk
for algorithm in ["br", "gzip"]:
    sentry_sdk.init(sys.argv[1], release="shop@1.2.3", default_integrations=False,
                    _experiments={"transport_compression_algo": algorithm})
    try:
        {}["price"]
    except KeyError as error:
        sentry_sdk.capture_exception(error)
    sentry_sdk.flush(60)
"""
NODE_APP = """
const Sentry = require("@sentry/node");
Sentry.init({ dsn: process.argv[1], release: "shop@1.2.3", defaultIntegrations: false });
for (const padding of [1, 100000]) {  // a large event is compressed
  const extra = { text: "x".repeat(padding) };
  try { null.price; } catch (error) { Sentry.captureException(error, { extra }); }
}
Sentry.flush(60000);
"""


def run(*arguments):
    return CliRunner().invoke(token, arguments, catch_exceptions=False).stdout


@pytest.fixture
def post(service):
    client, secret = create_app().test_client(), json.loads(run("create", "x/a", "--json"))["token"]

    def post(body, path="/errors", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.post(path, data=data, headers={"Authorization": f"Bearer {secret}", **headers})

    return post


def test_one_event_or_a_list_goes_to_the_token_s_repository(service, post):
    assert (post(FIELDS).status_code, post([FIELDS] * 2).json, post([]).json) == (
        202,
        {"stored": 2},
        {"stored": 0},
    )
    assert (
        post(b"\xef\xbb\xbf" + json.dumps(FIELDS, indent=1).replace("\n", "\r\n").encode()).status_code == 202
    )
    assert [(group.repository, group.count) for group in groups(service)] == [("x/a", 4)]


def test_a_bad_request_is_named_and_stores_nothing(service, post):
    for reply, status, cause in [
        (post(b""), 400, "not JSON"),
        (post(b"[" * 100_000), 400, "nested"),
        (post([7, {}]), 400, "Item 1"),
        (post({}), 400, "`exception_class`, `message`"),
        (post({"error": "boom", "stack": "at f (a.js:1:1)"}), 400, "`error`, `stack`"),
        (post({"message": " ", "backtrace": ["junk"], "error_fingerprint": "f"}), 400, "no error"),
        (post([FIELDS] * 1001), 413, "1,000 events"),
        (post(b" " * (MAX_BYTES + 1)), 413, "10 MiB"),
        (post(FIELDS, Content_Encoding="zip"), 415, "gzip"),
        (post(FIELDS, Authorization=""), 401, "Bearer"),
        (post(FIELDS, Authorization="Bearer fxh_é"), 401, "unknown"),
        (post(b"{}", "/api/1/envelope/"), 401, "sentry_key"),
        (post(b"{}", "/api/1/envelope/?sentry_key=no"), 401, "unknown"),
    ]:
        assert (reply.status_code, cause in reply.json["error"]) == (status, True), reply.json
    assert groups(service) == []


def test_a_list_keeps_its_good_events_and_names_the_others(service, post):
    reply = post([FIELDS, 7, {"stack": "x"}, FIELDS | {"user": list(range(300))}, FIELDS])
    assert (reply.status_code, reply.json["stored"], total(service)) == (202, 2, 2)
    refused = {each["item"]: each["error"] for each in reply.json["refused"]}
    assert list(refused) == [2, 3, 4]
    assert "`stack`" in refused[3]


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_compressed_body_is_read_whole_and_up_to_the_limit(service, post, encoding):
    compress = COMPRESSORS[encoding]
    good = compress(json.dumps(FIELDS).encode())
    bodies = [good, good[:-3], b"rubbish", compress(b" " * 2 * MAX_BYTES)]
    assert [post(body, Content_Encoding=encoding).status_code for body in bodies] == [202, 400, 400, 413]
    assert total(service) == 1


def test_an_older_sentry_sdk_s_event_is_stored(service, post):
    key = json.loads(run("create", "x/old", "--json"))["token"]
    event = {"exception": {"values": [{"type": "KeyError", "value": "'price'"}]}}
    replies = [
        post(body, "/api/2/store/", X_Sentry_Auth=f"Sentry sentry_key={key}, sentry_version=7")
        for body in (event, {"message": "Started"}, [], {"exception": [{"module": "shop"}]})
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 400, 400]
    [group] = groups(service)
    assert (group.repository, group.event["message"], group.count) == ("x/old", "'price'", 1)


def test_a_revoked_token_is_refused(post):
    run("revoke", "1")
    assert post(FIELDS).status_code == 401
    assert json.loads(run("list", "--json"))["tokens"][0]["revoked_at"]


def test_a_token_needs_no_redis_and_is_shown_once(fixhunt_home, monkeypatch):
    monkeypatch.setenv("FIXHUNT_PUBLIC_URL", "https://example.com/hunt/")
    made = json.loads(run("create", "--repo", "X/b,x/a", "--name", "[bold]web", "--json"))
    assert (made["repositories"], made["dsn"]) == (
        ["x/a", "x/b"],
        f"https://{made['token']}@example.com/hunt/1",
    )
    assert "[bold]web" in run("list")
    assert made["token"] not in run("list") + run("list", "--json")
    assert not any(made["token"].encode() in file.read_bytes() for file in fixhunt_home.iterdir())
    assert "Token 1 is revoked" in run("revoke", made["token"])


@pytest.mark.parametrize("arguments", [["create"], ["create", "shop"], ["create", "a/.."], ["revoke", "9"]])
def test_a_bad_token_command_is_refused(arguments):
    with pytest.raises(FixhuntError):
        run(*arguments)


def node_sdk():
    folder = Path(__file__).parents[2] / ".cache" / "sentry-node" / NODE_SDK.rpartition("@")[2]
    if not (folder / "node_modules" / ".package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags, NODE_SDK], check=True, capture_output=True)
    return folder


def test_the_real_sdks_report_to_the_real_server(service, tmp_path, monkeypatch):
    variables = {"FIXHUNT_HOME": str(service.settings.home), "FIXHUNT_BATCH_COUNT_THRESHOLD": "99"}
    with RunningApp(tmp_path, variables) as app:
        monkeypatch.setenv("FIXHUNT_PUBLIC_URL", app.url)
        made = json.loads(run("create", "x/a", "--json"))
        subprocess.run([sys.executable, "-c", PYTHON_APP, made["dsn"]], env=app.environment, check=True)
        subprocess.run(["node", "-e", NODE_APP, made["dsn"]], env=app.environment, cwd=node_sdk(), check=True)
        chunks = iter([b"{}", b" " * MAX_BYTES])
        reply = app.http.post("/errors", content=chunks, headers={"Authorization": f"Bearer {made['token']}"})
    assert reply.status_code == 413
    assert [
        (each.event["exception_class"], each.event["version"][-5:], each.count) for each in groups(service)
    ] == [
        ("KeyError", "1.2.3", 2),
        ("TypeError", "1.2.3", 2),
    ]
