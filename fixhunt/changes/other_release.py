"""Linting with another release than the project's own, as when a bot proposes an upgrade."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from fnmatch import fnmatchcase

from fixhunt.domain.fix import Changes
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.linters.diagnostics import Diagnostic
from fixhunt.linters.linter import Linter
from fixhunt.linters.place import Place, as_arguments
from fixhunt.linters.release import Release, install, projects_release
from fixhunt.linters.rules import Selection
from fixhunt.linters.spec import Unlock
from fixhunt.planning.plan import Origin
from fixhunt.trial.environment import Environment
from fixhunt.trial.workspace import Workspace

Copies = Callable[[Changes], AbstractContextManager[Place]]


def copies_for(linter: Linter, environment: Environment) -> Copies:
    """Copies to lint in. For a release that was asked for, they don't insist on another one."""
    workspace, unlock = environment.workspace, linter.spec.release.unlock
    files = _locking_files(unlock, workspace) if unlock and environment.plan.tool_version.given else []
    if not (unlock and files):
        return workspace.copy

    @contextmanager
    def unlocked(changes: Changes) -> Iterator[Place]:
        with workspace.copy(changes) as copy:
            linter.call(copy, unlock, {"files": as_arguments(files)})
            yield copy

    return unlocked


def _locking_files(unlock: Unlock, workspace: Workspace) -> list[str]:
    project = workspace.project
    above = (file for glob in unlock.files for file in project.glob(glob, upwards=True))
    files = {os.path.relpath(file, project.directory) for file in above}
    files |= {f for f in workspace.files for glob in unlock.files if fnmatchcase(os.path.basename(f), glob)}
    return sorted(file for file in files if unlock.containing.search(project.text(file)))


def note_what_is_new(
    linter: Linter, selection: Selection, found: Mapping[str, Sequence[Diagnostic]], environment: Environment
) -> None:
    """Say which release the project has, and what the one that was asked for reports beyond that."""
    plan = environment.plan
    if plan.tool_version.origin is not Origin.ASKED:
        return
    own = projects_release(linter.spec, plan.project, plan.settings)
    if not own or own.version == linter.release.version:
        return
    sentences = [f"The project has {linter.spec.id} {own.version} ({own.origin})."]
    try:
        sentences.append(_news(linter, own, selection, found, environment))
    except FixhuntError as error:
        sentences.append(f"The two releases were not compared. {error.cause}")
    environment.record.note(" ".join(sentences))


def _news(
    linter: Linter,
    own: Release,
    selection: Selection,
    found: Mapping[str, Sequence[Diagnostic]],
    environment: Environment,
) -> str:
    new = _counted(found)
    if new:
        environment.record.progress.stage(f"Linting with {linter.spec.id} {own.version}, to compare")
        install(linter.spec, own)
        earlier = Linter(linter.spec, own)
        with copies_for(earlier, environment)({}) as copy:
            new -= _counted(earlier.remarks(copy, selection, ()).diagnostics)
    new_rules = Counter(rule for _, rule in new.elements())
    if not new_rules:
        return f"{linter.release.version} reports nothing that {own.version} does not."
    rules = some_of([f"{rule} ({count:,})" for rule, count in new_rules.most_common()], 10)
    return f"These remarks are new in {linter.release.version}: {rules}."


def _counted(found: Mapping[str, Sequence[Diagnostic]]) -> Counter[tuple[str, str]]:
    """By file and rule, since two releases may mark one remark at different places."""
    return Counter((file, each.rule) for file, remarks in found.items() for each in remarks)
