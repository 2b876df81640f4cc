"""The stand-in's manifest flow. Its user confirms at once."""

import json
import secrets
from urllib.parse import urlencode, urlsplit

import flask
from flask import abort, g, request

from tests.standin.shapes import PREFIX

CLIENT_ID, CLIENT_SECRET = "Iv1.0123456789abcdef", "a-client-secret-of-the-stand-in"
EVENT_NEEDS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "repository": "metadata",
}

registration = flask.Blueprint("registration", __name__)


@registration.post("/settings/apps/new")
@registration.post("/organizations/<organization>/settings/apps/new")
def register(organization=None):
    manifest = json.loads(request.form["manifest"])
    if urlsplit(manifest["hook_attributes"]["url"]).hostname in {"localhost", "127.0.0.1"}:
        abort(422, "Hook url is not supported because it isn't reachable over the public Internet")
    if any(
        EVENT_NEEDS.get(event) not in manifest["default_permissions"] for event in manifest["default_events"]
    ):
        abort(422, "Default events are not supported by permissions")
    if not manifest["url"] or len(manifest["name"]) > 34:
        abort(422, "The manifest is invalid")
    g.github.registry.manifests[code := secrets.token_hex(20)] = {**manifest, "owner": organization}
    return flask.redirect(f"{manifest['redirect_url']}?{urlencode({'code': code, **request.args})}")


@registration.post(f"{PREFIX}/app-manifests/<code>/conversions")
def convert(code):
    github, registry = g.github, g.github.registry
    registry.registered = manifest = registry.manifests.pop(code, None) or abort(404, "Not Found")
    registry.permissions, registry.events = manifest["default_permissions"], manifest["default_events"]
    credentials = {"pem": github.environment["GITHUB_PRIVATE_KEY"], "webhook_secret": github.webhook_secret}
    return {**registry.app_json(), **credentials, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}, 201
