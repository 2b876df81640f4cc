"""What the repository's own linter has to say about a patch, and didn't say before it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.domain.result import Tool
from fixhunt.errors import FixhuntError
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import choose_release, install, installed_release
from fixhunt.linters.rules import Selection
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.specs import load_specs, spec_named
from fixhunt.project import Project
from fixhunt.settings import Settings
from fixhunt.trial.layer import PROJECT, Layer
from fixhunt.trial.workspace import Workspace

_NUMBER = re.compile(r"\b\d+(?:\.\d+)?\b")

_Question = tuple[frozenset[tuple[str, bytes | None]], tuple[str, ...]]  # the changes, and the files to lint


@dataclass(frozen=True, slots=True)
class _Remark:
    file: str
    line: int | None
    code: bytes  # the text of that line
    words: str

    @property
    def gist(self) -> tuple[str, str]:
        """Without numbers, which name lines that move, or measure a method that was too long already."""
        rule, _, message = self.words.partition(" ")
        return self.file, f"{rule} {_NUMBER.sub('', message)}"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.words}" if self.line else f"{self.file}: {self.words}"


@dataclass(slots=True)
class ProjectLint:
    workspace: Workspace
    linter: Linter
    _known: dict[_Question, list[_Remark]] = field(default_factory=dict)
    _known_for: Layer | None = None

    @property
    def tool(self) -> Tool:
        return self.linter.tool

    def new_remarks(self, changes: Changes) -> list[str]:
        """`changes` is the whole patch. Raises FixhuntError if the linter can't run."""
        files = sorted(file for file, content in changes.items() if content is not None)
        before = self.remarks({}, [file for file in files if self.workspace.read(file) is not None])
        after = self.remarks(changes, files)
        surplus = Counter(r.gist for r in after) - Counter(r.gist for r in before)
        # Of several alike, the new one is that on a line which had none.
        known = {(remark.gist, remark.code) for remark in before}
        new = set()
        for remark in sorted(after, key=lambda remark: (remark.gist, remark.code) in known):
            if surplus[remark.gist]:
                surplus[remark.gist] -= 1
                new.add(remark)
        return [str(remark) for remark in after if remark in new]

    def remarks(self, changes: Changes, files: Sequence[str]) -> list[_Remark]:
        """Lint these files. Answers are kept, since every try of a repair asks about the unpatched ones."""
        files = _covered(self.linter.spec, files)
        if not files:
            return []
        if self._known_for is not self.workspace.layer:  # another set-up may have installed other packages
            self._known, self._known_for = {}, self.workspace.layer
        question = frozenset(changes.items()), tuple(files)
        if question not in self._known:
            self._known[question] = self._lint(changes, files)
        return self._known[question]

    def _lint(self, changes: Changes, files: Sequence[str]) -> list[_Remark]:
        with self.workspace.copy(changes) as copy:
            try:
                report = self.linter.remarks(copy, Selection(), files)
            except FixhuntError as error:
                raise _cannot_run(self.linter.spec, error) from error
            found = [
                _Remark(file, None, b"", f"error: {reason}")
                for file, reasons in report.errors.items()
                for reason in reasons
            ]
            for file, diagnostics in report.diagnostics.items():
                source = copy.read(file) or b""
                lines = source.split(b"\n")
                for each in diagnostics:
                    row = source.count(b"\n", 0, each.start)
                    found.append(_Remark(file, row + 1, lines[row].strip(), f"{each.rule} {each.message}"))
        return found


def open_lint(
    workspace: Workspace,
    settings: Settings,
    files: Collection[str],
    *,
    prepared: Path | None = None,
    own: bool = True,
    tool: str | None = None,
    tool_version: str | None = None,
) -> ProjectLint | None:
    """The linter that the repository uses for `files`, where the error lies. None if it uses none.

    Call it after set-up, whose result is in `prepared`. `own` is False in the service. `tool` and
    `tool_version` are fixhunt.yml's. The linter is tried at once, so that one which can't run raises
    FixhuntError before a model is paid.
    """
    project, specs = workspace.project, load_specs(settings)
    named = spec_named(specs, tool) if tool else None
    if named and _covered(named, files):
        spec = named
    elif configured := _configured(project, specs.values(), files):
        spec, tool_version = configured, None
    else:
        return None
    release = None
    if prepared and not tool_version:
        release = installed_release(spec, Project(prepared / PROJECT, prepared / PROJECT / project.subfolder))
    try:
        release = release or choose_release(spec, project, settings, tool_version, own=own)
        install(spec, release)
    except FixhuntError as error:
        raise _cannot_run(spec, error) from error
    lint = ProjectLint(workspace, Linter(spec, release))
    lint.remarks({}, _covered(spec, files)[:1])
    return lint


def _configured(project: Project, specs: Collection[ToolSpec], files: Collection[str]) -> ToolSpec | None:
    """The nearest configuration decides, as in a repository of several packages."""
    for file in files:
        for folder in (project.directory / file).parents:
            if not folder.is_relative_to(project.root):
                break
            for spec in specs:
                if _covered(spec, [file]) and spec.is_configured(Project(project.root, folder)):
                    return spec
    return None


def _covered(spec: ToolSpec, files: Collection[str]) -> list[str]:
    return [file for file in files if spec.is_code(file)]


def _cannot_run(spec: ToolSpec, error: FixhuntError) -> FixhuntError:
    cause = f"The repository uses {spec.name}, which can't run: {error.cause}"
    return FixhuntError(cause, f"Install {spec.name} and whatever its configuration loads.", error.detail)
