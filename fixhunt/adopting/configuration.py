"""The files that configure a project's linter, and their contents with further rules turned on."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from fixhunt.adopting.editing.additions import Additions
from fixhunt.adopting.editing.files import edited, lines_for
from fixhunt.domain.adoption import LinesToAdd
from fixhunt.errors import FixhuntError
from fixhunt.linters.adopt_spec import AdoptSpec, ConfigurationSpec
from fixhunt.linters.rules import ALL, Rule, rules_named
from fixhunt.linters.settings_files import settings_chain, texts_in
from fixhunt.trial.environment import Environment

# A configuration in such a folder is a test's input, or someone else's.
_NOT_THE_PROJECTS = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]+|_*(?:fixtures?|test_?data|templates?|vendor(?:ed)?|third_party|node_modules)_*)/"
    r"|(?:^|/)tests?/[^/]+/"
)


@dataclass(frozen=True, slots=True)
class _File:
    path: str  # from the scanned folder
    kind: ConfigurationSpec
    content: bytes
    ignored: frozenset[str] = frozenset()  # the rules that it turns off
    builds_on_another: bool = False


@dataclass(frozen=True, slots=True)
class Configuration:
    spec: AdoptSpec
    files: Sequence[_File]  # the main one first
    is_new: bool = False  # the project has none yet
    obstacle: str = ""  # a clause that says why a person has to make the edit

    @classmethod
    def find(cls, spec: AdoptSpec, environment: Environment, catalog: Sequence[Rule], release: str) -> Self:
        workspace = environment.workspace
        project = workspace.project
        kinds = [kind for kind in spec.configurations if kind.covers(release)]

        def file_in(folder: Path) -> _File | None:
            for kind in kinds:
                for path in (folder / name for name in kind.files):
                    if _is_such_a_file(kind, path, environment):
                        chain = settings_chain(project, path, kind.table, spec.extends)
                        names = [name for settings in chain for name in texts_in(spec.ignored, settings)]
                        name = os.path.relpath(path, project.directory)
                        content = workspace.read(name) or b""
                        return _File(name, kind, content, _rules_in(names, catalog), len(chain) > 1)
            return None

        main = next(filter(None, map(file_in, project.folders)), None)
        folders = _folders_with(kinds, workspace.files) if spec.nested else []
        below = [file for folder in folders if (file := file_in(project.directory / folder))]
        # One that builds on another gets the new rules from there.
        nested = [f for f in below if not f.builds_on_another and not _obstacle(f.path, environment)]
        files = [main, *nested] if main else nested
        if files:
            return cls(spec, files, obstacle=_obstacle(files[0].path, environment))
        new = _first_file(kinds, environment)
        return cls(spec, [new], is_new=True, obstacle=_obstacle(new.path, environment))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def ignored(self) -> frozenset[str]:
        """The rules that the main file turns off. A nested one only keeps its own from being added to it."""
        return self.files[0].ignored

    def by_hand(self, obstacle: str) -> Self:
        return replace(self, obstacle=obstacle)

    def turning_on(self, rules: Sequence[Rule], relaxed: Sequence[Rule] = ()) -> dict[str, bytes]:
        """The files that change, with their new contents. Raises UneditableError."""
        if self.obstacle:
            return {}
        changes = {}
        for file in self.files:
            content = edited(file.content, file.kind, self._additions(file, rules, relaxed))
            if content != file.content:
                changes[file.path] = content
        return changes

    def lines_to_add(self, rules: Sequence[Rule]) -> LinesToAdd | None:
        if not (self.obstacle and rules):
            return None
        main = self.files[0]
        return LinesToAdd(main.path, lines_for(main.kind, self._additions(main, rules, ())), self.obstacle)

    def _additions(self, file: _File, rules: Sequence[Rule], relaxed: Sequence[Rule]) -> Additions:
        additions = Additions()
        wanted = {rule.id: rule.name for rule in rules if rule.id not in file.ignored}
        additions.add(self.spec.on, file.kind.table, wanted)
        if self.spec.relaxed:
            additions.add(self.spec.relaxed, file.kind.table, {rule.id: rule.name for rule in relaxed})
        return additions


def _is_such_a_file(kind: ConfigurationSpec, path: Path, environment: Environment) -> bool:
    text = environment.workspace.project.text(path)
    return path.is_file() and (not kind.containing or bool(kind.containing.search(text)))


def _folders_with(kinds: Sequence[ConfigurationSpec], files: Collection[str]) -> list[PurePosixPath]:
    names = {name for kind in kinds for name in kind.files}
    paths = (PurePosixPath(file) for file in files if "/" in file and not _NOT_THE_PROJECTS.search(file))
    return sorted({path.parent for path in paths if path.name in names})


def _first_file(kinds: Sequence[ConfigurationSpec], environment: Environment) -> _File:
    """A file that the project has for other tools too, or else a new one."""
    starters = [kind for kind in kinds if kind.new is not None]
    if not starters:
        raise FixhuntError("The linter has no configuration here.", "Write one, then try again.")
    for kind in starters:
        if content := environment.workspace.read(kind.files[0]):
            return _File(kind.files[0], kind, content)
    return _File(starters[0].files[0], starters[0], (starters[0].new or "").encode())


def _obstacle(path: str, environment: Environment) -> str:
    if path.startswith("../"):
        return "it lies above the scanned folder, and holds for code that was not linted"
    file = environment.workspace.project.directory / path
    is_unseen = os.path.lexists(file) and environment.workspace.read(path) is None
    if is_unseen or not environment.plan.can_patch(path):
        return "it is a link, or is stored outside the repository"
    return ""


def _rules_in(names: Collection[str], catalog: Sequence[Rule]) -> frozenset[str]:
    return frozenset(rule.id for name in names for rule in _rules_of(name, catalog))


def _rules_of(name: str, catalog: Sequence[Rule]) -> Iterator[Rule]:
    try:
        yield from catalog if name == ALL else rules_named(catalog, name, "")
    except FixhuntError:  # a linter may still take the name of a group that it has split since
        yield from (rule for rule in catalog if name and rule.id.startswith(name))
