"""Plants one-token slips in a real package, and scans those that only its removed tests would notice."""

import ast
import io
import json
import random
import shutil
import subprocess
import tokenize
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from bench.measure import Measure
from bench.subject import Report, Subject
from fixhunt.domain.fix import Edit, splice
from fixhunt.languages.python.syntax import Spans
from fixhunt.languages.test_files import is_test_file

SLIPS, MAX_TRIES = 8, 80  # for each project
FOUND, CALLED_SAFE = 0.75, 0.15
_SWAPS = {"<": "<=", ">": ">=", "==": "!=", "===": "!==", "and": "or", "&&": "||", "0": "1"}
_SWAPS |= {new: old for old, new in _SWAPS.items()}
_SUFFIXES = {"pypi": ".py", "npm": ".js"}
_NOT_THE_PACKAGE = {"node_modules", "docs", "example", "examples", "setup.py", "conftest.py"}


@dataclass(frozen=True, slots=True)
class Slip:
    file: str
    line: int
    start: int
    old: str


def measure_slips(subject: Subject) -> Iterator[Measure]:
    if subject.project.ecosystem not in _SUFFIXES:
        return
    fates: Counter[str] = Counter()
    with _copy_of(subject) as thinned:
        _remove_two_thirds_of_the_tests(thinned)
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Thinned"]):
            identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.test"]
            subprocess.run(["git", *identity, *command], cwd=thinned.source, check=True)
        for slip in _chosen_once(subject, thinned):
            with _planted(slip, thinned):
                fate = _fate(thinned.scan_hunks("HEAD"))
            fates[fate.partition(":")[0]] += 1
            yield Measure(f"{slip.file}:{slip.line}, {_SWAPS[slip.old]} for {slip.old}", fate)
    found, safe, total = fates["finding"], fates["safe"], fates.total()
    yield Measure("slips that are findings", f"{found} of {total}", f"≥ {FOUND:.0%}", found >= FOUND * total)
    yield Measure(
        "slips called safe", f"{safe} of {total}", f"≤ {CALLED_SAFE:.0%}", safe <= CALLED_SAFE * total
    )


def _fate(report: Report) -> str:
    if report.findings:
        return f"finding: {report.findings[0].seen_by}"
    return (
        "safe"
        if report.safe_sites
        else f"unproven: {' '.join(site.reason for site in report.unproven_sites)}"
    )


def _chosen_once(subject: Subject, thinned: Subject) -> list[Slip]:
    """Choosing takes many runs of the tests and none of fixhunt, so it is kept with the project."""
    kept = subject.source.with_name(f"slips-{SLIPS}.json")
    if not kept.exists():
        with _copy_of(subject) as whole:
            kept.write_text(json.dumps([asdict(slip) for slip in _choose(whole, thinned)]))
    return [Slip(**slip) for slip in json.loads(kept.read_text())]


def _choose(whole: Subject, thinned: Subject) -> list[Slip]:
    candidates = [
        Slip(file, source.count(b"\n", 0, start) + 1, start, token)
        for file, source in _sources(whole)
        if not is_test_file(file)
        for start, token in (_python_tokens if file.endswith(".py") else _javascript_tokens)(source)
        if token in _SWAPS
    ]
    random.Random(0).shuffle(candidates)
    expected = [_test_results(each) for each in (whole, thinned)]
    chosen: list[Slip] = []
    for slip in candidates[:MAX_TRIES]:
        with _planted(slip, thinned), _planted(slip, whole):
            if _test_results(thinned) == expected[1] and _test_results(whole) != expected[0]:
                chosen.append(slip)
        if len(chosen) == SLIPS:
            break
    return chosen


def _test_results(subject: Subject) -> tuple[int, int]:
    """The exit status, and how many tests fail."""
    command = ["timeout", "-s", "KILL", "20", "sh", "-c", f"ulimit -d 2000000; {subject.project.run}"]
    environ = subject.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, cwd=subject.source, env=environ, capture_output=True)
    return done.returncode, done.stdout.count(b"\nFAILED ") + done.stdout.count(b"\nnot ok ")


def _remove_two_thirds_of_the_tests(subject: Subject) -> None:
    """Of the test functions in the order of the files, every third stays."""
    kept = cycle([False, False, True])
    for file, source in _sources(subject):
        if is_test_file(file):
            removals = (_python_tests if file.endswith(".py") else _javascript_tests)(source)
            (subject.source / file).write_bytes(splice(source, [edit for edit in removals if not next(kept)]))


def _sources(subject: Subject) -> Iterator[tuple[str, bytes]]:
    for path in sorted(subject.source.rglob(f"*{_SUFFIXES[subject.project.ecosystem]}")):
        file = path.relative_to(subject.source)
        if path.is_file() and not any(part in _NOT_THE_PACKAGE or part[0] == "." for part in file.parts):
            yield str(file), path.read_bytes()


def _python_tokens(source: bytes) -> Iterator[tuple[int, str]]:
    spans = Spans(source)
    for token in tokenize.generate_tokens(io.StringIO(source.decode()).readline):
        line, column = token.start
        yield spans.line_start(line) + len(token.line[:column].encode()), token.string


def _python_tests(source: bytes) -> Iterator[Edit]:
    """For each test, the edit that removes it."""
    spans, module = Spans(source), ast.parse(source)
    members = [
        each for node in module.body for each in (node.body if isinstance(node, ast.ClassDef) else [node])
    ]
    for node in members:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            yield Edit(spans.start(node), spans.end(node), b"pass")


def _javascript_tokens(source: bytes) -> Iterator[tuple[int, str]]:
    nodes = [_javascript_tree(source)]
    while nodes:
        node = nodes.pop()
        nodes += node.children
        if not node.children and "string" not in node.type and "regex" not in node.type:
            yield node.start_byte, source[node.start_byte : node.end_byte].decode()


def _javascript_tests(source: bytes) -> Iterator[Edit]:
    for node in _javascript_tree(source).children:
        if source.startswith(b"test(", node.start_byte):
            yield Edit(node.start_byte, node.end_byte, b"")


def _javascript_tree(source: bytes) -> Node:
    return Parser(Language(tree_sitter_javascript.language())).parse(source).root_node


@contextmanager
def _copy_of(subject: Subject) -> Iterator[Subject]:
    """Beside the original, where its ecosystem keeps what it installed."""
    with TemporaryDirectory(dir=subject.source.parent) as folder:
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(subject.source, folder, symlinks=True, ignore=skipped, dirs_exist_ok=True)
        yield replace(subject, source=Path(folder), mode=())


@contextmanager
def _planted(slip: Slip, subject: Subject) -> Iterator[None]:
    path = subject.source / slip.file
    source = path.read_bytes()
    path.write_bytes(
        splice(source, [Edit(slip.start, slip.start + len(slip.old), _SWAPS[slip.old].encode())])
    )
    try:
        yield
    finally:
        path.write_bytes(source)
