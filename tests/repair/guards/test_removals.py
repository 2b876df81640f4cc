import pytest

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.repair.guards import objection_to_fix

SOURCES = {
    "py": "def pay(order):\n    book(order.net)\n    book(order.tax)\n\n\ndef other():\n    one()\n",
    "rb": "def pay(order)\n  book(order.net)\n  book(order.tax)\nend\n\ndef other\n  one()\nend\n",
    "js": "function pay(order) {\n  book(order.net)\n  book(order.tax)\n}\nfunction other() {\n  one()\n}\n",
}
WEAK = {
    "py": [
        "pay(order)  # assert pay(order) == 3",
        "assert pay(order)",
        "assert pay(order) is not None",
        "assert pay(order) == None",
        "assert pay('a == b') != 1",
        "assert isinstance(pay(order), str)",
        "assert type(pay(order)) == str",
        "assert pay(order) == pay(order)",
        "assert pay(order) == 3 or True",
        "self.assertEqual(1, 1)",
        "self.assertNotEqual(pay(order), 1)",
    ],
    "rb": [
        "expect { pay(order) }.not_to raise_error",
        "expect(pay(order)).to be_truthy",
        "expect(pay(order)).not_to eq 1",
        "assert_equal nil, pay(order)",
    ],
    "js": [
        "assert.doesNotThrow(() => pay(order))",
        "expect(pay(order)).toBeDefined()",
        "expect(pay(order)).not.toBe(1)",
        "expect(true).toBe(true)",
        "t.equal(typeof pay(order), 'string')",
    ],
}
EXACT = {
    "py": ["assert pay(order) == 'this or that'", "self.assertEqual(ledger, [3])", "assert pay(None) == 3"],
    "rb": ["expect(ledger).to eq([3])", "assert_equal [3], ledger", "expect(pay(nil)).to eq 3"],
    "js": ["assert.deepStrictEqual(ledger, [3])", "expect(pay(null)).toBe(3)", "t.equal(pay(null), 3)"],
}


def objection(kind, test, line="", old_test="", other="one()"):
    path, test_path = f"pay.{kind}", f"tests/new.{kind}"
    event = ErrorEvent("", "TypeError", frames=(Frame(f"/app/{path}", 3, "pay"),))
    files = {path: SOURCES[kind].encode(), test_path: f"{old_test}\n{test}".encode()}
    fix = {path: SOURCES[kind].replace("book(order.tax)", line).replace("one()", other).encode()}
    return objection_to_fix(fix, files.get, event, test_path, old_test.encode())


@pytest.mark.parametrize("kind", SOURCES)
def test_deleting_the_failing_line_takes_an_exact_assertion(kind):
    assert [test for test in WEAK[kind] if "only takes code away" not in str(objection(kind, test))] == []
    assert [test for test in EXACT[kind] if objection(kind, test)] == []
    assert objection(kind, "pay(order)", line="book(tax_of(order))") is None


@pytest.mark.parametrize("kind", SOURCES)
def test_neither_an_older_assertion_nor_an_edit_elsewhere_makes_up_for_it(kind):
    assert "only takes code away" in objection(kind, "pay(order)", old_test=EXACT[kind][0])
    assert "only takes code away" in objection(kind, "pay(order)", other="two()")
