"""Checks requests against GitHub's published OpenAPI description."""

import base64
import fcntl
import functools
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import jsonschema

VERSION = "24.0.0"
INTEGRITY = "KIpEIm6oND1tyTT3m/xyJZVJuduifs9BKLevaIjm+MBheg4ossTzLrx2leNgJoXccoIx5SjGGH/Esu/yecjirg=="
MEMBER = "package/generated/api.github.com.json"
CACHED = Path(__file__).parents[2] / ".cache" / "openapi" / f"api.github.com-{VERSION}.json"


def _type_or_null(validator, types, instance, schema):
    """OpenAPI adds `nullable` to JSON Schema."""
    if not (instance is None and schema.get("nullable")):
        yield from jsonschema.Draft4Validator.VALIDATORS["type"](validator, types, instance, schema)


_Validator = jsonschema.validators.extend(jsonschema.Draft4Validator, {"type": _type_or_null})


def violations(method, path, query, body):
    """What is wrong with a request, as a list of sentences."""
    operation = _operation(method.lower(), path)
    if operation is None:
        return [f"{method} {path} is not in the description"]
    parameters = [_resolve(parameter) for parameter in operation.get("parameters", [])]
    known = {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
    faults = [f"unknown query parameter {name}" for name in query if name not in known]
    expected = operation.get("requestBody")
    if body is None:
        return faults + (["a body is required"] if expected and expected.get("required") else [])
    if expected is None:
        return [*faults, "no body is expected"]
    schema = _resolve(expected["content"]["application/json"]["schema"])
    validator = _Validator({**schema, "components": _description()["components"]})
    faults += [f"{error.json_path}: {error.message[-200:]}" for error in validator.iter_errors(body)]
    # The description allows extra fields, which GitHub would silently drop.
    return faults + [f"unknown field {name}" for name in body if name not in schema["properties"]]


@functools.cache
def _operation(method, path):
    # The template with most fixed text wins: /pulls/comments is not /pulls/{pull_number}.
    matches = [
        (len(re.sub(r"\{.*?\}", "", template)), template)
        for template, operations in _description()["paths"].items()
        if method in operations
        and template.rpartition("}")[2] in path  # spares compiling most of them
        and _pattern(template).fullmatch(path)
    ]
    return _description()["paths"][max(matches)[1]][method] if matches else None


@functools.cache
def _pattern(template):
    return re.compile(re.sub(r"\{.*?\}", "[^/]+", template.replace("{path}", ".+")))


def _resolve(node):
    if "$ref" not in node:
        return node
    return functools.reduce(dict.get, node["$ref"].split("/")[1:], _description())


@functools.cache
def _description():
    return json.loads(download().read_bytes())


def download():
    """Fetch the description with npm, once for all test processes."""
    CACHED.parent.mkdir(parents=True, exist_ok=True)
    with CACHED.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not CACHED.exists():
            _extract()
    return CACHED


def _extract():
    assert shutil.which("npm"), "GitHub's OpenAPI description comes from npm: run script/bootstrap --test"
    with tempfile.TemporaryDirectory(dir=CACHED.parent) as folder:
        subprocess.run(
            ["npm", "pack", "--loglevel=error", f"@octokit/openapi@{VERSION}"], cwd=folder, check=True
        )
        [archive] = Path(folder).glob("*.tgz")
        assert base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() == INTEGRITY
        with tarfile.open(archive) as package:
            member = next(member for member in package if member.name == MEMBER)
            extracted = Path(folder, "description.json")
            extracted.write_bytes(package.extractfile(member).read())
        extracted.rename(CACHED)
