"""Plans the `calls` step: which functions to explore, and through which entries each can be reached."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fixhunt.domain.fix import Fix
from fixhunt.languages.examiner import COMPUTES_OTHERWISE
from fixhunt.languages.python.evidence.clues import Clues, Seed, topics_in
from fixhunt.languages.python.evidence.modules import LOCALS, Function, Modules, is_private
from fixhunt.languages.python.evidence.readers import DOC_READERS, HINT_READERS
from fixhunt.languages.python.evidence.removals import Removals
from fixhunt.languages.python.evidence.targets import Altered

# Trials of a whole scan, and the fewest and the most that one subject gets.
_TRIALS, _FEWEST, _MOST = 6000, 40, 1500
_CALLERS, _METHODS, _CALLER_DEPTH, _READERS = 5, 3, 4, 12


def trials_for_each(subjects: int) -> int:
    return max(_FEWEST, min(_MOST, _TRIALS // subjects))


def readers(modules: Modules, file: str, altered: Altered) -> list[str]:
    """The functions that may notice a changed declaration."""
    names = {name.rpartition(".")[2] for name in altered.names}
    names |= {name or module.partition(".")[0] for _, module, name in altered.imports}
    names |= DOC_READERS if altered.docstrings else set()
    names |= HINT_READERS if altered.annotations_are_read or altered.imports else set()
    nearby = {file, *modules.importers.get(file, ())}
    found = [
        each for name in sorted(names) for each in modules.mentioning.get(name, ()) if each.file in nearby
    ]
    own = modules.by_file[file].functions
    found += [each for each in own if each.qualified_name.rpartition(".")[0] in altered.names]
    # Whatever a removed import did as it ran, any function may rely on.
    if any(dots or module in modules.by_name or "." in module for dots, module, _ in altered.imports):
        found += [each for each in own if not is_private(each.qualified_name)]
    found.sort(key=lambda each: each.file != file)
    return list(dict.fromkeys(each.subject for each in found))[:_READERS]


class CallPlans:
    def __init__(self, modules: Modules, recorded: Sequence[Seed], removals: Removals) -> None:
        self._removals = removals
        self._modules = modules
        self.clues = Clues(modules)
        self.seeds: dict[str, list[Seed]] = {}
        self._reaching: dict[str, dict[str, list[Seed]]] = {}  # by subject, then by the function called
        for seed in recorded:
            if "reaches" in seed:
                self._reaching.setdefault(seed["reaches"], {}).setdefault(seed["subject"], []).append(seed)
            else:
                self.seeds.setdefault(seed["subject"], []).append(seed)
        for subject, seeds in self.clues.seeds.items():
            self.seeds[subject] = self.seeds.get(subject, [])[:30] + seeds

    def plan(self, subject: str, fixes: Mapping[Fix, Altered]) -> dict[str, Any]:
        """`fixes` are those that the subject is explored for."""
        function = self._modules.functions.get(subject)
        ways = self._ways(function) if function else []
        functions = [self._modules.functions[way["subject"]] for way in ways]
        functions = [function, *functions] if function else []
        texts = " ".join(edit.text.decode("utf-8", "replace") for fix in fixes for edit in fix.edits)
        literals = [constant for each in fixes.values() for constant in each.constants[:3]]
        literals += [int(number) for number in re.findall(r"(?<![\w.])[0-9]{1,9}\b", texts)[:4]]
        literals += self.clues.near(functions)
        topics = topics_in(texts).union(*(self.clues.topics.get(each.subject, ()) for each in functions[:2]))
        script = (
            f"import runpy, sys\nsys.argv = [{subject!r}]\nrunpy.run_path({subject!r}, run_name='__main__')"
        )
        return {
            "marks": sorted({mark for each in fixes.values() for mark in each.marks.get(subject, ())}),
            "declared": sorted(
                {
                    mark
                    for fix, each in fixes.items()
                    for mark in each.marks.get(fix.file, ())
                    if subject in each.marks
                }
            ),
            "ways": ways,
            # Only a difference can decide such a fix, so it is worth a longer search.
            "effort": 3 if any(each.obstacle == COMPUTES_OTHERWISE for each in fixes.values()) else 1,
            "modules": sorted({self._modules.by_file[each.file].name for each in functions}),
            "literals": list({repr(each): each for each in literals}.values()),
            "topics": sorted(topics),
            "script": "" if function else script,
        }

    def _ways(self, function: Function) -> list[dict[str, Any]]:
        """The function itself, the callers that reached it under the tests, and the nearest in the source."""
        reaching = self._reaching.get(function.subject, {})
        seen = sorted(reaching, key=lambda subject: -len(reaching[subject]))
        callers = [self._modules.functions[each] for each in seen if each in self._modules.functions]
        callers = [each for each in callers if self._is_public(each) and each is not function][:3]
        callers += self._users_of_the_instance(function)
        callers = list(dict.fromkeys([*callers, *self._callers(function)]))[:_CALLERS]
        ways = [{"subject": each.subject, "share": 2, "doubt": ""} for each in callers]
        if self._is_public(function):
            ways.insert(0, {"subject": function.subject, "share": 2 + 2 * len(callers), "doubt": ""})
        elif LOCALS not in function.qualified_name and not self._is_gone(function):
            doubt = f"`{function.name}` gets an input that no caller was seen to give it"
            ways.append({"subject": function.subject, "share": 1, "doubt": doubt})
        return [way | {"seeds": reaching.get(str(way["subject"]), [])} for way in ways]

    def _users_of_the_instance(self, function: Function) -> list[Function]:
        """For a constructor, the public methods that use most of what it sets up."""
        owner, _, name = function.qualified_name.rpartition(".")
        if name == function.name:
            return []
        functions = self._modules.by_file[function.file].functions
        methods = [each for each in functions if each.qualified_name.rpartition(".")[0] == owner]
        methods = [each for each in methods if each is not function and self._is_public(each)]
        return sorted(methods, key=lambda each: -len(each.mentions & function.mentions))[:_METHODS]

    def _callers(self, function: Function) -> Iterable[Function]:
        """Public functions, nearest first."""
        level, met = [function], {function}
        for _ in range(_CALLER_DEPTH):
            level = [each for callee in level for each in self._mentioning(callee) if each not in met][:50]
            met.update(level)
            yield from dict.fromkeys(filter(self._is_public, level))

    def _mentioning(self, callee: Function) -> list[Function]:
        modules = self._modules
        outer = modules.functions.get(callee.subject.rpartition(LOCALS)[0])
        if outer:
            return [outer]
        nearby = modules.importers.get(callee.file, set())
        found = modules.mentioning.get(callee.name, [])[:200]
        own = [each for each in found if each.file == callee.file]
        return own + [each for each in found if each.file in nearby]

    def _is_public(self, function: Function) -> bool:
        is_reachable = self._modules.by_file[function.file].is_importable and not self._is_gone(function)
        return is_reachable and not is_private(function.qualified_name)

    def _is_gone(self, function: Function) -> bool:
        return self._removals.has(function.file, function.qualified_name)
