from contextlib import contextmanager

import pytest

from fixhunt.changes.hunks import hunk_fixes
from fixhunt.domain.result import ScanResult
from fixhunt.languages.registry import own_tools_of
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import plan_checkout
from fixhunt.project import Project
from fixhunt.proof.merging import Merging
from fixhunt.proof.runner import ProgramRunner
from fixhunt.settings import load_settings
from fixhunt.trial.opening import open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder
from tests.projects import apply_with_git, commit, scan_folder, write

RUFF = 'line-length = 40\n[lint]\nselect = ["E501", "E711", "F401", "I001"]\n[format]\n'
BOM = b"\xef\xbb\xbf"


@contextmanager
def opened(folder, files, after):
    """Gives a Merging, and the hunks that lead from the files to `after`."""
    plan = plan_checkout(ScanOptions(write(folder, files), run="true", setup=""), load_settings())
    with open_workspace(plan) as workspace:
        fix_set = hunk_fixes(after, plan, workspace, ResultBuilder(Progress(), ScanResult()))
        yield Merging(ProgramRunner(fix_set.environment, 1), fix_set), fix_set


# Before, changed, and tidied.
TIDIED = {
    "neighbours": (
        b"a = [1,2]\nb = 0\nc = [3,4]\n",
        b"a = [1,2]\nb = max(1111111111,2222222222,3333333333)\nc = [3,4]\n",
        b"a = [1,2]\nb = max(\n    1111111111, 2222222222, 3333333333\n)\nc = [3,4]\n",
    ),
    "windows": (
        BOM + b"a = 'x'\r\nb = 0\r\n",
        BOM + b"a = 'x'\r\nb = (1,2,)\r\n",
        BOM + b"a = 'x'\r\nb = (\r\n    1,\r\n    2,\r\n)\r\n",
    ),
    "mixed newlines": (b"a = 1\r\n", b"a = 1\nb = 2\r\n", b"a = 1\r\nb = 2\r\n"),
    "indentation": (b"if a:\n  b\n  c\n", b"if a:\n  b\n  d\n", b"if a:\n  b\n  d\n"),
    "imports": (
        b"import os\nimport sys\n",
        b"import os\nimport sys\nimport abc\n",
        b"import abc\nimport os\nimport sys\n",
    ),
    "broken": (b"a = 1\n", b"a = (\n", b"a = (\n"),
    "undone": (b'a = "x"\n', b"a = 'x'\n", None),
}


@pytest.fixture(scope="module")
def tidied(tmp_path_factory):
    files = {f"{name} é.py": texts[0] for name, texts in TIDIED.items()}
    after = {f"{name} é.py": texts[1] for name, texts in TIDIED.items()}
    with opened(tmp_path_factory.mktemp("tidied"), {"ruff.toml": RUFF, **files}, after) as (merging, fix_set):
        result = merging.tidy(after)
        runs = fix_set.environment.workspace.runs
        assert merging.tidy(after) == result
        assert fix_set.environment.workspace.runs == runs
        return result


@pytest.mark.parametrize("name", TIDIED)
def test_only_changed_lines_are_formatted(tidied, name):
    assert tidied.get(f"{name} é.py") == TIDIED[name][2]


def test_biome_formats_changed_lines(tmp_path):
    files = {"biome.json": "{}", "Makefile": "fmt:\n\tbiome format .\n", "a.js": "f( 1 )\ng(2);\n"}
    after = {"a.js": b"f( 1 )\ng( 3 )\n"}
    with opened(tmp_path, files, after) as (merging, _):
        assert merging.tidy(after) == {"a.js": b"f( 1 )\ng(3);\n"}


def test_a_formatter_that_does_not_work_is_noted(tmp_path):
    after = {"a.py": b"a=2\n"}
    with opened(tmp_path, {"ruff.toml": "[format]\nnonsense = 1\n", "a.py": "a = 1\n"}, after) as (
        merging,
        fix_set,
    ):
        assert merging.tidy(after) == after
        assert "The patch is not formatted with ruff." in fix_set.environment.record.result.notes[0]


def test_a_project_without_tools_costs_no_run(tmp_path):
    after = {"a.py": b"import os\n"}
    with opened(tmp_path, {"a.py": "a = 1\n"}, after) as (merging, fix_set):
        assert merging.tidy(after) == after
        assert merging.objections(fix_set.fixes, fix_set.apply) == {}
        assert fix_set.environment.workspace.runs == 0


def test_hundreds_of_objections_take_few_lints(tmp_path):
    def module(value):
        return "".join(f"a{n} = {value(n)}\n# {n}\n" for n in range(300)).encode()

    uses = b"import os\n\na = %s\n\nb = %s\n\nc = %s == None\n"
    files = {
        "ruff.toml": RUFF,
        "a.py": module(str),
        "b.py": module(str),
        "uses.py": uses % (b"os", b"os", b"a"),
    }
    changed = module(lambda n: "x == None" if n % 3 == 0 else "x")
    after = {"a.py": changed, "b.py": changed, "uses.py": uses % (b"1", b"2", b"b")}
    with opened(tmp_path, files, after) as (merging, fix_set):
        objections = merging.objections(fix_set.fixes, fix_set.apply)
        assert fix_set.environment.workspace.runs < 12
    reason = "the project's own ruff would then report "
    expected = {(file, line): f"{reason}E711" for file in ("a.py", "b.py") for line in range(1, 600, 6)}
    # Either use of the import can go, but not both. The old remark in the last line counts against nothing.
    expected["uses.py", 5] = f"{reason}F401"
    assert {(fix.file, fix.sites[0].line): why for fix, why in objections.items()} == expected


def test_the_safe_patch_is_formatted_and_clean(tmp_path):
    source = """
        a = dict(first=1, second=2, third=3333)
        b = "%s!" % (a,)
        print(a, b)
    """
    config = 'line-length = 40\n[lint]\nselect = ["UP032"]\n[format]\n'
    commit(write(tmp_path, {"ruff.toml": config, "main.py": source}))
    result = scan_folder(tmp_path, "python main.py", "C408,UP031", unsafe=True)
    assert [(each.site.rule, each.reason) for each in result.unproven_sites] == [
        ("UP031", "the project's own ruff would then report UP032")
    ]
    apply_with_git(tmp_path, result.safe_patch)
    assert (tmp_path / "main.py").read_text().startswith('a = {\n    "first": 1,\n')


@pytest.mark.parametrize(
    ("language", "files", "expected"),
    [
        ("python", {"pyproject.toml": '[project]\ndependencies = ["black", "isort>=5"]\n'}, []),
        ("python", {"pyproject.toml": "[tool.black]\n[tool.isort]\n"}, ["isort", "black"]),
        ("python", {"Makefile": "lint:\n\tblack --check .\n"}, ["black"]),
        ("javascript", {".prettierrc": "{}"}, ["prettier"]),
        ("cpp", {".clang-format": ""}, ["clang-format"]),
        ("ruby", {}, []),
    ],
)
def test_formatters_are_found(tmp_path, language, files, expected):
    formatters = own_tools_of(language).formatters(Project.at(write(tmp_path, files)))
    assert [formatter.package.program for formatter in formatters] == expected


@pytest.mark.parametrize(("line", "expected"), [(b"a = 1\n", b"b = 2\n"), (b"a=1\n", b"b=2\n")])
def test_a_linter_counts_as_formatter_only_if_the_files_show_it(tmp_path, line, expected):
    after = {"a.py": line * 100 + b"b=2\n"}
    with opened(tmp_path, {"ruff.toml": "", "a.py": line * 100}, after) as (merging, _):
        assert merging.tidy(after) == {"a.py": line * 100 + expected}
