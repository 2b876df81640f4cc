import pytest

from fixhunt.hunting.confirm import UNSPECIFIED
from fixhunt.hunting.options import HuntOptions
from fixhunt.hunting.pipeline import hunt
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.languages.python.hunting.mutate import nonsense_in
from fixhunt.settings import load_settings


@pytest.mark.parametrize(
    ("program", "count"),
    [
        ("import os\nos.path.isfile(not 'a')", 1),
        ("open(True)\nopen('a' == 'a')", 2),
        ("from typing import TypedDict\nFoo = TypedDict(note(1, 'Foo'), {})", 1),
        ("import typing\ntyping.cast(name := str, 1)", 1),
        ("import os\nos.path.isfile(3)\nprint(not os.path.isdir(b'a'))", 0),
        ("from typing import *\nT = TypeVar('T')\ncast(list[T], print(1))", 0),
        ("import os\ndef (", 0),
    ],
)
def test_calls_that_nobody_would_write_are_counted(program, count):
    assert nonsense_in(program) == count


def test_the_order_of_a_set_is_listed_apart():
    result = hunt(HuntOptions(ToolChoice("ruff"), ("PLC0208",), rounds=2), load_settings(), None, None)
    assert UNSPECIFIED in {finding.reproducer.apart for finding in result.apart}
    for finding in result.findings:
        lines = [sorted(seen.stdout.splitlines()) for seen in (finding.before, finding.after) if seen]
        assert not lines or lines[0] != lines[1] or finding.after.exit != 0
