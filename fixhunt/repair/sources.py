"""The part of a checkout that a model may see: its tracked text files, less those that hold secrets."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePosixPath

from fixhunt.domain.fix import Changes
from fixhunt.languages.test_files import is_test_file
from fixhunt.trial.git import run_users_git
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.workspace import Workspace

MAX_FILE_BYTES = 1024 * 1024
EXCERPT_LINES = 200
MAX_MATCHES = 40

_PRIVATE = re.compile(
    r"(?i)(?:^|/)(?:\.git|\.ssh|\.aws|\.bundle|__pycache__|\.\w+_cache)/"
    r"|(?:^|/)(?:\.env[^/]*|[^/]*\.env|\.(?:npm|yarn|pypi|net)rc[^/]*|\.git-credentials|\.pgpass|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12|pfx|tfvars|tfstate)|fixhunt\.toml"
    r"|\.?(?:secrets?|credentials)(?:\.(?:ya?ml|json|toml|ini|txt))?)$"
)


@dataclass(frozen=True, slots=True)
class Excerpt:
    heading: str
    text: str


@dataclass(frozen=True, slots=True)
class Sources:
    workspace: Workspace
    files: frozenset[str]
    changes: Changes  # laid over the checkout
    can_patch: Callable[[str], bool] = lambda path: True

    @classmethod
    def of(cls, workspace: Workspace, can_patch: Callable[[str], bool] = lambda path: True) -> "Sources":
        files = set(filter(can_patch, workspace.files))
        if (workspace.project.root / ".git").exists():
            # Before its first commit, a project is whatever git doesn't ignore.
            files &= _listed(workspace) or _listed(workspace, "--others", "--exclude-standard")
        return cls(workspace, frozenset(file for file in files if not _PRIVATE.search(file)), {}, can_patch)

    def with_changes(self, changes: Changes) -> "Sources":
        return replace(self, files=self.files.union(changes), changes={**self.changes, **changes})

    def read(self, path: str) -> bytes | None:
        """Any file, for fixhunt's own use."""
        return self.changes[path] if path in self.changes else self.workspace.read(path)

    def text(self, path: str) -> str | None:
        """None for a file that a model may not see."""
        content = self.read(path) if path in self.files else None
        if content is None or len(content) > MAX_FILE_BYTES or b"\0" in content:
            return None
        return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def may_create(self, path: str) -> bool:
        parents = {str(parent) for parent in PurePosixPath(path).parents}
        taken = (file in parents or f"{file}/".startswith(f"{path}/") for file in self.workspace.files)
        own = f"{PROJECT}/{self.workspace.project.subfolder / path}/"
        installed = (own.startswith(f"{folder}/") for folder in self.workspace.layer.environments)
        return self.can_patch(path) and not (_PRIVATE.search(path) or any(taken) or any(installed))

    def excerpt(self, path: str, first: int = 1, count: int = EXCERPT_LINES) -> Excerpt:
        if (text := self.text(path)) is None:
            return Excerpt(path, "(There is no such text file among those that you may read.)")
        lines = text.removesuffix("\n").split("\n")
        first = max(min(first, len(lines)), 1)
        shown = lines[first - 1 : first - 1 + count]
        return Excerpt(f"{path}, lines {first} to {first + len(shown) - 1} of {len(lines)}", "\n".join(shown))

    def grep(self, words: str) -> Excerpt:
        matches = "\n".join(islice(self._matches(words.lower()), MAX_MATCHES))
        return Excerpt(f"Lines with {words}", matches or "(There are none.)")

    def nearest(self, path: str) -> list[str]:
        """All files, with those first that share most folders with this one."""
        return sorted(self.files, key=lambda file: (-_shared(file, path), file.count("/"), file))

    def neighbouring_test(self, path: str) -> str | None:
        source = PurePosixPath(path)

        def closeness(test: str) -> tuple[bool, ...]:
            name, text = PurePosixPath(test).name, self.text(test) or ""
            return bool(text.strip()), is_test_case(test), source.stem in name, source.stem in text

        tests = (file for file in self.nearest(path) if is_test_file(file) and file.endswith(source.suffix))
        return max(tests, key=closeness, default=None)

    def _matches(self, words: str) -> Iterator[str]:
        for file in sorted(self.files):
            text = self.text(file) or ""
            if words in text.lower():
                for number, line in enumerate(text.split("\n"), 1):
                    if words in line.lower():
                        yield f"{file}:{number}: {line[:200]}"


def is_test_case(path: str) -> bool:
    """By its name, a file of tests, and not one of their helpers."""
    name = PurePosixPath(path).name
    return is_test_file(name) and not re.match(r"conftest|(?:test|spec)_helper", name)


def _listed(workspace: Workspace, *which: str) -> set[str]:
    names = run_users_git(workspace.project.directory, "-c", "core.fsmonitor=false", "ls-files", "-z", *which)
    return {os.fsdecode(name) for name in names.split(b"\0") if name}


def _shared(one: str, other: str) -> int:
    return len(set(PurePosixPath(one).parents).intersection(PurePosixPath(other).parents))
