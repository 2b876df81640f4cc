"""A repository on the stand-in: real git objects, plus its issues, pull requests, check runs and comments."""

import hashlib
import os
import re
import subprocess
import threading
from pathlib import Path

from tests.standin.records import Comment, Issue, PullRequest, timestamp

GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    # Nothing is packed or flushed, since these repositories live for seconds.
    "GIT_CONFIG_PARAMETERS": "'maintenance.auto=false' 'receive.autogc=false' 'core.fsync=none'",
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


class Repository:
    def __init__(self, root, server, repository_id, full_name, files, default_branch="main"):
        self.id = repository_id
        self.full_name = full_name
        self.default_branch = default_branch
        self.server = server
        self.url = f"{server}/{full_name}"
        self.folder = root / f"{full_name}.git"
        self.installed = self.has_issues = True
        self.archived = self.private = False
        self.serves_anybody = False  # off even if public, so that a forgotten token fails a test
        self.lfs_objects = {}
        self.permissions = {"maintainer": "write"}
        self.issues = {}  # by number, like pulls
        self.pulls = {}
        self.last_number = 0
        self.check_runs = []
        self.reviews = []
        self.comments_by_id = {}
        self.lock = threading.RLock()
        # All that `git init` would have to make. Starting git is most of what the stand-in costs.
        for name in ["objects", "refs"]:
            (self.folder / ".git" / name).mkdir(parents=True)
        self._point("HEAD", f"ref: refs/heads/{default_branch}")
        self.commit(files)

    @property
    def comments(self):
        return [(comment.number, comment.body) for comment in self.comments_by_id.values()]

    def comments_on(self, number):
        return [comment for comment in list(self.comments_by_id.values()) if comment.number == number]

    def add_comment(self, number, body, author="maintainer"):
        with self.lock:
            comment = Comment(max(self.comments_by_id, default=2**33) + 1, number, body, author)
            self.comments_by_id[comment.id] = comment
        return comment

    def open_issue(self, title, body=None, author="maintainer", labels=()):
        issue = Issue(self._next_number(), title, body, author, list(labels))
        self.issues[issue.number] = issue
        return issue

    def open_pull_request(self, files, *, fork=False, **fields):
        """`files` maps a path to its new content, or to None to remove it."""
        number, base = self._next_number(), self.default_branch
        fields = {"title": "Change files", "branch": f"change-{number}", **fields}
        pull = self.pulls[number] = PullRequest(
            number, head_sha=self.tip(base), base=base, fork=fork, **fields
        )
        self.push(pull, files)
        return pull

    def propose(self, branch, **fields):
        """A pull request from a branch that is there already."""
        pull = PullRequest(self._next_number(), head_sha=self.tip(branch), branch=branch, **fields)
        self.pulls[pull.number] = pull
        self._point(f"refs/pull/{pull.number}/head", pull.head_sha)
        return pull

    def push(self, pull, files):
        is_behind = pull.head_sha != self.tip(self.default_branch)
        if is_behind:
            self.git("checkout", "--detach", pull.head_sha)
        else:
            self._point("HEAD", pull.head_sha)  # the files are that commit's already
        pull.head_sha, pull.pushed_at = self.commit(files), timestamp()
        self._point(f"refs/pull/{pull.number}/head", pull.head_sha)
        if not pull.fork:
            self._point(f"refs/heads/{pull.branch}", pull.head_sha)
        self.git("checkout", self.default_branch)

    def follow_branches(self):
        for pull in list(self.pulls.values()):
            if pull.state == "open" and not pull.fork and (tip := self.tip(pull.branch)):
                pull.head_sha = tip
                self._point(f"refs/pull/{pull.number}/head", tip)

    def merge(self, pull):
        """Into the default branch, which closes the issues that it says it fixes."""
        self.git("merge", "--no-ff", "--message", f"Merge pull request #{pull.number}", pull.head_sha)
        pull.close()
        pull.merged_at, pull.merge_commit_sha = timestamp(), self.tip(self.default_branch)
        for number in re.findall(
            r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)", pull.body or ""
        ):
            if issue := self.issues.get(int(number)):
                issue.close()

    def enqueue(self, pull, after=None):
        """A merge group, as its event has it. `after` is the group that is ahead of it in the queue."""
        base_sha = after["head_sha"] if after else self.tip(pull.base)
        ref = f"refs/heads/gh-readonly-queue/{pull.base}/pr-{pull.number}-{base_sha}"
        self.git("checkout", "--detach", base_sha)
        self.git("merge", "--no-ff", "--message", f"Merge pull request #{pull.number}", pull.head_sha)
        head_sha = self._head()
        self._point(ref, head_sha)
        self.git("checkout", self.default_branch)
        return {
            "head_sha": head_sha,
            "head_ref": ref,
            "base_sha": base_sha,
            "base_ref": f"refs/heads/{pull.base}",
            "head_commit": {"id": head_sha},
        }

    def tip(self, branch):
        file = self.folder / ".git/refs/heads" / branch  # nothing here packs refs
        return file.read_text().strip() if file.is_file() else None

    def _head(self):
        head = (self.folder / ".git/HEAD").read_text().strip()
        return self.tip(head.removeprefix("ref: refs/heads/")) if head.startswith("ref: ") else head

    def _point(self, ref, target):
        """In one step, since a fetch may be reading the ref."""
        file, draft = self.folder / ".git" / ref, self.folder / ".git" / f"draft-{threading.get_ident()}"
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(f"{target}\n")
        draft.replace(file)

    @property
    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").decode().split()

    def changed_files(self, pull):
        listed = (
            self.git("diff", "--name-status", "--no-renames", "-z", f"{pull.base}...{pull.head_sha}")
            .decode()
            .split("\0")
        )
        statuses = {"A": "added", "M": "modified", "D": "removed"}
        pairs = zip(listed[:-1:2], listed[1::2], strict=True)
        return [{"filename": name, "status": statuses[status]} for status, name in pairs]

    def diffs(self, pull):
        """Each file's hunks in a pull request, as GitHub shows them. A binary file has none."""
        compared = ["diff", "--no-renames", f"{pull.base}...{pull.head_sha}"]
        names = self.git(*compared, "--name-only", "-z").decode().split("\0")
        sections = re.split(r"(?m)^diff --git ", self.git(*compared).decode(errors="replace"))[1:]
        hunks = (section.removesuffix("\n").partition("\n@@")[2] for section in sections)
        return {name: f"@@{text}" for name, text in zip(names, hunks, strict=False) if text}

    def read(self, ref, path):
        try:
            return self.git("cat-file", "blob", f"{ref}:{path}")
        except subprocess.CalledProcessError:
            return None

    def git(self, *arguments, stdin=None, **variables):
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=GIT_ENVIRONMENT | variables,
            input=stdin,
            check=True,
            capture_output=True,
        ).stdout

    def _next_number(self):
        with self.lock:
            self.last_number += 1
            return self.last_number

    def store_in_lfs(self, content):
        """Returns the pointer, to be committed."""
        oid = hashlib.sha256(content).hexdigest()
        self.lfs_objects[oid] = content
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"

    def commit(self, files):
        """On the default branch."""
        for name, content in files.items():
            file = self.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            elif isinstance(content, Repository):  # a submodule, pinned to that one's tip
                file.mkdir(exist_ok=True)
                pinned = content.tip(content.default_branch)
                self.git("update-index", "--add", "--cacheinfo", "160000", pinned, name)
            else:
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change files")
        return self._head()
