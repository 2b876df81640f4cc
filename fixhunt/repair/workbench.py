"""Where everything runs whose output a model reads: a copy of the project that holds only what it may see.

Filtering the output would not do, since a program can print a secret shortened or encoded.
"""

import copy
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.domain.secrets import SECRET
from fixhunt.llm.secrets import without_secrets
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.sources import Sources, is_private, tracked_files
from fixhunt.repair.suite import rejection, without_progress
from fixhunt.sandbox.command import Network
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import PROJECT, Layer
from fixhunt.trial.shell import Shell
from fixhunt.trial.tree import Listing
from fixhunt.trial.trials import Trials

COMMAND_SECONDS = 60
OUTPUT_CHARACTERS = 6000
_MAX_FILE_BYTES = 8 << 20  # a larger one is left out unread
_READ_BYTES = 100_000  # of each end of a stream
# Git ignores these, but a package doesn't import without them.
_BUILT = re.compile(r"(?:^|/)_?version\.py$|\.(?:egg|dist)-info/|\.(?:so|node)$")
# What these hold can't be checked.
_PACKED = re.compile(r"(?i)\.(?:zip|t?gz|bz2|xz|zst|7z|jar|whl|gem|pyc|jks|keystore|kdbx)$")


class RepairWorkbench:
    def __init__(self, sources: Sources, environment: Environment, trials: Trials, jobs: int) -> None:
        self.sources = sources
        self.jobs = jobs
        workspace = environment.workspace
        # Without a sandbox, a command could read the checkout itself.
        self.can_run = workspace.sandbox.confined
        masking = _Masking(sources)
        variables = _secret_variables(environment)
        self._restricted = workspace.restricted(masking.layer(), variables)
        self._shell = Shell(Network.OFF, trials.shell.programs)
        self.hides_secrets = masking.found_any or bool(variables)
        # With nothing to hide, fixhunt's own runs keep the untracked files, which the tests may need.
        self.environment, self.trials = environment, trials
        if self.hides_secrets:
            self.environment = copy.copy(environment)
            self.environment.workspace = self._restricted
            self.trials = trials.elsewhere(self._restricted)

    def masked(self, changes: Changes) -> Changes:
        return {path: content and self.sources.masked(content) for path, content in changes.items()}

    def run(self, command: str, changes: Changes) -> str:
        """Run a model's command in a fresh copy with these changes. Gives its output and how it ended."""
        if not self.can_run:
            return "(Commands run only in a sandbox, and there is none.)"
        command = command.replace("\0", "").encode(errors="replace").decode()
        with self._restricted.copy(self.masked(changes)) as place:
            # One stream keeps the order in which things were printed.
            done = self._shell.run(place, f"exec 2>&1\n{command}", timeout=COMMAND_SECONDS)
            root = f"{place.cwd}/"
        printed = done.stdout + done.stderr
        if len(printed) > 2 * _READ_BYTES:
            printed = printed[:_READ_BYTES] + printed[-_READ_BYTES:]
        text = self.sources.veil.hide(without_progress(printed.decode(errors="replace").replace(root, "")))
        if len(text) > OUTPUT_CHARACTERS:
            text = f"{text[: OUTPUT_CHARACTERS // 2]}\n[…]\n{text[-OUTPUT_CHARACTERS // 2 :]}"
        if done.exit is None:
            ending = f"stopped: it {done.limit_hit or f'ran for {COMMAND_SECONDS} s'}"
        else:
            ending = f"exit status {done.exit}"
        return f"{text}\n[{ending}]"

    def output_of(self, detail: str, changes: Changes, tests: Collection[str]) -> str:
        """What may be shown in place of `detail`, which tells of these tests' run in the real project."""
        if self.hides_secrets:
            run = self.trials.start(self.masked(changes), frozenset(tests) or None).result()
            detail = "(From a copy without secrets and private files.)\n" + _told(run)
        return self.sources.veil.hide(detail)


def _told(run: Observation) -> str:
    return rejection("", run, [test for test in run.outcomes if run.outcomes[test] is Outcome.FAILED]).detail


def _secret_variables(environment: Environment) -> dict[str, str]:
    """Stand-ins for the secrets among the variables that the user passes to the tests."""
    environ = environment.workspace.sandbox.environ
    settings = {name: f"{name}={environ[name]}" for name in environment.plan.env if name in environ}
    return {name: SECRET for name, text in settings.items() if without_secrets(scrub(text)) != text}


class _Masking:
    """Makes the layer of a workspace without private and untracked files, and with secrets masked."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._workspace = sources.workspace
        root = self._workspace.project.root
        self._tracked = tracked_files(root) if (root / ".git").exists() else None
        self._folder = self._workspace.scratch / "masked"
        self.found_any = False

    def layer(self) -> Layer:
        whole = self._workspace.layer
        files = {path: source for path, source in whole.files.items() if self._belongs(path, source)}
        own = {
            path: source
            for path, source in files.items()
            if source and path.startswith(f"{PROJECT}/") and not source.is_symlink()
        }
        masked = {path: self._masked(path, source) for path, source in own.items()}
        if self.found_any:
            # A secret that was known by its name in one file may have stood bare in an earlier one.
            masked = {path: self._masked(path, source) for path, source in own.items()}
        kept: Listing = {p: masked.get(p, source) for p, source in files.items() if masked.get(p, True)}
        return Layer(kept, whole.environments)

    def _belongs(self, path: str, source: Path | None) -> bool:
        if not path.startswith(f"{PROJECT}/"):
            return True  # what set-up installed elsewhere
        file = path.removeprefix(f"{PROJECT}/")
        if ".git" in file.split("/"):
            return False
        if source is None:
            return True
        if is_private(file):
            self.found_any = True
            return False
        is_from_setup = self._workspace.snapshot.files.get(path) != source
        return is_from_setup or self._is_tracked(file) or bool(_BUILT.search(file))

    def _is_tracked(self, file: str) -> bool:
        """Of a submodule, git lists only the folder."""
        places = [file, *map(str, PurePosixPath(file).parents)]
        return self._tracked is None or not self._tracked.isdisjoint(places)

    def _masked(self, path: str, source: Path) -> Path | None:
        """The file to put at this path. None if it is to be left out."""
        status = source.stat()
        if status.st_size > _MAX_FILE_BYTES or _PACKED.search(path):
            return None
        content = source.read_bytes()
        masked = self._sources.masked(content)
        if masked == content:
            return source
        self.found_any = True
        if b"\0" in content:
            return None
        target = self._folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(masked)
        target.chmod(status.st_mode & 0o777 | 0o600)
        return target
