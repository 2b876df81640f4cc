"""Where a submodule is on GitHub, and whether a job may read it.

.gitmodules is a stranger's text. It yields a repository's name and nothing more: git never gets its URLs.
"""

import posixpath
import re
from codecs import BOM_UTF8
from dataclasses import replace
from functools import partial
from os import fsdecode
from urllib.parse import urlsplit

import httpx

from fixhunt.errors import FixhuntError
from fixhunt.github.api import TIMEOUT_SECONDS, Api, GitHubError, refusal, repeat
from fixhunt.github.auth import InstallationToken
from fixhunt.github.git import GitError, PlainGit
from fixhunt.github.heads import read_head
from fixhunt.github.remote import MissingError, Remote
from fixhunt.github.repository import FULL_NAME, Repository

GITMODULES = ".gitmodules"
MAX_GITMODULES_BYTES = 1024 * 1024
MAX_RENAMES = 3

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh)://(?:[^/@]*@)?([^/:@]+)(?::\d+)?/(.*)", re.IGNORECASE)
_SCP_STYLE = re.compile(r"(?:[^/@:]+@)?([^/:@]+):/?(.*)")
_NOT_PUBLIC = "the repository is not public and"


def read_gitmodules(git: PlainGit, text: bytes) -> dict[str, dict[str, str]]:
    """The settings of each submodule, by its path. Empty if git can't read the text."""
    try:
        listed = git.run("config", "--no-includes", "--file=-", "-z", "-l", stdin=text.removeprefix(BOM_UTF8))
    except GitError:
        return {}
    sections: dict[str, dict[str, str]] = {}
    for entry in fsdecode(listed).split("\0"):
        key, _, value = entry.partition("\n")
        section, _, setting = key.rpartition(".")
        if section.startswith("submodule."):
            sections.setdefault(section, {})[setting] = value
    return {posixpath.normpath(each["path"]): each for each in sections.values() if "path" in each}


def name_on_github(url: str, server_url: str, parent: str | None) -> str | None:
    """OWNER/NAME, or None if the URL leads elsewhere. A relative one starts from the name `parent`."""
    server = urlsplit(server_url)
    if url.startswith(("./", "../")):
        path = posixpath.normpath(f"{parent}/{url}") if parent else ""
    else:
        parts = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
        if not parts or parts[1].lower().removeprefix("www.") != server.hostname:
            return None
        path = f"/{parts[2]}".removeprefix(f"{server.path}/").strip("/")
    name = path.removesuffix(".git")
    return name if FULL_NAME.fullmatch(name) else None


def public_remote(http: httpx.Client, server_url: str, name: str) -> Remote | None:
    """The repository under today's name, if anybody may read it. No redirect leads off GitHub."""
    for _ in range(MAX_RENAMES + 1):
        remote = Remote(server_url, name)
        response = repeat(partial(_ask_as_nobody, http, remote))
        if not response.next_request:
            return remote if response.is_success else None
        moved_to = str(response.next_request.url).partition("/info/refs")[0]
        name = name_on_github(moved_to, server_url, None) or ""
        if not name:
            break
    return None


def _ask_as_nobody(http: httpx.Client, remote: Remote) -> httpx.Response:
    url, what = f"{remote.url}/info/refs?service=git-upload-pack", "a request for a submodule"
    try:
        # In this version of the protocol, the answer lists no refs.
        response = http.get(url, headers={"Git-Protocol": "version=2"}, timeout=TIMEOUT_SECONDS)
    except httpx.HTTPError as error:
        raise GitHubError(f"GitHub did not answer {what}: {error}.") from error
    refused = refusal(what, response, response.reason_phrase)
    if refused.transient:
        raise refused
    return response


def private_remote(
    http: httpx.Client, git: PlainGit, parent: Remote | None, name: str, pull_number: int | None
) -> Remote:
    """Opens a submodule that is not public, if docs/security.md allows it.

    No refusal tells whether such a repository exists.
    """
    if not (parent and parent.opened and parent.opened.details.private):
        raise MissingError(f"{_NOT_PUBLIC} the one that names it is not a private repository of the App's")
    holder = parent.opened
    if name.partition("/")[0].lower() != holder.full_name.partition("/")[0].lower():
        raise MissingError(f"{_NOT_PUBLIC} has another owner")
    if pull_number and read_head(holder, pull_number).is_fork_of(holder.ref):
        raise MissingError(f"{_NOT_PUBLIC} the pull request comes from a fork")
    if name.lower() not in _named_by_default_branch(git, holder, parent.server_url):
        raise MissingError(f"{_NOT_PUBLIC} the default branch's {GITMODULES} does not name it")
    token = holder.token
    if isinstance(token, InstallationToken):
        scope = {"repositories": [name.partition("/")[2]], "permissions": {"contents": "read"}}
        token = InstallationToken(token.app, token.installation_id, scope)
    try:
        token.value()
    except GitHubError as error:
        if error.transient:
            raise
        raise MissingError(f"{_NOT_PUBLIC} the App is not installed on it") from error
    api, web_url = Api(http, holder.api.base_url, token), f"{parent.server_url}/{name}"
    opened = replace(holder, api=api, token=token, full_name=name, web_url=web_url)
    return Remote(parent.server_url, name, opened)


def _named_by_default_branch(git: PlainGit, repository: Repository, server_url: str) -> set[str]:
    try:
        text = repository.default_branch_text(GITMODULES) or ""
    except GitHubError:
        raise
    except FixhuntError:  # too large, or no text
        return set()
    urls = [settings.get("url", "") for settings in read_gitmodules(git, text.encode()).values()]
    names = [name_on_github(url, server_url, repository.full_name) for url in urls]
    return {name.lower() for name in names if name}
