"""Reading each test's outcome, from formats that no language owns: the hooks' lines, JUnit XML and TAP."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from fixhunt.domain.error import Frame
from fixhunt.domain.observation import Outcome
from fixhunt.languages.registry import all_runners
from fixhunt.languages.runners import JUNIT_PIPE

WATCHING = {"FIXHUNT_RAISED": "1"}  # has the hooks tell what each failing test raised

_IS_TAP = re.compile(r"(?m)^(?:TAP version \d+|1\.\.\d+)\s*?(?:#.*)?$")
_POINT = re.compile(r"(not )?ok\b(?: \d+)?(?: -)?(?: (.*))?")
_DIRECTIVE = re.compile(r"(?i)(?:^|(?<!\\))# *(?:(skip|todo)|time=)")
_MAX_DEPTH = 32


@dataclass(frozen=True, slots=True)
class Raised:
    """The exception behind a failing test."""

    test: str  # empty if unknown
    names: tuple[str, ...]  # of its class: in JavaScript, `name` and the constructor's may differ
    message: str
    frames: tuple[Frame, ...]  # innermost first


def read_outcomes(
    reports: Mapping[str, bytes], stdout: str, steady: Callable[[str], str] = str
) -> dict[str, Outcome]:
    """By test, from the best source that a run left. `steady` masks the parts of an id that vary."""
    reported = [*_read_junit(reports[JUNIT_PIPE]), *_read_hook_lines(reports)]
    if not reported:
        written = [reports[name] for name in reports if name != JUNIT_PIPE and name.endswith(".xml")]
        reported = [test for document in written for test in _read_junit(document)]
    if not reported:
        reported = [test for runners in all_runners() for test in runners.read_stdout(stdout)]
    return _by_id((steady(test), outcome) for test, outcome in reported or _read_tap(stdout))


def read_hook_outcomes(reports: Mapping[str, bytes]) -> dict[str, Outcome]:
    return _by_id(_read_hook_lines(reports))


def _by_id(reported: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    by_id: dict[str, list[Outcome]] = {}
    for test, outcome in reported:
        by_id.setdefault(test, []).append(outcome)
    # Tests may share an id. Sorting their outcomes keeps the order in which they ran from mattering.
    return {
        f"{test} #{index + 1}" if index else test: outcome
        for test, outcomes in by_id.items()
        for index, outcome in enumerate(sorted(outcomes))
    }


def read_cases(reports: Mapping[str, bytes]) -> dict[str, str]:
    """By test function with parameters, the hook's digest of its distinct cases."""
    cases = {}
    for line in reports.get("cases.jsonl", b"").splitlines():
        with suppress(ValueError, TypeError, RecursionError):  # a killed process leaves half a line
            test, digest = json.loads(line)
            cases[str(test)] = str(digest)
    return cases


def read_raised(reports: Mapping[str, bytes]) -> Iterator[Raised]:
    for line in reports.get("raised.jsonl", b"").splitlines():
        with suppress(ValueError, TypeError, RecursionError, OverflowError):
            test, names, message, places = json.loads(line)
            frames = (Frame(str(file), int(row or 0), str(function)) for file, row, function in places)
            yield Raised(str(test), tuple(map(str, names)), str(message), tuple(frames))


def _read_hook_lines(reports: Mapping[str, bytes]) -> Iterator[tuple[str, Outcome]]:
    """The hooks write one line of JSON for each test, with its id and outcome."""
    for line in reports.get("outcomes.jsonl", b"").splitlines():
        with suppress(ValueError, TypeError, RecursionError):  # a killed process leaves half a line
            test, outcome = json.loads(line)
            yield str(test), Outcome(outcome)


def _read_junit(documents: bytes) -> Iterator[tuple[str, Outcome]]:
    """Takes several documents in a row, and passes over XML of any other kind."""
    for document in re.split(rb"(?=<\?xml )", documents):
        try:
            root = ElementTree.fromstring(document)
        except (ParseError, ValueError, LookupError):
            continue
        for suite in root.iter() if root.tag in ("testsuite", "testsuites") else ():
            for case in suite.iterfind("testcase"):
                test = _node_id(case) if suite.get("name") == "pytest" or _is_python(case) else _id(case)
                # Each failing subtest counts, so that one which fails already hides no other.
                yield from [(test, _outcome(case))] * max(len(case.findall("failure")), 1)


def _outcome(case: Element) -> Outcome:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return Outcome.FAILED
    return (
        Outcome.SKIPPED
        if "skipped" in tags or case.get("status") in ("notrun", "disabled")
        else Outcome.PASSED
    )


def _id(case: Element) -> str:
    return "::".join(filter(None, [case.get("classname"), case.get("name")]))


def _is_python(case: Element) -> bool:
    return case.get("file", "").endswith(".py")


def _node_id(case: Element) -> str:
    """The id as pytest prints it, from the dotted form that it writes."""
    dotted, name, file = case.get("classname", ""), case.get("name", ""), case.get("file", "")
    if not dotted:
        return file or name  # a file that could not be collected
    module = file.removesuffix(".py").replace("/", ".")
    if not (file and f"{dotted}.".startswith(f"{module}.")):
        # An inherited test names its base class's file.
        module = re.sub(r"(\.[A-Z]\w*)+$", "", dotted)
        file = module.replace(".", "/") + ".py"
    return "::".join([file, *dotted.removeprefix(module).split(".")[1:], name])


def _read_tap(stdout: str) -> Iterator[tuple[str, Outcome]]:
    """An id is made of names alone: a test's number shifts whenever one before it goes."""
    if not _IS_TAP.search(stdout):
        return
    subtests: dict[int, str] = {}  # by the indent of their heading
    yaml_indent = None
    for line in stdout.splitlines():
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if yaml_indent is not None and (indent >= yaml_indent or not text):
            yaml_indent = None if (text, indent) == ("...", yaml_indent) else yaml_indent
            continue
        yaml_indent = indent if text == "---" and indent else None
        point = _POINT.fullmatch(text)
        if text.startswith("# Subtest: ") and indent < 4 * _MAX_DEPTH:
            subtests = {at: name for at, name in subtests.items() if at < indent}
            subtests[indent] = text.removeprefix("# Subtest: ")
        elif point and indent % 4 == 0:
            description = point[2] or ""
            directive = _DIRECTIVE.search(description)
            name = description[: directive.start() if directive else None].removesuffix("{").strip()
            outcome = Outcome.FAILED if point[1] else Outcome.PASSED
            yield (
                " > ".join([*(parent for at, parent in subtests.items() if at < indent), name or "unnamed"]),
                Outcome.SKIPPED if directive and directive[1] else outcome,
            )
