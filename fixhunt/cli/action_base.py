"""Finds the commit from which the action verifies a pull request, in a checkout that may be shallow."""

import json
from collections.abc import Mapping
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git


def base_of_event(environ: Mapping[str, str], directory: Path) -> str:
    """The commit that differs from the checkout by the pull request's own changes and by nothing else."""
    file = environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(file).read_bytes()) if file else {}
    if "pull_request" in event:
        base, head = event["pull_request"]["base"]["sha"], event["pull_request"]["head"]["sha"]
    elif "merge_group" in event:
        base, head = event["merge_group"]["base_sha"], event["merge_group"]["head_sha"]
    else:
        raise FixhuntError(
            "This run is not for a pull request, so there is nothing to verify.",
            "Run it on pull_request or merge_group, or name a commit in the input base.",
        )

    def git(*arguments: str) -> str:
        return run_users_git(directory, *arguments).decode().strip()

    try:
        checked_out, *parents = git("rev-list", "--parents", "--max-count=1", "HEAD").split()
        # GitHub's trial merge is on the base branch's tip, which may be newer than the event says.
        if parents[1:] == [head]:
            return parents[0]
        # Without the history, whatever the base branch gained would pass for the pull request's changes.
        fork_point = git("merge-base", "--end-of-options", base, "HEAD")
        git("merge-base", "--is-ancestor", "--end-of-options", head, checked_out)
    except FixhuntError as error:
        raise FixhuntError(
            "The checkout lacks the pull request, or the commit that it starts from.",
            "Check out its merge commit with fetch-depth: 2, or its head with fetch-depth: 0.",
            error.detail,
        ) from error
    return fork_point
