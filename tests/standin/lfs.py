"""The stand-in's Git LFS batch API, and the storage that its links lead to."""

import flask
from flask import abort, g, request

from tests.standin.git_http import readable_repository

MEDIA_TYPE = "application/vnd.git-lfs+json"
SIGNED = "RemoteAuth signed"

lfs = flask.Blueprint("lfs", __name__)


@lfs.post("/<owner>/<name>.git/info/lfs/objects/batch")
def batch(owner, name):
    repository = readable_repository(owner, name)
    if {request.headers.get("Accept"), request.mimetype} != {MEDIA_TYPE}:
        abort(406, "Not Acceptable")
    if request.json["operation"] != "download":
        abort(403, "The stand-in takes no uploads")
    if len(request.json["objects"]) > 100:
        abort(413, "Too many objects")

    def answer(asked):
        if asked["oid"] not in repository.lfs_objects:
            return {**asked, "error": {"code": 404, "message": "Object does not exist on the server"}}
        href = f"{g.github.url}/lfs-storage/{owner}/{name}/{asked['oid']}"
        return {**asked, "actions": {"download": {"href": href, "header": {"X-Signature": SIGNED}}}}

    return {"objects": [answer(asked) for asked in request.json["objects"]]}, {"Content-Type": MEDIA_TYPE}


@lfs.get("/lfs-storage/<owner>/<name>/<oid>")
def download(owner, name, oid):
    if "Authorization" in request.headers:
        g.github.violations.append("A token was sent to the LFS storage.")
    if request.headers.get("X-Signature") != SIGNED:
        abort(403, "The link's own header is missing")
    return g.github.named(f"{owner}/{name}").lfs_objects[oid]
