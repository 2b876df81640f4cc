"""A case as a few lines that a person can paste, and as a test."""

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from textwrap import indent

from fixhunt.domain.evidence import ProposedTest
from fixhunt.languages.examiner import Case
from fixhunt.languages.registry import HOOKS

_SHOWN = (HOOKS["python"] / "fixhunt_evidence" / "shown.py").read_text(encoding="utf-8")
_SHOWN = _SHOWN[_SHOWN.index("def shown") :].strip()
_SHOWN_BRIEFLY = r"""import re
def shown(value):
    text = repr(value) + str(getattr(value, "__dict__", None) or "")
    return re.sub(r" at 0x\w+|/tmp\w{8}\b", "", text)
"""
_HELPER = re.compile(r"(?m)^import itertools, re\nOWN = .*\ndef shown.*\n(?: .*\n)+")
_NEEDS_HELPER = re.compile(r"<\w|\./|/tmp|\.\.\.")
# By the line that shows it in an outcome: what in a fix may bring it about, and what makes it print.
_LISTENERS = {
    "logged": (
        re.compile(r"\blog"),
        "import logging; logging.root.setLevel(0)\n"
        'logging.Logger.handle = lambda _, record: print("logged", record.levelname, record.getMessage())',
    ),
    "warned": (
        re.compile(r"warn"),
        'import warnings; warnings.simplefilter("always"); warnings.simplefilter("ignore", ResourceWarning)\n'
        'warnings.showwarning = lambda message, kind, *_: print("warned", kind.__name__, message)',
    ),
    "stderr": (re.compile(r"stderr"), "import sys; sys.stderr = sys.stdout"),
}
_WATCH = """\
import contextlib, io, sys
seen, given = [], {{}}
def watch(frame, event, result):
    code = frame.f_code
    if code.co_name == {name!r} and code.co_filename.endswith({file!r}):
        if event == "call":
            count = code.co_argcount + code.co_kwonlyargcount
            given.setdefault(frame, [frame.f_locals.get(name) for name in code.co_varnames[:count]])
        elif event == "return" and len(seen) < 500:
            seen.append(shown(result) + " given " + shown(given.get(frame)))
with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
    sys.setprofile(watch)
    {run}
sys.setprofile(None)
print(*dict.fromkeys(seen), sep="\\n")"""
_PYTEST = """\
import subprocess
import sys
from pathlib import Path

PROGRAM = {program}


def test_{name}():
    root = Path(__file__).resolve().parents[{depth}]
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == {printed!r}
"""
_UNITTEST = """\
import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM = {program}


class Test(unittest.TestCase):
    def test_{name}(self):
        root = Path(__file__).resolve().parents[{depth}]
        done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=root, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.strip(), {printed!r})
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """What a case's program needs around it."""

    roots: Sequence[str]  # folders to import from, other than the project's own
    packages: Collection[str]
    module: str  # of the subject
    fix_text: str  # what the fixes write into the subject's file
    freezes_clock: bool
    shows_private_state: bool


def program(case: Case, setting: Surroundings) -> str:
    """It has only the helpers that this case's outcome needs."""
    lines = [f"import os, sys; sys.path[:0] = map(os.path.abspath, {list(setting.roots)})"] * bool(
        setting.roots
    )
    if setting.freezes_clock:
        lines.append("import time; time.time = lambda: 1700000000.0")
    for kind, (cause, listener) in _LISTENERS.items():
        if re.search(rf"(?m)^{kind} ", case.outcome) or cause.search(setting.fix_text):
            lines.append(listener)
    helper = f"import itertools, re\nOWN = {tuple(sorted(setting.packages))}\n{_SHOWN}"
    if not setting.shows_private_state:
        helper = helper.replace('if n[:2] != "__"', 'if n[0] != "_"')
    if not case.code:
        # The test must still find its iterators unused.
        helper = re.sub(r'return f"<iterator .*', 'return "<iterator>"', helper)
        return "\n".join([*lines, helper, _under_its_test(case, setting)])
    raised = re.search(r"(?m)^raised (.*)", case.outcome)
    needs_helper = bool(_NEEDS_HELPER.search(re.sub(r"(?m)^raised <", "", case.outcome)))
    needs_helper |= "tempfile" in case.code and "top" in case.outcome
    lines += [helper] * needs_helper
    shown = "shown" if needs_helper else "repr"
    code = re.sub(r"(?m)(^|^with .* as result: )show\((.*)\)$", rf"\1print({shown}(\2))", case.code)
    if raised:
        described = "shown(error)" if needs_helper else "repr(error), vars(error)"
        code = (
            f'try:\n{indent(code, "    ")}\nexcept BaseException as error:\n    print("raised", {described})'
        )
    return "\n".join([*lines, code])


def briefer(source: str) -> str:
    """The program with a helper that trusts `repr`. Empty if it has no helper."""
    brief, count = _HELPER.subn(lambda _: _SHOWN_BRIEFLY, source, count=1)
    return brief if count else ""


def _under_its_test(case: Case, setting: Surroundings) -> str:
    file, _, name = case.subject.partition("::")
    prints = not case.outcome.startswith("\n") and "\n" in case.outcome
    if "::" in case.test:
        options = ["-q", "-p", "no:cacheprovider", *["-s"] * prints, case.test]
        run = f"import pytest; pytest.main({options})"
    elif case.test:
        run = f"import unittest; unittest.main(None, argv={['unittest', case.test.partition(' ')[0]]})"
    else:
        run = f"__import__({setting.module!r})"
    text = _WATCH.format(name=name.rpartition(".")[2] or "<module>", file="/" + file, run=run)
    # The runner's last line tells how long it took.
    return text + '\nprint(re.sub(r"in [\\d.]+s.*", "", output.getvalue()))' * prints


def command(python: str, source: str) -> str:
    """-B, since a .pyc written now could hide a patch that is applied within the second."""
    end = "EOF"
    while end in source.splitlines():
        end += "_"
    return f"{shlex.quote(python)} -B - <<'{end}'\n{source}\n{end}"


def as_test(case: Case, source: str, printed: str, test_command: str, folder: str) -> ProposedTest:
    """The program gets a process of its own, as the witness did, so that other tests can't disturb it."""
    file, _, function = case.subject.partition("::")
    name = re.sub(r"\W+", "_", f"{PurePosixPath(file).stem} {function}").strip("_").lower() + "_is_unchanged"
    path = PurePosixPath(folder, f"test_{name}.py")
    quoted = f"r'''\n{source}\n'''" if "'''" not in source else repr(source)
    template = _PYTEST if "pytest" in test_command else _UNITTEST
    text = template.format(program=quoted, name=name, depth=len(path.parts) - 1, printed=printed.strip())
    return ProposedTest(str(path), text)
