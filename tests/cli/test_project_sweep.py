"""`sweep --projects`, and the reproducers that witnesses become."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from fixhunt.assistance.projects import ProjectScanner
from fixhunt.cli.sweep import sweep
from fixhunt.languages.javascript.evidence import standalone as javascript
from fixhunt.languages.python.evidence import standalone as python
from fixhunt.settings import load_settings
from fixhunt.store.bank import bank_findings
from tests.projects import write

SHOP = {
    "shop/__init__.py": "",
    "shop/states.py": "import a_package_that_is_missing\n",
    "shop/words.py": "SECRET = 'hunter2'\nPACKED = 'packed'\n",
    "shop/parcels.py": (
        "from .words import PACKED as WORD\n\n\n"
        "def label(status: int) -> str:\n    if status == True:\n        return WORD\n    return 'open'\n"
    ),
    "test_shop.py": (
        "import unittest\nfrom shop.parcels import label\n\n\nclass Test(unittest.TestCase):\n"
        "    def test_it(self):\n        self.assertEqual([label(0), label(1)], ['open', 'packed'])\n"
    ),
}


@pytest.fixture
def projects(migrated, tmp_path):
    write(tmp_path / "all" / "a café", {"untested.py": "print(1 if len('a') == True else 0)\n"})
    write(tmp_path / "all" / "shop", SHOP)
    return tmp_path / "all"


def swept(projects, *flags):
    asked = ["--tool", "ruff", "--rules", "E712", "--unsafe", "--no-upstream", "--json", *flags]
    return CliRunner().invoke(sweep, ["--projects", str(projects), *asked])


def test_a_sweep_outlasts_a_failure_and_an_interruption_and_keeps_its_reproducer_private(
    projects, monkeypatch
):
    scanned, scan = [], ProjectScanner.sweep

    def interrupted_once(scanner, folder, progress):
        scanned.append(folder.name)
        if len(scanned) == 2:
            raise KeyboardInterrupt
        return scan(scanner, folder, progress)

    monkeypatch.setattr(ProjectScanner, "sweep", interrupted_once)
    assert not swept(projects).stdout
    done = swept(projects)
    report = json.loads(done.stdout)
    assert (done.exit_code, scanned) == (1, ["a café", "shop", "shop"])
    assert [each["conclusion"] for each in report["projects"]] == ["undecided", "finding"]
    assert report["rules"] == [
        {"rule": "E712", "projects": 2, "sites": 2, "safe": 0, "unproven": 0, "findings": 1}
    ]
    small = report["findings"][0]["reproducer"]
    printed = [
        subprocess.check_output([sys.executable, "-c", small[key]]) for key in ("program", "fixed_program")
    ]
    assert (printed[0] != printed[1], "hunter2" in small["program"]) == (True, False)
    for with_private in (True, False):
        bank = bank_findings(load_settings(), "ruff", with_private=with_private)["0.17.8"]
        assert (small["program"] in [each.reproducer.program for each in bank]) == with_private


def test_what_the_other_release_has_too_is_left_out(projects):
    (projects / "a café").rename(projects / ".aside")
    done = swept(projects, "--against", "0.9.0")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["findings"], report["still_there"]) == (0, [], 1)


PYTHON = {
    "pkg/__init__.py": "from .core import run\n",
    "pkg/table.py": "import missing\nRATES = {}\nRATES.update(a=2)\ndef unused(): return missing\n",
    "pkg/core.py": '\ufeff"""Doc."""\r\nfrom . import table\r\ndef run(k):\r\n    return table.RATES[k]\r\n',
}
ES_MODULES = {
    "a.js": 'import two, { one as uno } from "./b.js";\nimport * as b from "./b.js";\n'
    "export default function sum() { return uno * two * b.one; }",
    "b.js": 'import missing from "missing";\nexport const one = 1;\nexport default 2;',
}
COMMON_JS = {
    "a.js": 'const { two } = require("./b");\nmodule.exports = () => two;',
    "b.js": "exports.two = 2;",
}


@pytest.mark.parametrize(
    ("language", "files", "witness"),
    [
        (python, PYTHON, "from pkg import run\nprint(run('a'))"),
        (javascript, ES_MODULES, 'const m = await import("./a.js");\nconsole.log(await m.default());'),
        (javascript, COMMON_JS, 'const m = require("./a.js");\nconsole.log(m());'),
    ],
)
def test_a_witness_takes_along_only_what_it_needs(language, files, witness):
    program = language.standalone(f"<<EOF\n{witness}\nEOF", files, lambda file: files.get(file, "").encode())
    runtime = sys.executable if language is python else "node"
    assert subprocess.check_output([runtime, "-"], input=program, text=True) == "2\n"
