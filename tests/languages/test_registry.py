import subprocess
import sys

import pytest

from fixhunt.languages.registry import HOOKS, NAMES, language_named


@pytest.mark.parametrize("name", NAMES)
def test_every_language_can_be_scanned(name):
    assert language_named(name).dependency_files


def test_the_sandbox_is_given_hooks_and_none_of_the_engine():
    files = [file for folder in HOOKS.values() for file in folder.glob("*.py")]
    assert files
    assert not [file for file in files if "from fixhunt." in file.read_text()]


@pytest.mark.parametrize(
    ("code", "needless"),
    [
        ("import fixhunt.scanning.pipeline; registry.all_runners()", {"hunting", "guards", "tracebacks"}),
        ("import fixhunt.repair.events.reading", {"hunting", "guards", "language", "runners"}),
    ],
)
def test_only_the_parts_in_use_are_imported(code, needless):
    program = f"import sys; from fixhunt.languages import registry; {code}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    parts = {name.rpartition(".")[2] for name in modules if name.startswith("fixhunt.languages.")}
    assert parts.isdisjoint(needless)
