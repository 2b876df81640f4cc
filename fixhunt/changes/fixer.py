"""The hunks that any command makes, as a source of sites: a formatter, say, or a codemod."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from fixhunt.changes.hunks import hunk_fixes, is_text
from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes
from fixhunt.domain.result import ScanResult
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.git import run_git, run_users_git
from fixhunt.languages.language import Failure
from fixhunt.planning.plan import CheckoutPlan, Choice, language_of
from fixhunt.sandbox.command import Completed
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import CACHES, PROJECT, is_environment
from fixhunt.trial.patch import Modes
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Copy, Workspace

TIMEOUT_SECONDS = 1800
_NOT_FOUND = 127
_MISSING = "The fixer's program was not found."
_SHOWN_CHARACTERS = 3000
_PLAIN_FILE = 0o644


@dataclass(frozen=True, slots=True)
class FixerSource:
    command: Choice[str]
    in_scope: Callable[[str], bool]  # by file

    def collect(self, plan: CheckoutPlan, workspace: Workspace, record: ResultBuilder[ScanResult]) -> FixSet:
        record.update(fixer=self.command.value)
        record.progress.chose("fixer", self.command.value, self.command.origin)
        environment = Environment(plan, language_of(workspace.files, plan.settings)[0], workspace, record)
        done, changed = self._run(environment)
        while not changed and _is_missing(done) and _has_another_set_up(environment):
            done, changed = self._run(environment)
        _require_success(done, has_changed=bool(changed))
        if done.exit not in (0, 1):
            record.note(f"The fixer ended with status {done.exit}, so it may have left some files undone.")
        changes = self._to_try(changed, plan, workspace, record)
        workspace.modes = _empty_files(changes, workspace)
        return hunk_fixes(changes, plan, workspace, record, prepared=environment)

    def _run(self, environment: Environment) -> tuple[Completed, Changes]:
        # The fixer may be one of the project's packages. If it is not, a failed set-up can wait.
        with suppress(FixhuntError):
            environment.set_up()
        environment.record.progress.stage("Running the fixer")
        with environment.workspace.copy({}) as copy:
            shell = replace(environment.shell, skips_lint=False)
            return shell.run(copy, self.command.value, timeout=TIMEOUT_SECONDS), _changed_files(copy)

    def _to_try(
        self, changed: Changes, plan: CheckoutPlan, workspace: Workspace, record: ResultBuilder[ScanResult]
    ) -> Changes:
        wanted = {file: text for file, text in changed.items() if self.in_scope(file)}
        barred = [
            file
            for file, text in wanted.items()
            if not (is_text(text) and is_text(workspace.read(file)) and plan.can_patch(file))
        ]
        if barred:
            record.note(f"Not plain text, so the fixer's changes are left out: {some_of(barred)}.")
        return {file: text for file, text in wanted.items() if file not in barred}


def _is_missing(done: Completed) -> bool:
    return done.exit == _NOT_FOUND or (done.exit != 0 and b": No module named " in done.stderr)


def _has_another_set_up(environment: Environment) -> bool:
    """Moves on to it, as when the tests lack a program. The first choice may have been to install nothing."""
    if environment.recipe.setup:
        return False
    try:
        environment.give_up_recipe(FixhuntError(_MISSING), Failure("command not found", in_setup=False))
    except FixhuntError:
        return False
    return True


def _require_success(done: Completed, *, has_changed: bool) -> None:
    """Many fixers exit with 1 to say that they changed something."""
    output = (done.stdout + done.stderr).decode(errors="replace").strip()[-_SHOWN_CHARACTERS:]
    if done.exit is None:
        cause = "The fixer was stopped at a limit, so its changes may be half made."
        raise FixhuntError(cause, "Give it fewer files.", output)
    if _is_missing(done) and not has_changed:
        remedy = "Install it with --setup, or start it through `uv tool run` or `npx`."
        raise FixhuntError(_MISSING, remedy, output)
    if done.exit and not has_changed:
        cause = f"The fixer ended with status {done.exit} and changed no file."
        raise FixhuntError(cause, "Give --fixer a command that rewrites files in place.", output)


def _changed_files(copy: Copy) -> Changes:
    """What the run made of the project's own files, and the files that it added. None for a deleted one."""
    workspace = copy.workspace
    folder = copy.mirror.top / PROJECT / workspace.project.subfolder
    written = (file for file in _written_files(copy, folder) if not _is_leftover(folder, file))
    texts = ((file, copy.read_back(file)) for file in sorted({*workspace.files, *written}))
    changed = {file: text for file, text in texts if text != workspace.read(file)}
    ignored = _ignored(changed, workspace)
    # What set-up wrote is no part of the project, whatever the fixer does to it.
    return {
        file: text
        for file, text in changed.items()
        if file not in ignored and not workspace.rewritten_by_setup(file)
    }


def _written_files(copy: Copy, folder: Path) -> Iterator[str]:
    paths = (copy.mirror.top / path for path in copy.mirror.written())
    return (str(path.relative_to(folder)) for path in paths if path.is_relative_to(folder))


def _is_leftover(folder: Path, file: str) -> bool:
    """Whether it lies in git's own folder, in a tool's cache or among installed packages."""
    parents = (folder / parent for parent in PurePosixPath(file).parents[:-1])
    return any(
        each.name in {".git", *CACHES} or is_environment(each) or (each / "CACHEDIR.TAG").exists()
        for each in parents
    )


def _ignored(files: Collection[str], workspace: Workspace) -> set[str]:
    """Those that git ignores and does not track, such as build output."""
    # The snapshot is the host's own copy, and an empty repository of ours gives git no configuration.
    top, repository = workspace.frozen / PROJECT, workspace.scratch / "ignored.git"
    run_git(workspace.scratch, "init", "--quiet", "--bare", str(repository), repository=repository)
    listed = run_git(
        top / workspace.project.subfolder,
        *(f"--work-tree={top}", "check-ignore", "-z", "--stdin", "--no-index"),
        stdin="\0".join(f"./{file}" for file in files).encode(errors="surrogateescape"),
        repository=repository,
        ok=(0, 1),
    )
    ignored = {file.removeprefix("./") for file in listed.decode(errors="surrogateescape").split("\0")}
    if not (listed and (workspace.project.root / ".git").exists()):
        return ignored
    tracked = run_users_git(workspace.project.directory, "ls-files", "-z")
    return ignored.difference(tracked.decode(errors="surrogateescape").split("\0"))


def _empty_files(changes: Changes, workspace: Workspace) -> dict[str, Modes]:
    """Those that come or go, which only git's own header can state."""
    empty = (file for file, text in changes.items() if {workspace.read(file), text} == {None, b""})
    comes, goes = Modes(None, _PLAIN_FILE), Modes(_PLAIN_FILE, None)
    return {file: goes if changes[file] is None else comes for file in empty}
