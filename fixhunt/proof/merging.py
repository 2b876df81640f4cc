"""Making a patch one that the project would merge: formatted its way, and clean by its own lint."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes, Fix, Fixed, fixes_by_file
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import own_tools_of
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import Selection
from fixhunt.linters.spec import ToolSpec
from fixhunt.project import Project
from fixhunt.proof.admission import Admission
from fixhunt.proof.formatting import Formatting, Texts
from fixhunt.proof.remarks import LineMap, Remark, new_remarks
from fixhunt.proof.runner import ProgramRunner
from fixhunt.proof.toolbox import Toolbox

_MAX_ROUNDS = 80  # each lints every file that is still in doubt, in one call

_Said = list[tuple[int, str, str]]  # each remark's line from 0, rule and message


class Merging:
    def __init__(self, runner: ProgramRunner, fix_set: FixSet) -> None:
        self._environment = fix_set.environment
        self._workspace = fix_set.environment.workspace
        self._toolbox = Toolbox(runner)
        self._lock = threading.Lock()
        self._said: dict[tuple[str, str, bytes], _Said] = {}  # by linter, file and text
        formatters = own_tools_of(self._environment.language.name).formatters(self._workspace.project)
        self._formattings = [Formatting(each, self._toolbox, self._workspace) for each in formatters]

    def tidy(self, changes: Changes) -> Changes:
        """The changes once the project's formatter has been over the changed lines. Any thread may call."""
        texts: Texts = {file: text for file, text in changes.items() if text is not None}
        with self._lock:
            for formatting in list(self._formattings):
                try:
                    texts = formatting.tidy(texts)
                except FixhuntError as error:
                    self._formattings.remove(formatting)
                    name = formatting.formatter.package.program
                    self._environment.record.note(f"The patch is not formatted with {name}. {error.cause}")
        # The formatter may take back all that a fix did.
        undone = {file for file, text in texts.items() if changes[file] != text == self._workspace.read(file)}
        return {file: texts.get(file) for file in changes if file not in undone}

    def objections(self, fixes: Sequence[Fix], apply: Callable[[Sequence[Fix]], Fixed]) -> dict[Fix, str]:
        """The fixes after which the project's own lint has something new to say, each with a reason."""
        linted = [fix for fix in fixes if any(spec.is_code(fix.file) for spec in self._specs)]
        admissions = {
            file: Admission(own, cache(LineMap(self._original(file), b"").of_fix))
            for file, own in fixes_by_file(linted).items()
        }
        for _ in range(_MAX_ROUNDS):
            in_doubt = {file: each for file, each in admissions.items() if not each.is_done}
            if not in_doubt:
                break
            changes = apply([fix for each in in_doubt.values() for fix in each.candidate]).changes
            remarks = self._new_remarks({file: text for file in in_doubt if (text := changes.get(file))})
            for file, admission in in_doubt.items():
                admission.hear(remarks.get(file, []))
        for admission in admissions.values():
            admission.give_up()
        return {fix: reason for each in admissions.values() for fix, reason in each.refused.items()}

    @cached_property
    def _specs(self) -> list[ToolSpec]:
        """The linters that the project uses."""
        project = self._workspace.project
        hooks = "".join(map(project.text, project.glob(".pre-commit-config.y*ml", upwards=True)))

        def is_used(spec: ToolSpec) -> bool:
            is_hook = spec.release.pre_commit and f"/{spec.release.pre_commit}" in hooks
            folders = (Project(project.root, folder) for folder in project.folders)
            return bool(is_hook) or any(map(spec.is_configured, folders))

        specs = [spec for spec in self._toolbox.specs if spec.language == self._environment.language.name]
        return [spec for spec in specs if is_used(spec)]

    @cached_property
    def _linters(self) -> list[Linter]:
        linters = []
        for spec in self._specs:
            try:
                linters.append(self._toolbox.linter(spec))
            except FixhuntError as error:
                self._note_failure(spec, error)
        return linters

    def _new_remarks(self, texts: Texts) -> dict[str, list[Remark]]:
        """By file. A remark's code is the reason to give for it."""
        found: dict[str, list[Remark]] = {}
        for linter in list(self._linters) if texts else ():
            try:
                after = {file: said for file, said in self._lint(linter, texts).items() if said}
                before = self._lint(linter, {file: self._original(file) for file in after})
            except FixhuntError as error:
                self._linters.remove(linter)
                self._note_failure(linter.spec, error)
                continue
            reason = f"the project's own {linter.spec.id} would then report "
            for file in after:
                lines = LineMap(self._original(file), texts[file])
                old = [Remark(file, lines.of_old(n), reason + rule, text) for n, rule, text in before[file]]
                new = [Remark(file, lines.of_new(n), reason + rule, text) for n, rule, text in after[file]]
                found.setdefault(file, []).extend(new_remarks(old, new))
        return found

    def _lint(self, linter: Linter, texts: Texts) -> Mapping[str, _Said]:
        keys = {
            file: (linter.spec.id, file, text) for file, text in texts.items() if linter.spec.is_code(file)
        }
        unknown = {file: texts[file] for file, key in keys.items() if key not in self._said}
        if unknown:
            with self._workspace.copy(unknown) as copy:
                report = linter.remarks(copy, Selection(), list(unknown))
            for file, text in unknown.items():
                lines = LineMap(text, b"")
                said = [(lines.line_at(d.start), d.rule, d.message) for d in report.diagnostics.get(file, [])]
                self._said[keys[file]] = said + [
                    (-1, "a syntax error", "") for _ in report.errors.get(file, [])
                ]
        return {file: self._said[key] for file, key in keys.items()}

    def _original(self, file: str) -> bytes:
        return self._workspace.read(file) or b""

    def _note_failure(self, spec: ToolSpec, error: FixhuntError) -> None:
        self._environment.record.note(
            f"The patch is not checked with the project's own {spec.id}. {error.cause}"
        )
