import pytest

from fixhunt.hunting.check import check
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.settings import load_settings
from tests.projects import write


def checked(folder, rule, program, *, tool="ruff", version=None, file="a program.py", **options):
    write(folder, {file: program})
    return check(ToolChoice(tool, tool_version=version), rule, folder / file, load_settings(), **options)


UNUSED = "def f():\n" + "".join(f"    unused_{n} = {n}\n" for n in range(120)) + "f()\n"


@pytest.mark.parametrize(
    ("rule", "version", "program", "outcome"),
    [
        ("F401", None, "print(1)\n", "no-fix"),
        ("F401", None, "\ufeffimport os\r\nprint(object())\r\nraise KeyError('é')\r\n", "no-difference"),
        ("T201", None, "print(1)\n", "fix-changes-behavior"),
        ("UP025", "0.9.0", "x = ''u'a'\n", "fix-breaks-syntax"),
        ("F841", None, UNUSED, "fix-not-fixpoint"),
        ("PT009", None, "def never(self):\n    self.assertRegex('a', 'a')\n", "fix-introduces-diagnostic"),
        (
            "PERF401",
            None,
            "def f(a):\n    b = []\n    for c in a:\n        b.append(c + 1)\n",
            "no-difference",
        ),
    ],
)
def test_each_outcome(tmp_path, rule, version, program, outcome):
    result = checked(tmp_path, rule, program, version=version, unsafe=True)
    assert (result.outcome, result.problem) == (outcome, None)
    assert bool(result.patch) == (outcome != "no-fix")


def test_another_error_with_the_same_exit_status_is_a_difference(tmp_path):
    result = checked(tmp_path, "B011", "assert False, 1 / 0 if 0 else 'a'\n", unsafe=True)
    assert result.outcome == "no-difference"
    result = checked(tmp_path, "F401", "import json\neval('json').missing\n")
    assert result.finding.effect == "It now ends with NameError: name 'json' is not defined"


@pytest.mark.parametrize(
    ("rule", "program", "cause"),
    [
        ("F401", "def (:\n", "does not parse"),
        ("F401", "import os, uuid\nprint(uuid.uuid4())\n", "not deterministic"),
        ("F401", "import os\nwhile True: pass\n", "does not end within 1 s"),
        ("F4011", "", "The nearest are F401"),
        ("UP", "", "stands for"),
    ],
)
def test_what_cannot_be_checked(tmp_path, rule, program, cause):
    assert cause in checked(tmp_path, rule, program, timeout=1 if "while" in program else None).problem.cause


def test_a_traceback_names_no_folder_of_this_machine(tmp_path):
    result = checked(tmp_path, "F401", "import json, os\njson.loads('')\n")
    assert 'File "<runtime>/lib/python3' in result.before.stderr
