import re

import pytest

from fixhunt.domain.result import Coverage
from tests.projects import scan_by_tests, write

# Each line with a fix says how it is to be labelled.
PROGRAM = '''
"""A module."""
from __future__ import annotations
import functools
import os  # exercised

def called():  # exercised
    a = dict(x=1) if functools else 0  # exercised
    b = 0 if functools else dict(x=1)  # not_exercised
    c = functools or dict(x=1)  # not_exercised
    d = lambda: dict(x=1)  # not_exercised
    e = [dict(x=n) for n in ()]  # not_exercised
    if not a: dict(x=1)  # not_exercised
    elif dict(x=1):  # exercised
        pass
    try:
        len('é😀')  # same_syntax_tree
    except (IOError, KeyError):  # not_exercised
        pass
    assert a, dict(x=1)  # not_exercised
    print(len([b, c, d, e]), __doc__)

@functools.cache
def never_called():  # not_exercised
    """No full stop"""  # not_exercised
    dict(x=1)  # not_exercised

class Old(object):  # exercised
    value = dict(  # exercised
        x=1,
    )
    def method(self) -> str:
        return 'a'  # same_syntax_tree
called()
'''.lstrip()


@pytest.mark.parametrize("saved", [PROGRAM, "\ufeff" + PROGRAM.replace("\n", "\r\n").replace("    ", "\t")])
def test_each_site_is_labelled_by_what_really_ran(tmp_path, saved):
    write(tmp_path, {"main.py": saved.encode()})
    result = scan_by_tests(
        tmp_path, "python -I main.py", "F401,C408,ANN201,D400,Q000,UP004,UP024", unsafe=True
    )
    lines = enumerate(PROGRAM.splitlines(), 1)
    expected = {
        number: Coverage(label[1]) for number, line in lines if (label := re.search(r"# (\w+)$", line))
    }
    assert {safe.site.line: safe.coverage for safe in result.safe_sites} == expected
    assert result.runs == 4


def test_exercised_only_publishes_what_the_tests_vouch_for_after_a_run_of_just_that(tmp_path):
    write(tmp_path, {"main.py": "a = dict(x=1)\nb = 'b'\ndef f():\n    return dict(y=2)\n"})
    result = scan_by_tests(tmp_path, "python main.py", "C408,Q000", unsafe=True, exercised_only=True)
    assert ([safe.site.line for safe in result.safe_sites], result.runs) == ([1, 2], 5)
    assert "-    return dict(y=2)" not in result.safe_patch
