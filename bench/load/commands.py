"""Commands as GitHub delivers them, on repositories of the stand-in."""

import itertools
from typing import Any

from bench.load.clients import Delivery
from tests.standin.repository import example_files

CONFIG = ".github/fixhunt.yml"

_comment_ids = itertools.count(1)
# The stand-in leaves out most of the links that make GitHub's payloads about 12 kB long.
_LINKS = {
    f"link_{n}_url": f"https://api.github.com/repos/example/project/link/{n}{{/id}}" for n in range(120)
}


def shop(github: Any, run: str = "python3 -m unittest", *, tests_only: bool = False) -> Any:
    """The example project, with a pull request."""
    config = f"tool: ruff\nrun: {run}\nnetwork: false\n"
    if tests_only:
        config += "tests_only: true\ninclude_unproven: true\n"
    repository = github.create_repository(example_files() | {CONFIG: config})
    repository.open_pull_request({})
    return repository


def commands(github: Any, repository: Any, text: str, count: int = 1) -> list[Delivery]:
    payload = github.comment_payload(repository, 1, text)
    payload["repository"] |= _LINKS
    comments = (payload["comment"] | {"id": next(_comment_ids)} for _ in range(count))
    return [github.delivery(payload | {"comment": comment}) for comment in comments]
