"""The stand-in's routes for a repository itself: its settings, collaborators, files and history."""

import base64
import subprocess

from flask import abort, g, request

from tests.standin.rest import REPOSITORY, resource
from tests.standin.shapes import repository_json

contents = resource("contents")


@contents.get(REPOSITORY)
def read_repository():
    return repository_json(g.repository)


@contents.get(f"{REPOSITORY}/collaborators/<login>/permission")
def read_permission(login):
    return {"permission": g.repository.permissions.get(login) or abort(404, f"{login} is not a user")}


@contents.get(f"{REPOSITORY}/contents/<path:path>")
def read_file(path):
    content = g.repository.read(request.args.get("ref", g.repository.default_branch), path)
    if content is None:
        abort(404, "Not Found")
    return {"type": "file", "encoding": "base64", "content": base64.encodebytes(content).decode()}


@contents.get(f"{REPOSITORY}/compare/<basehead>")
def compare(basehead):
    base, _, head = basehead.partition("...")
    try:
        merge_base = g.repository.git("merge-base", base, head).decode().strip()
    except subprocess.CalledProcessError:
        abort(404, f"No common ancestor between {base} and {head}.")
    return {"base_commit": {"sha": base}, "merge_base_commit": {"sha": merge_base}}
