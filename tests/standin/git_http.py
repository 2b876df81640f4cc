"""Serves git over HTTP to holders of a token or, where a test says so, to anybody."""

import gzip
import subprocess

import flask
from flask import g, request

from tests.standin.repository import GIT_ENVIRONMENT

git_http = flask.Blueprint("git", __name__)


def readable_repository(owner, name):
    credentials, repository = request.authorization, g.github.named(f"{owner}/{name}")
    if not credentials:
        if repository and repository.serves_anybody:
            return repository
        flask.abort(flask.make_response("", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}))
    repository = g.github.repository_for(credentials.password, f"{owner}/{name}")
    if credentials.password in g.github.tokens and credentials.username != "x-access-token":
        flask.abort(401, "Bad credentials")
    return repository


@git_http.route("/<owner>/<name>.git/<path:action>", methods=["GET", "POST"])
def serve(owner, name, action):
    credentials, renamed = request.authorization, g.github.registry.former_names.get(f"{owner}/{name}")
    if renamed and renamed.serves_anybody:
        return flask.redirect(f"{renamed.url}.git/{action}?{request.query_string.decode()}", 301)
    repository = readable_repository(owner, name)
    is_greeting = action == "info/refs"
    service = request.args.get("service") if is_greeting else action
    if service not in {"git-upload-pack", "git-receive-pack"}:
        flask.abort(404, "Not Found")
    if service == "git-receive-pack":
        if not credentials:
            flask.abort(403, "Anonymous pushes are not allowed.")
        if repository.archived or not g.github.may_push:
            flask.abort(403, "Write access to repository not granted.")
    answer = git_answer(repository, service, is_greeting)
    if action == "git-receive-pack":
        repository.follow_branches()
    return answer


def git_answer(repository, service, is_greeting):
    """Frames what git's own `service` says to this request. `git http-backend` would take two more starts."""
    protocol = request.headers.get("Git-Protocol", "")
    command = ["git", "-c", "uploadpack.allowReachableSHA1InWant=true", service.removeprefix("git-")]
    command += ["--stateless-rpc", *(["--advertise-refs"] if is_greeting else []), repository.folder]
    asked = gzip.decompress(request.get_data()) if request.content_encoding else request.get_data()
    environment = GIT_ENVIRONMENT | {"GIT_PROTOCOL": protocol}
    body = subprocess.run(command, env=environment, input=asked, capture_output=True).stdout
    if is_greeting and protocol != "version=2":
        line = f"# service={service}\n"
        body = f"{len(line) + 4:04x}{line}0000".encode() + body
    return body, {"Content-Type": f"application/x-{service}-{'advertisement' if is_greeting else 'result'}"}
