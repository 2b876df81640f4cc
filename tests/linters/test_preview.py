import pytest

from fixhunt.linters.rules import Rule, Selection, in_preview_if_needed
from fixhunt.linters.specs import load_specs
from fixhunt.settings import load_settings

STABLE = Selection((Rule("A1", "safe"),))
PREVIEW = STABLE.in_preview()


@pytest.mark.parametrize(
    ("tool", "selection", "fixing", "attempts", "kept"),
    [
        ("ruff", STABLE, [STABLE, PREVIEW], 1, STABLE),
        ("ruff", STABLE, [PREVIEW], 2, PREVIEW),
        ("ruff", STABLE, [], 2, STABLE),
        ("ruff", PREVIEW, [], 1, PREVIEW),
        ("ruff", Selection(), [], 1, Selection()),
        ("ruff", everything := Selection(STABLE.rules, everything=True), [], 1, everything),
        ("eslint", STABLE, [PREVIEW], 1, STABLE),
    ],
)
def test_preview_is_tried_only_where_it_could_add_a_fix(tool, selection, fixing, attempts, kept):
    tried = []

    def attempt(chosen):
        tried.append(chosen)
        return chosen

    spec = load_specs(load_settings(), None)[tool]
    result = in_preview_if_needed(spec, selection, attempt, lambda chosen: chosen not in fixing)
    assert (len(tried), result) == (attempts, kept)
