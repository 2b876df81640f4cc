"""Replaces Git LFS pointers with their content, through GitHub's batch API.

.lfsconfig is a stranger's text and could name any server, so it is never read.
"""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
from pydantic import ValidationError

from fixhunt.github.api import TIMEOUT_SECONDS, GitHubError, GitHubObject, failure_in_words, refusal, repeat
from fixhunt.github.git import STALL_SECONDS, PlainGit
from fixhunt.github.remote import MissingError, Remote, Room

BATCH_SIZE = 100  # what git-lfs asks for at once
MAX_POINTER_BYTES = 1024

_MEDIA_TYPE = "application/vnd.git-lfs+json"
_POINTER = re.compile(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\s+(?:ext-\S+ \S+\s+)*"
    rb"oid sha256:([0-9a-f]{64})\s+size (\d{1,18})\s*"
)
_LASTING = {501, 507, 509}  # no LFS on this server, or a spent quota: waiting mends neither
_UNREADABLE = "GitHub's answer is unusable"


@dataclass(frozen=True, slots=True)
class Pointer:
    oid: str
    size: int


class _Link(GitHubObject):
    href: str
    header: dict[str, str] | None = None


class _Actions(GitHubObject):
    download: _Link | None = None


class _Object(GitHubObject):
    oid: str
    actions: _Actions | None = None


class _Batch(GitHubObject):
    objects: list[_Object]


def pointers_in(git: PlainGit) -> dict[str, Pointer]:
    """By path, the files of a fresh checkout that git-lfs would replace."""
    found = {}
    for path in git.tracked(":(attr:filter=lfs)"):
        file = git.own_path(path)
        if not (file and file.is_file() and file.stat().st_size < MAX_POINTER_BYTES):
            continue
        if fields := _POINTER.fullmatch(file.read_bytes()):
            found[path] = Pointer(fields[1].decode(), int(fields[2]))
    return found


def download(
    http: httpx.Client, remote: Remote, folder: Path, pointers: dict[str, Pointer], room: Room
) -> dict[str, str]:
    """Write each file's content over its pointer. Returns, by path, why the others stay pointers."""
    paths: dict[Pointer, list[str]] = {}
    for path, pointer in pointers.items():
        paths.setdefault(pointer, []).append(path)
    wanted = sorted(paths, key=lambda pointer: pointer.size)  # so that the most files fit
    missing: dict[str, str] = {}
    for start in range(0, len(wanted), BATCH_SIZE):
        batch = wanted[start : start + BATCH_SIZE]
        try:
            links = repeat(partial(_ask_for_links, http, remote, batch))
        except MissingError as error:
            return missing | {path: str(error) for pointer in wanted[start:] for path in paths[pointer]}
        for pointer in batch:
            try:
                if pointer.oid not in links:
                    raise MissingError("GitHub does not have the content, and no other LFS server is asked")
                room.take_download(pointer.size, copies=len(paths[pointer]))
                repeat(partial(_write, http, links[pointer.oid], pointer, folder, paths[pointer]))
            except MissingError as error:
                missing |= dict.fromkeys(paths[pointer], str(error))
    return missing


def _ask_for_links(http: httpx.Client, remote: Remote, batch: list[Pointer]) -> dict[str, _Link]:
    objects = [{"oid": pointer.oid, "size": pointer.size} for pointer in batch]

    def ask() -> httpx.Response:
        return http.post(
            f"{remote.url}/info/lfs/objects/batch",
            json={"operation": "download", "transfers": ["basic"], "objects": objects},
            headers={"Accept": _MEDIA_TYPE, "Content-Type": _MEDIA_TYPE, **remote.headers()},
            timeout=TIMEOUT_SECONDS,
        )

    with _explained():
        response = ask()
        if response.status_code == 401 and remote.opened and remote.opened.token.discard():
            response = ask()
        _check(response)
        answered = _Batch.model_validate_json(response.content).objects
    return {each.oid: each.actions.download for each in answered if each.actions and each.actions.download}


def _write(http: httpx.Client, link: _Link, pointer: Pointer, folder: Path, paths: list[str]) -> None:
    """The link may lead to any host, so it gets the headers that came with it and none of ours."""
    digest = hashlib.sha256()
    with _explained(), tempfile.TemporaryFile(dir=folder) as content:
        with http.stream(
            "GET", link.href, headers=link.header, timeout=STALL_SECONDS, follow_redirects=True
        ) as response:
            _check(response)
            for chunk in response.iter_bytes():
                digest.update(chunk)
                content.write(chunk)
                if content.tell() > pointer.size:
                    break
        if (digest.hexdigest(), content.tell()) != (pointer.oid, pointer.size):
            raise MissingError("the content does not match the pointer")
        for path in paths:
            content.seek(0)
            with (folder / path).open("wb") as file:  # in place, which keeps its mode
                shutil.copyfileobj(content, file)


def _check(response: httpx.Response) -> None:
    if response.is_success:
        return
    error = refusal("a request for LFS files", response, response.reason_phrase)
    if error.transient and response.status_code not in _LASTING:
        raise error
    hint = ", as it does when the LFS quota is spent" if response.status_code in {403, 509} else ""
    raise MissingError(f"GitHub answered {response.status_code}{hint}")


@contextmanager
def _explained() -> Iterator[None]:
    """Without httpx's own words, which may quote a signed link."""
    try:
        yield
    except (ValidationError, httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError):
        raise MissingError(_UNREADABLE) from None
    except httpx.HTTPError as error:
        raise GitHubError(
            f"GitHub did not answer a request for LFS files: {failure_in_words(error)}."
        ) from None
