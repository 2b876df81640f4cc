"""The part of a checkout that a model may see: its tracked text files, with their secrets hidden."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from fixhunt.domain.fix import Changes
from fixhunt.git import run_users_git
from fixhunt.languages.test_files import is_test_file
from fixhunt.llm.secrets import Veil
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.workspace import Workspace

MAX_FILE_BYTES = 1024 * 1024

_PRIVATE = re.compile(
    r"(?i)(?:^|/)(?:\.git|\.ssh|\.aws|\.bundle|__pycache__|\.\w+_cache)/"
    r"|(?:^|/)(?:\.env[^/]*|[^/]*\.env|\.(?:npm|yarn|pypi|net)rc[^/]*|\.git-credentials|\.pgpass|\.htpasswd"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]*\.(?:pem|key|p12|pfx|tfvars|tfstate)|fixhunt\.toml"
    r"|\.?(?:secrets?|credentials)(?:\.(?:ya?ml|json|toml|ini|txt))?)$"
)


@dataclass(frozen=True, slots=True)
class Sources:
    workspace: Workspace
    files: frozenset[str]
    changes: Changes  # laid over the checkout
    can_patch: Callable[[str], bool] = lambda path: True
    veil: Veil = field(default_factory=Veil)

    @classmethod
    def of(cls, workspace: Workspace, can_patch: Callable[[str], bool] = lambda path: True) -> "Sources":
        files = set(filter(can_patch, workspace.files))
        tracked = (
            tracked_files(workspace.project.directory)
            if (workspace.project.root / ".git").exists()
            else files
        )
        return cls(
            workspace, frozenset(file for file in files & tracked if not is_private(file)), {}, can_patch
        )

    def with_changes(self, changes: Changes) -> "Sources":
        return replace(self, files=self.files.union(changes), changes={**self.changes, **changes})

    def read(self, path: str) -> bytes | None:
        """Any file, for fixhunt's own use."""
        return self.changes[path] if path in self.changes else self.workspace.read(path)

    def masked(self, content: bytes) -> bytes:
        """The content with a placeholder for each secret, and with every other byte as it is."""
        return self.veil.hide(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def unmasked(self, content: bytes) -> bytes:
        return self.veil.restore(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def read_masked(self, path: str) -> bytes | None:
        content = self.read(path)
        return content and self.masked(content)

    def text(self, path: str) -> str | None:
        """None for a file that a model may not see."""
        content = self.read(path) if path in self.files else None
        if content is None or len(content) > MAX_FILE_BYTES or b"\0" in content:
            return None
        return self.masked(content).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def may_create(self, path: str) -> bool:
        parents = {str(parent) for parent in PurePosixPath(path).parents}
        taken = (file in parents or f"{file}/".startswith(f"{path}/") for file in self.workspace.files)
        own = f"{PROJECT}/{self.workspace.project.subfolder / path}/"
        installed = (own.startswith(f"{folder}/") for folder in self.workspace.layer.environments)
        return self.can_patch(path) and not (is_private(path) or any(taken) or any(installed))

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


def is_test_case(path: str) -> bool:
    """By its name, a file of tests, and not one of their helpers."""
    name = PurePosixPath(path).name
    return is_test_file(name) and not re.match(r"conftest|(?:test|spec)_helper", name)


def is_private(path: str) -> bool:
    """By its name, a file that is there to hold secrets."""
    return _PRIVATE.search(path) is not None


def tracked_files(folder: Path) -> set[str]:
    """Before its first commit, a project is whatever git doesn't ignore."""
    return _listed(folder) or _listed(folder, "--others", "--exclude-standard")


def _listed(folder: Path, *which: str) -> set[str]:
    names = run_users_git(folder, "-c", "core.fsmonitor=false", "ls-files", "-z", *which)
    return {os.fsdecode(name) for name in names.split(b"\0") if name}


def _shared(one: str, other: str) -> int:
    return len(set(PurePosixPath(one).parents).intersection(PurePosixPath(other).parents))
