"""Which hunks of a fix may be dropped without the others."""

import re

import pytest

from fixhunt.changes.hunks import Hunks
from fixhunt.repair.related_hunks import related_hunks

# Each «old→new» is a hunk. The letters say which of them belong together.
FIXES = {
    "a variable that each branch binds": (
        "a.py",
        "def f(a):\n    if a:\n        «pass→n = 1»\n    else:\n        «pass→n = 2»\n    g()\n"
        "    return «a→n»\n\ndef other():\n    return «1→2»\n",
        "aaab",
    ),
    "a new parameter and its caller": (
        "a.rb",
        "def f(a«→, b»)\n  a\nend\n\ndef g\n  f(1«→, 2»)\nend\n\ndef h\n  «3→4»\nend\n",
        "aab",
    ),
    "an attribute that is set elsewhere": (
        "a.js",
        "class A {\n  open() {\n    «→this.size = 0;»\n  }\n  read() {\n    return «1→this.size»;\n  }\n}\n",
        "aa",
    ),
    "a table's row, but not a comment": (
        "a.py",
        "# «Old→New»\nRATES = [\n    «1→2»,\n]\n\ndef f():\n    return RATES[«1→0»]\n",
        "abb",
    ),
}


@pytest.mark.parametrize(("path", "marked", "expected"), FIXES.values(), ids=FIXES)
def test_hunks_that_need_each_other_stay_together(path, marked, expected):
    old, new = ({path: re.sub("«(.*?)→(.*?)»", side, marked).encode()} for side in (r"\1", r"\2"))
    groups = list(related_hunks(Hunks(new, old.get).fixes, new, old.get).values())
    assert [groups.index(group) for group in groups] == [expected.index(letter) for letter in expected]
