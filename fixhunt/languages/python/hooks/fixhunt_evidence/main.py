"""Explores or replays the subjects of a request, each in a process of its own."""

from __future__ import annotations

import json
import os
import shutil
import sys
from functools import partial
from itertools import groupby
from typing import Any, Callable, Iterator

from .isolation import in_child
from .outcomes import EXCHANGE, digest, report
from .programs import with_imports
from .registries import Registries
from .running import CASE_SECONDS, IMPORT_SECONDS, Result, Runner
from .search import Search

Item = Any  # a case, an obstacle, or None as a sign of life
_PATIENCE = 3 * CASE_SECONDS
_RUNS_ALONE = 12  # of one subject's cases, when they differ in a shared process


class Examination:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._runner = Runner(request["packages"])
        self._registries = Registries(self._runner.root) if request["step"] == "interface" else None

    def items(self) -> Iterator[Item]:
        """Subjects share the import of what each of them would import first."""
        request = self._request
        work = self._replay if "cases" in request else self._interface if self._registries else self._calls
        groups = groupby(
            request["subjects"], key=lambda each: (request["first"][each], request["roots"][each])
        )
        for (first, _), group in groups:
            yield from in_child(partial(self._group, first, list(group), work), 3 * IMPORT_SECONDS)
        shutil.rmtree(self._runner.guard.folder, ignore_errors=True)

    def _group(
        self, first: str, subjects: list[str], work: Callable[[str, Result], Iterator[Item]]
    ) -> Iterator[Item]:
        sys.path[:0] = map(os.path.abspath, self._request["roots"][subjects[0]])
        imported = self._runner.run(f"import {first}" if first else "", IMPORT_SECONDS)
        for subject in subjects:
            if imported.obstacle and "cases" not in self._request:
                yield {"subject": subject, "obstacle": f"importing {first} fails: {imported.obstacle}"}
            else:
                yield from work(subject, imported)

    def _interface(self, file: str, package: Result) -> Iterator[Item]:
        plan = self._request["plans"][file]
        found = [each for each in in_child(partial(self._import, file, package), IMPORT_SECONDS + 5) if each]
        cases = [each for each in found if "code" in each]
        again = self._outcomes(cases, package, plan["module"])
        yield from (each for each in found if "obstacle" in each)
        yield from (_keyed(file, case) for case in cases if again.get(case["code"]) == case["outcome"])

    def _import(self, file: str, package: Result) -> Iterator[Item]:
        assert self._registries
        plan = self._request["plans"][file]
        statement = f"import {plan['module']}"
        imported = self._runner.run(statement, IMPORT_SECONDS)
        if imported.obstacle or imported.has_raised:
            reason = imported.obstacle or "it raises an exception, or exits"
            yield {"subject": file, "obstacle": f"importing it fails: {reason}"}
            return
        marks = {*package.marks, *imported.marks}
        yield {"code": statement, "outcome": package.outcome + imported.outcome, "marks": sorted(marks)}
        changed = self._registries.changed(with_subclasses=self._request["reads_subclasses"])
        registered: list[Any] = [
            {"code": f"{statement}\n" + with_imports(f"show({each})"), "marks": []} for each in changed
        ]
        for case in [*plan["cases"], *registered[:30]]:
            result = self._runner.run(case["code"])
            if not result.has_raised and not result.obstacle:
                yield {**case, "outcome": result.outcome, "marks": sorted(marks.intersection(case["marks"]))}

    def _calls(self, subject: str, imported: Result) -> Iterator[Item]:
        cases = []
        for item in in_child(
            partial(self._search, subject), IMPORT_SECONDS if "::" not in subject else _PATIENCE
        ):
            if item and "code" in item:
                cases.append(item)
            else:
                yield item
        # In the opposite order, a case that depends on those before it comes out differently.
        again = self._outcomes(cases[::-1])
        steady = [case for case in cases if again.get(case["code"]) == case["outcome"]]
        others = [case for case in cases if again.get(case["code"]) != case["outcome"]]
        for case in sorted(others, key=lambda case: (bool(case["doubt"]), len(case["code"])))[:_RUNS_ALONE]:
            first, second = (self._alone(case["code"]) for _ in range(2))
            if first and first == second and not first.obstacle:
                steady.append({**case, "outcome": first.outcome, "marks": first.marks})
            yield None
        if cases and not steady:
            yield {"subject": subject, "obstacle": "its results differ from run to run"}
        # A fix may also change a line that runs on import, such as the function's own `def`.
        declared = set(imported.marks).intersection(self._request["plans"][subject]["declared"])
        for case in sorted(steady, key=lambda case: len(case["code"])):
            yield _keyed(subject, {**case, "marks": sorted(declared.union(case["marks"]))})

    def _search(self, subject: str) -> Iterator[Item]:
        self._runner.guard.limit_memory()
        plan = self._request["plans"][subject]
        if plan["script"]:
            result = self._runner.run(plan["script"], 2 * CASE_SECONDS)
            case = {"code": result.code, "outcome": result.outcome, "marks": result.marks, "doubt": ""}
            yield (
                {"subject": subject, "obstacle": f"as a script, {result.obstacle}"}
                if result.obstacle
                else case
            )
        # What importing a caller prints or marks is no part of the first case that needs it.
        for module in plan["modules"]:
            self._runner.run(f"import {module}", _PATIENCE - 1)
            yield None
        yield from Search(self._runner, self._request, subject).cases()

    def _replay(self, subject: str, first: Result) -> Iterator[Item]:
        cases = self._request["cases"][subject]
        module = self._request["modules"].get(subject) if self._registries else None
        outcomes = self._outcomes(cases, first, module) if module else self._outcomes(cases)
        differing = [case for case in cases if outcomes.get(case["code"]) != case["outcome"]]
        hangs = 0
        for case in [] if module else differing[: 2 * _RUNS_ALONE]:
            result = self._alone(case["code"])
            outcomes[case["code"]] = result.outcome if result else "it ended the process"
            hangs += not result or result.outcome == "it did not end in time"
            if hangs > 1:
                break
            yield None
        yield from ({"key": case["key"], "outcome": outcomes.get(case["code"], "no end")} for case in cases)

    def _outcomes(self, cases: list[Any], package: Result | None = None, module: str = "") -> dict[str, str]:
        """By code, in one process. For `interface`, that process first imports the module."""

        def work() -> Iterator[Item]:
            runner, hangs = self._runner, 0
            if package:
                yield (
                    f"import {module}",
                    package.outcome + runner.run(f"import {module}", IMPORT_SECONDS).outcome,
                )
            runner.guard.limit_memory()
            for case in (each for each in cases if each["code"] != f"import {module}"):
                result = runner.run(case["code"], imports_first=not package)
                yield case["code"], result.outcome
                hangs += result.obstacle == "it did not end in time"
                if hangs > 1:
                    return

        return dict(in_child(work, IMPORT_SECONDS + 5 if package else _PATIENCE)) if cases else {}

    def _alone(self, code: str) -> Result | None:
        def work() -> Iterator[Item]:
            self._runner.guard.limit_memory()
            yield self._runner.run(code, imports_first=True)

        return next((Result(*fields) for fields in list(in_child(work, _PATIENCE))), None)


def _keyed(subject: str, case: dict[str, Any]) -> dict[str, Any]:
    return {**case, "subject": subject, "key": f"{subject} {digest(case['code'])}"}


def main() -> None:
    with open(EXCHANGE + "/request.json", encoding="utf-8") as file:
        request = json.load(file)
    os.environ.pop("FIXHUNT_EXCHANGE")
    for item in Examination(request).items():
        if item:
            report(item)
