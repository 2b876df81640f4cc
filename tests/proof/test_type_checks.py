import json

import pytest

from fixhunt.domain.evidence import SeenBy
from fixhunt.domain.finding import Kind
from fixhunt.languages.registry import own_tools_of
from fixhunt.project import Project
from tests.projects import blamed, commit, scan_folder, write

SHAPES = """
from typing import List


def old_error(sizes: List[int]) -> str:
    return sizes


def area(side: int) -> int:
    return side * side


def label(side: int) -> str:
    return str(side)
"""


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Each hunk keeps the behavior, so only the type checker can object."""
    folder = write(
        tmp_path_factory.mktemp("typed") / "my café",
        {
            "pyproject.toml": '[tool.mypy]\nfiles = ["shapes"]\npretty = true\n',
            "shapes/py.typed": "",
            "shapes/__init__.py": "from .square import area as area\n",
            "shapes/square.py": SHAPES,
            "shapes/floor.py": "from .square import area\n\nTILES: int = area(2)\n",
        },
    )
    commit(folder)
    square = "\n# Every line moves down.\n" + SHAPES.replace("List[int]", "List[bytes]")
    square = square.replace("area(side: int) -> int", "area(side: int) -> float")
    write(folder, {"shapes/__init__.py": "from .square import area\n", "shapes/square.py": square})
    return scan_folder(folder, "python -c 'import shapes.floor'", base="HEAD", jobs=1)


def finding_in(result, file):
    [finding] = [each for each in result.findings if each.sites[0].file == file]
    return finding


def test_only_new_errors_count_and_not_moved_or_reworded_ones(typed):
    assert sorted(sites for _, sites in blamed(typed)) == [
        [("shapes/__init__.py", 1)],
        [("shapes/square.py", 8)],
    ]


def test_an_error_is_traced_to_its_cause_in_another_file(typed):
    finding = finding_in(typed, "shapes/square.py")
    assert (finding.kind, finding.witness.seen_by) == (Kind.BREAKS_BUILD, SeenBy.TYPES)
    assert "the project's own mypy reports a new error in shapes/floor.py" in finding.effect
    assert finding.witness.command.endswith("mypy --no-pretty")
    assert "floor.py:3: error" in finding.witness.after
    assert "floor.py" not in finding.witness.before


def test_a_typed_package_keeps_its_exports(typed):
    witness = finding_in(typed, "shapes/__init__.py").witness
    assert witness.command.endswith("-c 'from shapes import area'")
    assert 'does not explicitly export attribute "area"' in witness.after


def scan_with_build(folder, build):
    files = {"package.json": json.dumps({"scripts": {"build": build}}), "main.js": "// Version 1\n"}
    commit(write(folder, files))
    write(folder, {"main.js": "// A draft\n"})
    return scan_folder(folder, "node main.js", base="HEAD", setup="")


def test_a_build_that_names_no_error_speaks_by_its_exit_status(tmp_path):
    [finding] = scan_with_build(tmp_path, "grep -q Version main.js").findings
    assert finding.effect == "After the fix, the project's build fails."
    assert finding.witness.command == "npm run build"


def test_a_build_that_never_worked_is_noted(tmp_path):
    result = scan_with_build(tmp_path, "missing-bundler")
    assert not result.findings
    [note] = [note for note in result.notes if "the project's build" in note]
    assert "missing-bundler: not found" in note


def test_a_type_checker_that_cannot_run_leaves_all_but_layout_unproven(tmp_path):
    commit(write(tmp_path, {"mypy.ini": "[mypy]\nplugins = missing\n", "a.py": "a = 1\n#\nb = 1\n"}))
    write(tmp_path, {"a.py": "a = 0 + 1\n#\nb = (1)\n"})
    result = scan_folder(tmp_path, "python a.py", base="HEAD")
    assert [(each.site.line, each.reason) for each in result.unproven_sites] == [
        (1, "the project's own mypy could not run")
    ]
    assert [each.site.line for each in result.safe_sites] == [3]
    assert any('Error importing plugin "missing"' in note for note in result.notes)


@pytest.mark.parametrize(
    ("line", "is_blocking"),
    [
        ("tsconfig.json(2,3): error TS5107: Option 'target=ES5' is deprecated.", True),
        ("error TS2688: Cannot find type definition file for 'node'.", True),
        ("node_modules/a/index.d.ts(1,9): error TS1005: ';' expected.", True),
        ("src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", False),
    ],
)
def test_some_errors_keep_tsc_from_checking_types(tmp_path, line, is_blocking):
    project = Project.at(write(tmp_path, {"tsconfig.json": "{}"}))
    [checker] = own_tools_of("javascript").checkers(project, {"a.ts": b""}, lambda file: b"")
    assert bool(checker.blocking.search(line)) == is_blocking


def commands(folder, language, files, changes):
    project = Project.at(write(folder, files))
    checkers = own_tools_of(language).checkers(project, changes, lambda file: b"x = 1\n")
    return [checker.commands[0] for checker in checkers]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[dependency-groups]\ndev = [\n  "mypy",\n  "ty>=1",\n]\n'}, []),
        ({"tox.ini": "[testenv]\ndeps =\n  mypy==1.0\ncommands = mypy --strict {posargs:src}\n"},
         ["mypy --no-pretty --strict src"]),
        ({"Makefile": "types:\n\tuv run pyright lib\n", "lib/a.py": ""}, ["pyright lib"]),
        ({"ty.toml": ""}, ["ty check --output-format=concise"]),
    ],
)  # fmt: skip
def test_python_checkers_are_found(tmp_path, files, expected):
    assert commands(tmp_path, "python", files, {"a.py": b"x = 2\n"}) == expected


def test_layout_needs_no_type_check(tmp_path):
    assert commands(tmp_path, "python", {"mypy.ini": "[mypy]\n"}, {"a.py": b"x = (1)  # one\n"}) == []


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({}, ["tsc --noEmit"]),
        ({"build": "tsc", "test": "xo && ava && tsd"}, ["npm run build", "tsc", "npm run build && tsd"]),
        ({"typecheck": "turbo run types"}, ["npm run typecheck"]),
        ({"build": "eslint . && tsup", "types": "tsc -p test"}, ["npm exec -c tsup", "tsc -p test"]),
        ({"build": "tsc --watch"}, ["tsc --noEmit"]),
    ],
)
def test_builds_and_type_checks_are_found_in_scripts(tmp_path, scripts, expected):
    files = {"package.json": json.dumps({"scripts": scripts}), "tsconfig.json": "{}"}
    assert commands(tmp_path, "javascript", files, {"a.ts": b""}) == expected
