"""The stand-in's routes that store blobs, trees and commits. It signs a commit when GitHub would."""

import base64
import subprocess
import tempfile
import time

from flask import abort, g, request

from tests.standin import rules
from tests.standin.rest import REPOSITORY, invalid, resource
from tests.standin.shapes import user_json

GIT = f"{REPOSITORY}/git"

git_data = resource("git_data")


@git_data.before_request
def require_write_access():
    if not g.github.may_push:
        abort(403, "Resource not accessible by integration")


@git_data.post(f"{GIT}/blobs")
def create_blob():
    content = request.json["content"]
    is_encoded = request.json.get("encoding") == "base64"
    return {"sha": _store("blob", base64.b64decode(content) if is_encoded else content.encode())}, 201


@git_data.post(f"{GIT}/trees")
def create_tree():
    lines = "".join(map(_index_line, request.json["tree"]))
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        _git("read-tree", request.json.get("base_tree", "--empty"), **index)
        _git("update-index", "-z", "--index-info", stdin=lines.encode(), **index)
        return {"sha": _git("write-tree", **index)}, 201


@git_data.post(f"{GIT}/commits")
def create_commit():
    asked = request.json
    signed = g.login == g.github.bot and not {"author", "committer", "signature"} & set(asked)
    own = {"name": g.login, "email": f"{user_json(g.login)['id']}+{g.login}@users.noreply.github.invalid"}
    author = asked.get("author", own)
    committer = (
        {"name": "GitHub", "email": "noreply@github.invalid"} if signed else asked.get("committer", author)
    )
    lines = [f"tree {_git('rev-parse', '--verify', asked['tree'] + '^{tree}')}"]
    lines += [f"parent {parent}" for parent in asked.get("parents", [])]
    for role, person in {"author": author, "committer": committer}.items():
        lines.append(f"{role} {person['name']} <{person['email']}> {int(time.time())} +0000")
    if signed:
        lines.append("gpgsig -----BEGIN PGP SIGNATURE-----\n \n stand-in\n -----END PGP SIGNATURE-----\n ")
    sha = _store("commit", "\n".join([*lines, "", asked["message"].rstrip()]).encode())
    if signed:
        rules.note_signed(g.repository, sha)
    return {
        "sha": sha,
        "verification": {"verified": signed, "reason": "valid" if signed else "unsigned"},
    }, 201


def _index_line(entry):
    if ("sha" in entry) == ("content" in entry):
        invalid("Must supply either tree.sha or tree.content")
    sha = entry["sha"] if "sha" in entry else _store("blob", entry["content"].encode())
    mode_and_sha = f"{entry['mode']} {sha}" if sha else f"0 {'0' * 40}"
    return f"{mode_and_sha}\t{entry['path']}\0"


def _store(kind, content):
    return _git("hash-object", "-t", kind, "-w", "--stdin", stdin=content)


def _git(*arguments, **options):
    try:
        return g.repository.git(*arguments, **options).decode().strip()
    except subprocess.CalledProcessError as error:
        invalid(error.stderr.decode())
