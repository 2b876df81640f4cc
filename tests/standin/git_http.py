"""Serves git over HTTP, to holders of an installation token only."""

import email
import subprocess

import flask
from flask import g, request

from tests.standin.repository import GIT_ENVIRONMENT

git_http = flask.Blueprint("git", __name__)


@git_http.route("/<owner>/<name>.git/<path:action>", methods=["GET", "POST"])
def serve(owner, name, action):
    credentials = request.authorization
    if not credentials or credentials.get("username") != "x-access-token":
        return "", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}
    repository = g.github.repository_for(credentials.password, f"{owner}/{name}")
    variables = {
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
    head, _, body = answer.stdout.partition(b"\r\n\r\n")
    headers = dict(email.message_from_bytes(head))
    return body, headers.pop("Status", 200), headers
