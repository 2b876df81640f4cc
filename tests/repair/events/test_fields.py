import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.errors import FixhuntError
from fixhunt.repair.events.reading import event_from_fields, read_error
from fixhunt.repair.events.text import as_text

FIELDS = {
    "exception_class": "KeyError",
    "message": "key not\0 found\ud800",
    "backtrace": ["/app/lib/cart.rb:4:in `fetch'"],
    "caller_file": "lib/job.rb",
    "caller_line": "9",
    "caller_function": "run",
    "gem_name": "lex-shop",
    "lex_version": 1.2,
    "component_type": "runner",
    "error_fingerprint": "Fp_1.a-b",
    "handled": False,
    "lex": "shop",
    "user": None,
}


def test_every_field_is_read_also_from_a_file_saved_on_windows():
    event = read_error("\ufeff" + json.dumps(FIELDS | {"new": 1}, indent=1).replace("\n", "\r\n"))
    frames, caller = (Frame("/app/lib/cart.rb", 4, "fetch"),), Frame("lib/job.rb", 9, "run")
    assert event == ErrorEvent(
        "Fp_1.a-b",
        "KeyError",
        "key not found",
        frames,
        caller,
        "ruby",
        "lex-shop",
        "1.2",
        "runner",
        False,
        "shop",
    )
    assert as_text(event) == (
        "KeyError: key not found\n  at /app/lib/cart.rb:4 in fetch\n  reported from lib/job.rb:9 in run"
    )


@pytest.mark.parametrize(
    ("line", "frame"),
    [
        ("C:/Café app/a.rb:3:in 'block in Cart#total'", Frame("C:/Café app/a.rb", 3, "block in Cart#total")),
        ("lib/a.rb:3", Frame("lib/a.rb", 3)),
        ('  File "C:\\my app\\a.py", line 3, in <module>', Frame("C:\\my app\\a.py", 3, "<module>")),
        ("    at async A.b [as c] (/x (old)/a.js:3:9)", Frame("/x (old)/a.js", 3, "A.b [as c]")),
        ("    at /x (old)/a.js:3:9", Frame("/x (old)/a.js", 3)),
        ("    at file:///C:/caf%C3%A9%20x/a.mjs:3:9 {", Frame("C:/café x/a.mjs", 3)),
    ],
)
def test_a_backtrace_is_a_list_or_one_string(line, frame):
    assert event_from_fields({"backtrace": [line, 7, "junk"]}).frames == (frame,)
    assert event_from_fields({"backtrace": f"{line}\r\n{line}"}).frames == (frame, frame)


def test_without_a_fingerprint_the_lex_the_class_and_the_frames_decide():
    def fingerprint(**changes):
        return event_from_fields(FIELDS | {"error_fingerprint": ""} | changes).fingerprint

    assert fingerprint() == fingerprint(message="other") != fingerprint(backtrace=["other.rb:1:in `f'"])
    assert fingerprint(backtrace=[]) == fingerprint(message="other", backtrace=[])
    assert len({fingerprint(), fingerprint(lex="other"), fingerprint(exception_class="Other")}) == 3


@pytest.mark.parametrize(
    "hostile", ["a --> b", "x" * 500, "../x", "a..b", "a.lock", "-f", "a\nb", "ghp_" + "a" * 36]
)
def test_a_hostile_fingerprint_is_hashed(hostile):
    assert re.fullmatch("[0-9a-f]{32}", event_from_fields({"error_fingerprint": hostile}).fingerprint)


def test_json_is_found_in_an_issue_and_broken_json_is_not_guessed_at():
    assert read_error(f"Seen:\n```json\n{json.dumps(FIELDS)}\n```") == event_from_fields(FIELDS)
    with pytest.raises(FixhuntError, match="not valid JSON"):
        read_error(json.dumps(FIELDS).replace("}", ",}"))


def test_a_large_event_is_cut():
    event = event_from_fields({"message": "m" * 99_999, "backtrace": ["a.rb:1:in `f'"] * 9999})
    assert (len(event.message), len(event.frames)) == (4001, 200)


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.sampled_from("a1 :/\0\ud800İ²'\n")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("id"), inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(sorted(FIELDS)), ANY))
def test_any_json_gives_an_event_that_can_be_stored(fields):
    event = event_from_fields(fields)
    assert re.fullmatch(r"[\w.-]+", event.fingerprint, re.ASCII)
    assert b"\0" not in as_text(event).encode()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Found no error"),
        ("{}", "Found no error"),
        ('{"message": ', "not valid JSON"),
        pytest.param('{"a":' * 50_000, "nested too deeply", id="deep"),
        pytest.param("x" * 1_000_001, "over 1,000,000", id="long"),
        pytest.param(json.dumps({"user": list(range(300))}), "more than 200 values", id="wide"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(FixhuntError, match=cause):
        read_error(text)
