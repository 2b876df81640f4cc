"""Seeded Python projects in which every site looks alike, and only the tests make some of them guilty."""

import random
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.ecosystems import ECOSYSTEMS
from bench.projects import Breaking, Place, Project
from bench.subject import Subject

RULE = "RUF005"  # `key + (1,)` becomes `(*key, 1)`, which passes over the __add__ of a subclass
RUFF = "0.17.8"
SITES_PER_FILE = 4
FILES_PER_FOLDER = 100
FLAKE_RATES = (0.5, 0.02, 0.2, 0.9, 0.05)  # how often a flaky test fails; dealt out in turn

_FUNCTION = "def extend_{site}(key):\n    return key + ({site},)\n\n\n"
_FUNCTION_LINES = 4
_SUPPORT = """\
import random


class Key(tuple):
    def __add__(self, other):
        return Key([*self, *other])


def check(extend, kind, flake_rate):
    return type(extend(kind())) is kind and random.SystemRandom().random() >= flake_rate
"""


class Suite(StrEnum):
    TEST_PER_SITE = "a test per site"  # coverage points at the culprit
    ONE_TEST = "one test for all sites"  # coverage says nothing
    OUTPUT = "output only"  # there are no per-test outcomes either


@dataclass(frozen=True, slots=True)
class Plan:
    sites: int
    culprits: int
    seed: int
    suite: Suite = Suite.TEST_PER_SITE
    flaky_share: float = 0.0


@contextmanager
def generated(plan: Plan) -> Iterator[Subject]:
    """The planted sites are the project's `breaking`."""
    with TemporaryDirectory(prefix="fixhunt-bench-") as scratch:
        source = Path(scratch, "source")
        project = Project(
            ecosystem="pypi",
            name="generated",
            version=str(plan.seed),
            sha256="",
            run="python report.py" if plan.suite is Suite.OUTPUT else "python -m unittest",
            tool="ruff",
            tool_version=RUFF,
            rules=(RULE,),
            breaking=(Breaking(rule=RULE, sites=write_project(plan, source)),),
        )
        for arguments in (["init", "-q"], ["add", "."]):
            subprocess.run(["git", *arguments], cwd=source, check=True)
        ECOSYSTEMS["pypi"].install(project, source)
        yield Subject(project, ECOSYSTEMS["pypi"], source)


def write_project(plan: Plan, folder: Path) -> frozenset[Place]:
    """Return the guilty sites. No flaky test is the witness of one."""
    flaky = round(plan.sites * plan.flaky_share)
    drawn = random.Random(plan.seed).sample(range(plan.sites), plan.culprits + flaky)
    guilty = drawn[: plan.culprits]
    rates = {site: FLAKE_RATES[n % len(FLAKE_RATES)] for n, site in enumerate(drawn[plan.culprits :])}
    files = {"support.py": _SUPPORT}
    checks = []
    for site in range(plan.sites):
        file = _place(site).file
        files[file] = files.get(file, "") + _FUNCTION.format(site=site)
        files[str(Path(file).with_name("__init__.py"))] = ""
        function = f"load({file.removesuffix('.py').replace('/', '.')!r}).extend_{site}"
        checks.append(f"check({function}, {'Key' if site in guilty else 'tuple'}, {rates.get(site, 0)})")
    for name, text in (files | _suite(plan.suite, checks)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return frozenset(map(_place, guilty))


def _place(site: int) -> Place:
    module, index = divmod(site, SITES_PER_FILE)
    return Place(file=f"part_{module // FILES_PER_FOLDER}/keys_{module}.py", line=index * _FUNCTION_LINES + 2)


def _suite(suite: Suite, checks: list[str]) -> dict[str, str]:
    imports = "from importlib import import_module as load\n\nfrom support import Key, check\n\n"
    if suite is Suite.OUTPUT:
        return {"report.py": imports + "".join(f"print({check})\n" for check in checks)}
    header = f"import unittest\n{imports}\nclass Keys(unittest.TestCase):\n"
    asserts = [f"        assert {check}\n" for check in checks]
    if suite is Suite.ONE_TEST:
        return {"test_keys.py": f"{header}    def test_all(self):\n{''.join(asserts)}"}
    tests = [f"    def test_{site}(self):\n{line}" for site, line in enumerate(asserts)]
    step = SITES_PER_FILE * FILES_PER_FOLDER
    return {
        f"test_{n // step}.py": header + "\n".join(tests[n : n + step]) for n in range(0, len(tests), step)
    }
