"""The stand-in's REST API. Its answers hold only the fields that matter here."""

import base64
import secrets
import time

import flask
import jwt
from flask import abort, g, request

from tests.standin.repository import CheckRun

PREFIX = "/api/v3"
REPOSITORY = "/repos/<owner>/<name>"

api = flask.Blueprint("api", __name__, url_prefix=PREFIX)


@api.url_value_preprocessor
def find_repository(_endpoint, values):
    g.full_name = f"{values.pop('owner')}/{values.pop('name')}" if "owner" in values else None


@api.before_request
def authenticate():
    scheme, _, g.credential = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() not in ({"token", "bearer"} if g.full_name else {"bearer"}):
        abort(401, "Requires authentication")
    if g.full_name:
        g.repository = g.github.repository_for(g.credential, g.full_name)


@api.post("/app/installations/<int:installation_id>/access_tokens")
def create_token(installation_id):
    try:
        claims = jwt.decode(
            g.credential,
            g.github.key.public_key(),
            algorithms=["RS256"],
            issuer=g.github.app_id,
            options={"require": ["exp", "iat", "iss"]},
        )
    except jwt.PyJWTError as error:
        abort(401, f"A JSON web token could not be decoded: {error}")
    if claims["exp"] > time.time() + 600:
        abort(401, "The expiration time is too far in the future")
    if installation_id != g.github.installation_id:
        abort(404, "Not Found")
    everything = [repository.id for repository in g.github.repositories.values()]
    token = f"ghs_{secrets.token_hex(18)}"
    g.github.tokens[token] = (request.get_json(silent=True) or {}).get("repository_ids", everything)
    return {"token": token, "expires_at": time.strftime("%FT%TZ", time.gmtime(time.time() + 3600))}, 201


@api.get(f"{REPOSITORY}/collaborators/<login>/permission")
def permission(login):
    return {"permission": g.repository.permissions.get(login) or abort(404, f"{login} is not a user")}


@api.get(f"{REPOSITORY}/pulls/<int:number>")
def pull_request(number):
    pull = g.repository.pulls.get(number) or abort(404, "Not Found")
    origin = "contributor/fork" if pull.fork else g.full_name
    return {"number": number, "state": "open", "head": {"sha": pull.head_sha, "repo": {"full_name": origin}}}


@api.get(f"{REPOSITORY}/pulls/<int:number>/files")
def pull_request_files(number):
    files = g.repository.changed_files(g.repository.pulls[number])[:3000]
    page, size = request.args.get("page", 1, int), min(request.args.get("per_page", 30, int), 100)
    link = f'<{request.base_url}?per_page={size}&page={page + 1}>; rel="next"'
    return files[(page - 1) * size : page * size], {"Link": link} if page * size < len(files) else {}


@api.get(f"{REPOSITORY}/contents/<path:path>")
def contents(path):
    content = g.repository.read(request.args.get("ref", "main"), path)
    if content is None:
        abort(404, "Not Found")
    return {"type": "file", "encoding": "base64", "content": base64.encodebytes(content).decode()}


@api.post(f"{REPOSITORY}/issues/<int:number>/comments")
def create_comment(number):
    g.repository.comments.append((number, request.json["body"]))
    return {"id": len(g.repository.comments)}, 201


@api.post(f"{REPOSITORY}/check-runs")
def create_check_run():
    _refuse_bad_check_run(request.json)
    run = CheckRun(_FIRST_CHECK_RUN + len(g.repository.check_runs), {})
    run.update(request.json)
    g.repository.check_runs.append(run)
    return {"id": run.id}, 201


@api.patch(f"{REPOSITORY}/check-runs/<int:run_id>")
def update_check_run(run_id):
    _refuse_bad_check_run(request.json)
    run = next((run for run in g.repository.check_runs if run.id == run_id), None) or abort(404, "Not Found")
    run.update(request.json)
    return {"id": run.id}


_FIRST_CHECK_RUN = 2**35  # GitHub's ids are past 32 bits


def _refuse_bad_check_run(body):
    """The rules that the description gives in words only."""
    output = body.get("output", {})
    faults = {
        "completed without a conclusion": body.get("status") == "completed" and "conclusion" not in body,
        "text too long": any(len(output.get(part, "").encode()) > 65_535 for part in ["summary", "text"]),
        "annotation title too long": any(
            len(note.get("title", "")) > 255 for note in output.get("annotations", [])
        ),
    }
    if found := [fault for fault, present in faults.items() if present]:
        g.github.violations += found
        abort(422, found[0])
