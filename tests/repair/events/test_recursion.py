"""An overflow of the stack is known by its cycle."""

from dataclasses import replace

import pytest

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.outcomes import Raised
from fixhunt.repair.events.fingerprint import fields_fingerprint, frames_fingerprint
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


@pytest.mark.parametrize("fingerprint", [frames_fingerprint, fields_fingerprint])
@pytest.mark.parametrize("kind", OVERFLOWS)
def test_each_cycle_has_one_fingerprint(kind, fingerprint):
    found = []
    for cycle in ("a", "ab", "abc", "abd", "awbw", "abcdefg"):
        starts = [cycle[at:] + cycle[:at] for at in range(len(cycle))]
        [only] = {fingerprint(overflow(kind, tip, start)) for tip in ("", "x", "yz") for start in starts}
        found.append(only)
    assert len(set(found)) == len(found)


def with_frames(kind, *frames):
    return replace(overflow(kind, "", "a"), frames=frames)


def test_what_recurs_before_or_after_the_cycle_is_no_part_of_it():
    each, walk, wrap = (Frame("/app/tree.rb", 5, name) for name in ("each", "walk", "wrap"))
    callers = Frame("/app/tree.rb", 30, "main"), replace(each, line=31)
    expected = frames_fingerprint(with_frames("rb", *[walk, each] * 4))
    assert frames_fingerprint(with_frames("rb", *[each, walk] * 4, *callers)) == expected
    expected = frames_fingerprint(with_frames("py", *[walk] * 4))
    assert frames_fingerprint(with_frames("py", wrap, each, wrap, *[walk] * 4)) == expected


def test_a_library_s_cycle_goes_by_who_called_it():
    dump = Frame("/venv/lib/python3.11/site-packages/yaml/dump.py", 9, "dump")
    save, send, name = (Frame("/app/tree.py", 5, function) for function in ("save", "send", "name"))
    saving = frames_fingerprint(with_frames("py", *[dump] * 4, save))
    assert frames_fingerprint(with_frames("py", name, *[dump] * 4, save)) == saving
    assert frames_fingerprint(with_frames("py", *[dump] * 4, send)) != saving
