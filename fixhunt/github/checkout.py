"""Fetches one commit of a pull request, and leaves the token nowhere."""

import base64
import os
from pathlib import Path

import git

from fixhunt.errors import FixhuntError
from fixhunt.github.repository import Repository

FETCH_SECONDS = 600


def check_out(repository: Repository, pull_number: int, sha: str, folder: Path) -> None:
    """Fill `folder` with exactly that commit, at depth 1."""
    url = f"{repository.web_url}.git"
    folder.mkdir(mode=0o700, parents=True)
    client = git.Git(folder)
    client.update_environment(**_environment(url, repository.token.value()))
    try:
        client.init("--template=")
        # The base repository has this ref for forks too. It may have moved since the scan was asked for.
        if _tip(client, url, f"refs/pull/{pull_number}/head") != sha:
            _fetch(client, url, sha)
        client.checkout("--detach", sha)
    except git.GitCommandError as error:
        raise FixhuntError(
            f"Could not fetch commit {sha[:7]} of the pull request.",
            "If the branch was force-pushed, ask for a new scan. Else check that the App may read contents.",
            str(error.stderr).strip().removeprefix("stderr: '").removesuffix("'"),
        ) from error


def _tip(client: git.Git, url: str, ref: str) -> str | None:
    try:
        _fetch(client, url, ref)
    except git.GitCommandError:
        return None
    return str(client.rev_parse("FETCH_HEAD"))


def _fetch(client: git.Git, url: str, what: str) -> None:
    client.fetch("--depth=1", "--no-tags", "--", url, what, kill_after_timeout=FETCH_SECONDS)


def _environment(url: str, token: str) -> dict[str, str]:
    credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    return {
        # A repository's .gitattributes could otherwise call the filters that the operator has configured.
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        # Unlike `-c` or a URL, the environment shows in no process list and no file.
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"http.{url}.extraHeader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {credentials}",
    }
