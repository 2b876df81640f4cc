"""An overflow of the stack is known by its cycle."""

import pytest

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.outcomes import Raised
from fixhunt.repair.events.text import as_text
from fixhunt.repair.reported import Reported
from fixhunt.repair.same_error import is_same

OVERFLOWS = {
    "py": ("RecursionError", "maximum recursion depth exceeded", 200),
    "rb": ("SystemStackError", "stack level too deep", 200),
    "js": ("RangeError", "Maximum call stack size exceeded", 10),
}


def overflow(kind, tip, cycle):
    """`tip` is where the stack ran out. Each letter is a function."""
    name, message, depth = OVERFLOWS[kind]
    frames = [Frame(f"/app/tree.{kind}", ord(letter), letter) for letter in (tip + cycle * depth)[:depth]]
    return ErrorEvent("", name, message, tuple(frames))


def difference(reported, event):
    raised = Raised("test", (event.exception_class,), event.message, event.frames)
    return Reported(reported, [f"tree.{kind}" for kind in OVERFLOWS]).difference(raised, [])


@pytest.mark.parametrize("kind", OVERFLOWS)
def test_it_is_the_same_error_wherever_the_stack_ran_out(kind):
    reported = overflow(kind, "x", "abc")
    for same in (overflow(kind, "", "bca"), overflow(kind, "yz", "cab")):
        assert is_same(reported, same)
        assert difference(reported, same) is None
    for other in (overflow(kind, "x", "de"), overflow(kind, "x", "ad")):
        assert not is_same(reported, other)
        assert "other functions" in difference(reported, other)
    assert Reported(reported, [f"tree.{kind}"]).place.function == "a"
    assert as_text(reported).endswith("the recursion goes through a, b, c")


def test_another_error_inside_a_recursion_still_goes_by_its_place():
    one, other = (
        ErrorEvent("", "RangeError", "Invalid array length", overflow("js", tip, "ab").frames) for tip in "xy"
    )
    assert not is_same(one, other)
    assert "another place" in difference(one, other)
