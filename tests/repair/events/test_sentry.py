import json
import traceback
from dataclasses import asdict
from decimal import Decimal

import pytest
import sentry_sdk
from pydantic import TypeAdapter
from sentry_sdk.transport import Transport
from sentry_sdk.utils import event_from_exception

from fixhunt.domain.error import ErrorEvent
from fixhunt.errors import FixhuntError
from fixhunt.repair.events.reading import event_from_text
from fixhunt.repair.events.sentry import event_from_sentry, events_in_envelope
from fixhunt.repair.events.text import as_text


def total():
    card = "4111-local"
    raise ValueError(f"no price for u-48213 ({len(card)})") from KeyError("price")


def failure():
    try:
        total()
    except ValueError as error:
        return error


def sent(error, **fields):
    """What the real SDK's envelope is read as."""
    bodies = []

    class Keep(Transport):
        def capture_envelope(self, envelope):
            bodies.append(envelope.serialize())

    client = sentry_sdk.Client(
        dsn="http://key@127.0.0.1:9/1", transport=Keep, release="shop@1.2.3", default_integrations=False
    )
    event, hint = event_from_exception(error, client.options)
    scope = sentry_sdk.Scope()
    scope.add_attachment(bytes=b'\n{"type":"event"}\n\xff', filename="a.bin")
    client.capture_event(event | fields, hint, scope)
    client.capture_event({"message": "only a message"})
    client.close()
    [found] = [event for body in bodies for event in events_in_envelope(body)]
    return found


def test_the_raised_exception_is_read_without_its_surroundings():
    event = sent(failure(), user={"id": "u-48213"}, request={"data": "4111-posted"})
    assert (event.exception_class, event.message) == ("ValueError", "no price for [user] (10)")
    assert [(frame.file, frame.function) for frame in event.frames] == [
        (__file__, "total"),
        (__file__, "failure"),
    ]
    assert (event.package, event.version, event.language) == ("shop", "1.2.3", "python")
    assert "4111" not in repr(event.frames) + event.message


class Customer:
    def __repr__(self):
        return "<Wilhelmina: gold>"


def charge(card, items, rates, amount, coupon, count, customer, plain):
    try:
        return {}["u-48213"]
    except KeyError as error:
        raise ValueError("no account") from error


def test_locals_leave_their_types_and_sizes_and_causes_are_kept():
    with pytest.raises(ValueError, match="no account") as caught:
        charge("4111\n9", [7319] * 50, {"Wilhelmina": 1}, Decimal(7319), None, 7319, Customer(), object())
    event = sent(caught.value, user={"id": "u-48213"})
    text = as_text(event)
    assert (
        "locals: card (str of length 6), items (sequence of length 10 or more), rates (dict of length 1),"
        " amount (Decimal), coupon (None), count (int), customer (unknown), plain (object)\n"
    ) in text
    assert f"Caused by KeyError: '[user]'\n  at {__file__}:" in text
    stored = json.dumps(asdict(event))
    assert not any(value in stored for value in ("4111", "7319", "Wilhelmina", "48213"))
    assert TypeAdapter(ErrorEvent).validate_json(stored) == event


@pytest.mark.parametrize(
    ("platform", "values", "described"),
    [
        (
            "node",
            ["<Ann>", "Ann", [1], None],
            "a (unknown), b (string of length 3), c (array of length 1), d (null)",
        ),
        (
            "ruby",
            ["#<Cart:0x1 @a=1>", "Ann", "[]", "nil"],
            "a (Cart), b (String of length 3), c (Array of length 0), d (nil)",
        ),
    ],
)
def test_each_sdk_writes_locals_in_its_own_way(platform, values, described):
    frame = {"filename": "/app/a", "vars": dict(zip("abcd", values, strict=True))}
    exception = {"values": [{"type": "E", "stacktrace": {"frames": [frame]}}]}
    assert as_text(event_from_sentry({"platform": platform, "exception": exception})).endswith(described)


def test_the_causes_of_a_groups_member_leave_out_its_siblings():
    event = sent(ExceptionGroup("many", [failure(), OSError()]))
    assert [cause.exception_class for cause in event.causes] == ["KeyError"]


def test_a_pasted_chain_keeps_its_causes_too():
    text = "".join(traceback.format_exception(caught_from(failure())))
    assert [cause.exception_class for cause in event_from_text(text).causes] == ["ValueError"]


def caught_from(cause):
    try:
        raise OSError("later") from cause
    except OSError as error:
        return error


def test_an_event_that_was_stored_without_locals_and_causes_loads():
    frame = {"file": "a.py", "line": 1, "function": "f", "in_app": None}
    event = TypeAdapter(ErrorEvent).validate_python({"fingerprint": "x", "message": "m", "frames": [frame]})
    assert as_text(event) == "m\n  at a.py:1 in f"


def test_a_group_stands_for_its_first_member():
    assert sent(ExceptionGroup("many", [failure(), OSError()])).fingerprint == sent(failure()).fingerprint


def test_the_sdks_own_fingerprint_decides():
    usual = sent(failure()).fingerprint
    assert sent(failure(), fingerprint=["{{ default }}"]).fingerprint == usual
    assert sent(failure(), fingerprint=["{{ default }}", "eu"]).fingerprint != usual
    assert sent(failure(), fingerprint=["db"]).fingerprint == sent(OSError(), fingerprint=["db"]).fingerprint


def test_a_crash_is_not_handled():
    values = [{"type": "E", "mechanism": {"type": "excepthook", "handled": False}}]
    assert sent(failure(), exception={"values": values}).handled is False


def test_an_item_needs_no_length():
    body = b'{}\r\n{"type":"session"}\n{}\n{"type":"event"}\n{"exception":[{"type":"E","stacktrace":3}]}'
    assert [event.exception_class for event in events_in_envelope(body)] == ["E"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "header is not valid JSON"),
        (b"{}\n[]", "not a JSON object"),
        (b'{}\n{"type":"event","length":99}\n{}', "length does not fit"),
        (b'{}\n{"type":"event"}\n\xff', "not valid JSON"),
        pytest.param(b"{}\n" * 9999, "over 1000 items", id="many"),
    ],
)
def test_a_broken_envelope_is_named(body, cause):
    with pytest.raises(FixhuntError, match=cause):
        events_in_envelope(body)
