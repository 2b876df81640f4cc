"""Running real test runners on small projects, in the real sandbox."""

import fcntl
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from fixhunt.domain.finding import Site
from fixhunt.domain.fix import Edit, Fix
from fixhunt.languages.registry import language_named
from fixhunt.project import Project
from fixhunt.sandbox.command import Network
from fixhunt.settings import load_settings
from fixhunt.trial.opening import opened
from fixhunt.trial.shell import Shell
from fixhunt.trial.trials import Trials

_PACKAGES = (
    "ava@6.4.1",
    "jasmine@5.9.0",
    "jest@29.7.0",
    "mocha@10.8.2",
    "tape@5.9.0",
    "typescript@5.6.3",
    "vite@6.3.5",
    "vitest@3.2.4",
)
_CACHE = Path(__file__).parents[2] / ".cache"


def node_modules():
    folder = _CACHE / f"runners-{sha256(repr(_PACKAGES).encode()).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            subprocess.run(["npm", "install", "--no-audit", "--prefix", folder, *_PACKAGES], check=True)
            (folder / "node_modules/.vite").mkdir(exist_ok=True)
            (folder / "done").touch()
    return folder / "node_modules"


@contextmanager
def trials_in(folder, command, *, with_runners=False):
    with opened(Project.at(folder), load_settings()) as workspace, ThreadPoolExecutor(2) as pool:
        if with_runners:
            workspace.layer.files["project/node_modules"] = None
            workspace.layer.environments["project/node_modules"] = node_modules()
        yield Trials(workspace, Shell(Network.OFF), command, timeout=60, budget=9, pool=pool, on_run=id)


def outcomes(trials, changes=None, only=None):
    run = trials.start(changes or {}, only and frozenset(only)).result()
    assert run.outcomes, run.stdout + run.stderr
    return {test: outcome.value for test, outcome in run.outcomes.items()}


def fix_at(file, start, end, text):
    return Fix((Site(file, 1, start, 1, "rule"),), (Edit(start, end, text),), start, end)


def probe(trials, pattern, language="javascript"):
    """What a probe learns, and the tests that ran each match of the pattern (None where it can't tell)."""
    read = trials.workspace.read
    names = {
        fix_at(file, *found.span(), b"?"): found[0].decode()
        for file in trials.workspace.files
        for found in re.finditer(pattern.encode(), read(file))
    }
    instrumented = language_named(language).probe(trials.workspace.files, read, list(names))
    probed = trials.probe(instrumented.changes, instrumented.env).result()
    reach = instrumented.read(probed.reports)
    return reach, {name: reach.tests.get(fix) for fix, name in names.items()}, probed.observation
