"""Telling the reported error from others like it."""

import pytest

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.outcomes import Raised
from fixhunt.repair.reported import Reported

PLACE = Frame("/app/shop/cart.py", 9, "total")
MOCK = Frame("/usr/lib/python3.11/unittest/mock.py", 1, "call")
LIBRARY = Frame("/venv/lib/python3.11/site-packages/rates/api.py", 1, "get")


def difference(*frames, name="shop.errors.RateError", message="no rate for 'USD'", reported=(PLACE,)):
    event = ErrorEvent("x", "errors.RateError", "no rate for 'EUR'", reported)
    raised = Raised("test", (name,), message, (*frames, Frame("/project/tests/test_new.py", 3, "test")))
    return Reported(event, ["shop/cart.py", "shop/tax.py"]).difference(raised, ["tests/test_new.py"])


def at(line, function, file="cart"):
    return Frame(f"/project/shop/{file}.py", line, function)


def test_the_same_error_may_have_moved_or_hold_other_values():
    assert difference(at(9, "total"), message="other words") is None
    assert difference(at(12, "total")) is None
    assert difference(MOCK, at(9, "total"), reported=(LIBRARY, PLACE)) is None
    assert difference(at(1, "rate", "tax"), reported=()) is None


@pytest.mark.parametrize(
    ("frames", "other", "expected"),
    [
        ([at(9, "total")], {"name": "bank.RateError"}, "not with the reported"),
        ([at(12, "total")], {"message": "the cart is closed"}, "another place"),
        ([at(20, "discount"), at(9, "total")], {}, "another place"),
        ([at(9, "total", "tax")], {}, "another place"),
        ([Frame("/project/tests/test_new.py", 1, "stub"), at(9, "total")], {}, "the test itself"),
        ([MOCK, at(9, "total")], {}, "by a mock"),
        ([at(9, "total")], {"reported": (), "message": "the cart is closed"}, "message"),
    ],
)
def test_another_error_is_told_apart(frames, other, expected):
    assert expected in difference(*frames, **other)


def test_a_frame_in_node_modules_is_the_checkouts_if_that_is_the_package():
    event = ErrorEvent("x", "TypeError", "", (Frame("/app/node_modules/cart/index.js", 3, "total"),))
    assert Reported(event, ["index.js", "package.json"], ["cart"]).place.file == "index.js"
    assert Reported(event, ["index.js", "package.json"], ["shop"]).place is None
