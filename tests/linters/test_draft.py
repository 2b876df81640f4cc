import pytest

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Edit
from fixhunt.linters.diagnostics import Diagnostic
from fixhunt.linters.draft import Draft


def settle(source, lint):
    diagnostics = lint(source)
    draft = Draft(source, diagnostics, {d.edits for d in diagnostics}, lambda rule: True, max_passes=10)
    while not draft.done:
        proposal = draft.propose()
        draft.accept(proposal, lint(proposal))
    return draft


def rewriting(text, new):
    return [Diagnostic("R", "", 0, len(text), (Edit(0, len(text), new),) if new else ())]


def test_fixes_that_undo_each_other_never_converge():
    assert (
        settle(b"a", lambda text: rewriting(text, b"b" if text == b"a" else b"a")).fault[0]
        is Kind.NOT_FIXPOINT
    )


def test_a_loop_names_its_rules_but_not_the_one_that_led_into_it():
    steps = {b"start": ("first", b"a"), b"a": ("there", b"b"), b"b": ("back", b"a")}

    def lint(text):
        rule, new = steps[text]
        return [Diagnostic(rule, "", 0, len(text), (Edit(0, len(text), new),))]

    draft = settle(b"start", lint)
    assert draft.loop == ("back", "there")
    assert "back and there" in draft.fault[1]


@pytest.mark.parametrize("still_reported", [True, False])
def test_a_displaced_fix_is_unapplied_unless_it_became_needless(still_reported):
    displaced = (Edit(1, 2, b"y"),)

    def lint(text):
        if text == b"ab":
            return [Diagnostic("A", "", 0, 1, (Edit(0, 1, b"x"),)), Diagnostic("B", "", 1, 2, displaced)]
        return [Diagnostic("B", "", 1, 2)] if still_reported else []

    draft = settle(b"ab", lint)
    assert (draft.text, draft.unapplied) == (b"xb", {displaced} if still_reported else set())


def test_a_fix_that_keeps_growing_the_file_never_converges():
    assert settle(b"a", lambda text: rewriting(text, text + b"a")).fault[0] is Kind.NOT_FIXPOINT


def test_a_site_that_is_still_reported_after_its_fix_is_left_behind():
    draft = settle(b"a", lambda text: rewriting(text, b"b" if text == b"a" else None))
    assert (draft.text, draft.fault, draft.left_behind) == (b"b", None, {"R": 1})
