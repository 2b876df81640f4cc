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


def test_a_fix_that_keeps_growing_the_file_never_converges():
    assert settle(b"a", lambda text: rewriting(text, text + b"a")).fault[0] is Kind.NOT_FIXPOINT


def test_a_site_that_is_still_reported_after_its_fix_is_left_behind():
    draft = settle(b"a", lambda text: rewriting(text, b"b" if text == b"a" else None))
    assert (draft.text, draft.fault, draft.left_behind) == (b"b", None, {"R": 1})
