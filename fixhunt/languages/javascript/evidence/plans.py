"""Plans what hooks/evidence/supervisor.cjs is to explore in each module."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from tree_sitter import Node

from fixhunt.domain.fix import Changes
from fixhunt.languages.examiner import Case
from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.clues import Clues, literals
from fixhunt.languages.javascript.evidence.functions import Function
from fixhunt.languages.javascript.evidence.instrument import Marks, guide
from fixhunt.languages.javascript.evidence.modules import Module, Modules
from fixhunt.languages.javascript.evidence.targets import Altered
from fixhunt.languages.javascript.marks import can_be_marked, marked
from fixhunt.languages.language import Mark

Job = dict[str, Any]

# Calls that are tried: in a whole scan, in a module at most and at least, and for an export at least.
_TRIES_OF_A_SCAN, _MOST_TRIES, _LEAST_TRIES, _LEAST_TRIES_OF_AN_EXPORT = 12_000, 3000, 200, 80
_MOST_CALLING_MODULES, _MOST_DEPENDENCIES = 3, 20


def import_job(module: Module, subjects: Collection[str], first_guide: int) -> Job:
    """`subjects` get the obstacle if the module can't be imported. Fixes' marks are below `first_guide`."""
    return {
        "module": module.file,
        "loaders": module.loaders,
        "needsCompiler": module.needs_compiler,
        "subjects": sorted({module.file, *subjects}),
        "fixMarks": first_guide,
    }


def registrations(modules: Modules, module: Module) -> Job:
    """Where to look for what importing the module leaves in others, and the words to ask them for."""
    files = modules.dependencies(module.file)[-_MOST_DEPENDENCIES:]
    dependencies, words = [], []
    for dependency in filter(None, map(modules.get, files)):
        outermost = [each for each in dependency.functions.values() if not each.parent and not each.written]
        readers = {each.name: len(each.parameters) for each in outermost}
        dependencies.append({"module": dependency.file, "readers": readers if dependency.has_state else {}})
        words += literals(nodes.walk(dependency.root, into_functions=False))["words"]
    return {"dependencies": dependencies, "registered": list(dict.fromkeys(words))[:30]}


def leading_to(module: Module, subjects: Collection[str], names: Collection[str] = ()) -> list[Function]:
    """These functions, and all in the module that hold or name one of them or one of `names`."""
    functions = list(module.functions.values())
    mentioning: dict[str, list[Function]] = {}
    for function in functions:
        for name in function.mentions:
            mentioning.setdefault(name, []).append(function)
    pending = [each for each in functions if each.subject in subjects]
    pending += [each for name in names for each in mentioning.get(name, ())]
    found: set[Function] = set()
    while pending:
        function = pending.pop()
        if function not in found:
            found.add(function)
            pending += [*mentioning.pop(function.name, ()), *filter(None, [function.parent])]
    return [each for each in functions if each in found]


class CallPlans:
    def __init__(
        self,
        modules: Modules,
        altered: Mapping[str, Sequence[Altered]],
        fix_marks: Mapping[str, Sequence[Mark]],
        first_guide: int,
    ) -> None:
        self._modules = modules
        self._altered = altered
        self._fix_marks = fix_marks
        self._first_guide = first_guide
        self._entries: dict[str, dict[int, int]] = {}  # by file and function, the mark at its start

    @cached_property
    def files(self) -> list[str]:
        """Where calls start: the changed modules, and a few that use them and so know what they take."""
        files = set(self._altered)
        for file in self._altered:
            callers = self._modules.parsed(self._modules.product_importers(file))
            calling = [each.file for each in callers if self._leading(each) and can_be_marked(each.source)]
            files.update(calling[:_MOST_CALLING_MODULES])
        return sorted(files)

    @cached_property
    def changes(self) -> Changes:
        changes = {}
        number = self._first_guide
        with_classes = {each for file in self.files for each in self._class_modules(file)}
        for module in self._modules.parsed({*self.files, *with_classes}):
            marks = Marks(module, number)
            self._entries[module.file] = guide(module, marks)
            number = marks.next_number
            changes[module.file] = marked(
                module.source, [*marks.placed, *self._fix_marks.get(module.file, ())]
            )
        return changes

    def job(self, module: Module, recorded: Sequence[Case]) -> Job:
        reached = [
            each for each in (*self._modules.dependencies(module.file), module.file) if each in self.changes
        ]
        leading = self._leading(module)
        own = self._subjects(module.file)
        inputs: dict[str, list[nodes.Input]] = {}
        for case in (case for case in recorded if case.code):
            inputs.setdefault(case.subject, []).append(json.loads(case.code))
        near = [node for file in reached[::-1] for node in self._near(file)]
        functions = {}
        for each in self._modules.parsed(reached):
            clues, leads = Clues(self._modules, each, inputs), set(self._leading(each))
            for key, function in each.functions.items():
                described = clues.describe(
                    function, self._near(each.file, function) if function in leads else []
                )
                # What another module defines is explored there.
                flags = {"leadsToFix": function in leads, "isForeign": each is not module}
                functions[self._entries[each.file][key]] = described | flags
        wanted = [marks for file in reached for marks in self._wanted(file)]
        return import_job(module, own, self._first_guide) | {
            "functions": functions,
            "wanted": sorted(set[int]().union(*wanted)),
            "literals": literals([*near, *module.contents]),
            "hasState": module.has_state,
            "classModules": self._class_modules(module.file),
            "reachedFrom": {
                each.subject: _reached_from(each, leading, own) for each in leading if not each.parent
            },
            "tries": max(min(_TRIES_OF_A_SCAN // len(self.files), _MOST_TRIES), _LEAST_TRIES),
            "leastTries": _LEAST_TRIES_OF_AN_EXPORT,
        }

    def _class_modules(self, file: str) -> list[str]:
        """Those of its imports whose classes it names, since its functions may take their instances."""
        module = self._modules.get(file)
        return [
            each.file
            for each in self._modules.parsed(self._modules.imports[file])
            if module and not each.own_classes.isdisjoint(module.uses) and can_be_marked(each.source)
        ]

    def _subjects(self, file: str) -> set[str]:
        return {subject for each in self._altered.get(file, ()) for subject in (*each.marks, *each.readers)}

    def _wanted(self, file: str) -> list[set[int]]:
        altered = self._altered.get(file, ())
        own = [marks for each in altered if each.is_code for marks in each.marks.values()]
        return own + [marks for each in altered for marks in each.readers.values()]

    def _leading(self, module: Module) -> list[Function]:
        changed = self._modules.parsed(
            [file for file in self._modules.imports[module.file] if file in self._altered]
        )
        names = {each.name for other in changed for each in leading_to(other, self._subjects(other.file))}
        return leading_to(module, self._subjects(module.file), names)

    def _near(self, file: str, function: Function | None = None) -> list[Node]:
        """The nodes that the fixes write, in the function or else in the whole file."""
        prefix = function.subject if function else ""
        written = (
            node
            for each in self._altered.get(file, ())
            for subject, new in each.new.items()
            if subject.startswith(prefix)
            for node in new
        )
        return [part for node in written for part in (node, *nodes.walk(node))]


def _reached_from(entry: Function, leading: Sequence[Function], subjects: Collection[str]) -> list[str]:
    """The changed functions that it holds or names."""
    own = (each for each in leading if each.name in entry.mentions or each.subject.startswith(entry.subject))
    return [each.subject for each in own if each.subject in subjects]
