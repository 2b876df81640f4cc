"""A repository on the stand-in: real git objects, plus its pull requests, check runs and comments."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "maintainer",
    "GIT_AUTHOR_EMAIL": "maintainer@example.invalid",
    "GIT_COMMITTER_NAME": "maintainer",
    "GIT_COMMITTER_EMAIL": "maintainer@example.invalid",
}
EXAMPLE = Path(__file__).parents[2] / "examples" / "shop"


def example_files():
    patterns = ["*.toml", ".github/*.yml", "shop/*.py", "tests/*.py"]
    files = [file for pattern in patterns for file in EXAMPLE.glob(pattern)]
    return {str(file.relative_to(EXAMPLE)): file.read_bytes() for file in files}


@dataclass
class PullRequest:
    number: int
    head_sha: str
    fork: bool


@dataclass
class CheckRun:
    id: int
    fields: dict
    statuses: list = field(default_factory=list)  # each one that it went through
    output: dict = field(default_factory=dict)
    annotations: list = field(default_factory=list)

    @property
    def conclusion(self):
        return self.fields.get("conclusion")

    def update(self, body):
        output = dict(body.get("output", {}))
        self.annotations += output.pop("annotations", [])
        self.output.update(output)
        self.fields.update({name: value for name, value in body.items() if name != "output"})
        status = "completed" if self.conclusion else self.fields.get("status", "queued")
        if self.statuses[-1:] != [status]:
            self.statuses.append(status)


class Repository:
    def __init__(self, root, repository_id, full_name, files):
        self.id = repository_id
        self.full_name = full_name
        self.folder = root / f"{full_name}.git"
        self.permissions = {"maintainer": "write"}
        self.pulls = {}
        self.check_runs = []
        self.comments = []
        self.folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        # As on GitHub.
        self.git("config", "uploadpack.allowReachableSHA1InWant", "true")
        self._commit(files)

    def open_pull_request(self, files, *, fork=False):
        """`files` maps a path to its new content, or to None to remove it."""
        pull = PullRequest(len(self.pulls) + 1, "main", fork)
        self.pulls[pull.number] = pull
        self.push(pull, files)
        return pull

    def push(self, pull, files):
        self.git("checkout", "--detach", pull.head_sha)
        pull.head_sha = self._commit(files)
        self.git("update-ref", f"refs/pull/{pull.number}/head", pull.head_sha)
        if not pull.fork:
            self.git("update-ref", f"refs/heads/change-{pull.number}", pull.head_sha)
        self.git("checkout", "main")

    def changed_files(self, pull):
        listed = (
            self.git("diff", "--name-status", "--no-renames", "-z", "main", pull.head_sha)
            .decode()
            .split("\0")
        )
        statuses = {"A": "added", "M": "modified", "D": "removed"}
        pairs = zip(listed[:-1:2], listed[1::2], strict=True)
        return [{"filename": name, "status": statuses[status]} for status, name in pairs]

    def read(self, ref, path):
        try:
            return self.git("cat-file", "blob", f"{ref}:{path}")
        except subprocess.CalledProcessError:
            return None

    def git(self, *arguments, stdin=None):
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=GIT_ENVIRONMENT,
            input=stdin,
            check=True,
            capture_output=True,
        ).stdout

    def _commit(self, files):
        for name, content in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change files")
        return self.git("rev-parse", "HEAD").decode().strip()
