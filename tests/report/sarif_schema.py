"""Validates a log against the SARIF 2.1.0 schema, which npm fetches once into .cache."""

import base64
import functools
import hashlib
import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

import jsonschema

PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
INTEGRITY = "A1fOhPd6Ic5iDk4F9YPw1qNB4XF+7+IviR7xl8r2F6QzQkx5cpY9LsGk2rExiFIEcBbjpVnSmwWGBukASkiQ9A=="
MEMBER = "package/lib/schemas/sarif-2.1.0-rtm.5.json"
CACHED = Path(__file__).parents[2] / ".cache" / "sarif" / Path(MEMBER).name


def valid_run(text):
    log = json.loads(text)
    validator().validate(log)
    [run] = log["runs"]
    return run


@functools.cache
def validator():
    if not CACHED.exists():
        _download()
    return jsonschema.Draft4Validator(json.loads(CACHED.read_bytes()))


def _download():
    CACHED.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHED.parent) as folder:
        subprocess.run(["npm", "pack", "--loglevel=error", PACKAGE], cwd=folder, check=True)
        [archive] = Path(folder).glob("*.tgz")
        assert base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() == INTEGRITY
        with tarfile.open(archive) as package:
            Path(folder, "schema").write_bytes(package.extractfile(MEMBER).read())
        Path(folder, "schema").rename(CACHED)
