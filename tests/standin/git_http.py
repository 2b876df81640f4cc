"""Serves git over HTTP to holders of a token or, where a test says so, to anybody."""

import email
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
    pushing = "git-receive-pack" in {action, request.args.get("service")}
    if pushing and (repository.archived or not g.github.may_push):
        flask.abort(403, "Write access to repository not granted.")
    variables = {
        "REMOTE_USER": g.github.login_of(credentials.password) if credentials else "",  # which allows pushes
        "GIT_CONFIG_PARAMETERS": "'uploadpack.allowReachableSHA1InWant=true' 'receive.autogc=false'",
        "GIT_PROJECT_ROOT": str(repository.folder),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        "CONTENT_TYPE": request.content_type or "",
        "PATH_INFO": f"/.git/{action}",
        "QUERY_STRING": request.query_string.decode(),
        "REQUEST_METHOD": request.method,
    }
    answer = subprocess.run(
        ["git", "http-backend"],
        env=GIT_ENVIRONMENT | variables,
        input=request.get_data(),
        capture_output=True,
    )
    if action == "git-receive-pack":
        repository.follow_branches()
    head, _, body = answer.stdout.partition(b"\r\n\r\n")
    headers = dict(email.message_from_bytes(head))
    return body, headers.pop("Status", 200), headers
