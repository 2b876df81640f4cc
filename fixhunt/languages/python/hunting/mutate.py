"""Drawing mutants. No hazard knows of any rule."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.python.hunting import scope_hazards, syntax_hazards, value_hazards
from fixhunt.languages.python.hunting.fix_site import PythonFixSite
from fixhunt.languages.python.hunting.nonsense import nonsense_in
from fixhunt.languages.python.hunting.source import PythonProgram

# Each with the root cause that it exposes, and how often it is drawn.
HAZARDS: list[tuple[Callable[[PythonFixSite], str], str, int]] = [
    (value_hazards.another_type, "another type", 10),
    (value_hazards.edge_value, "edge value", 10),
    (value_hazards.string_content, "string content", 10),
    (value_hazards.string_form, "string form", 5),
    (value_hazards.side_effects, "side effects", 4),
    (value_hazards.overridden_method, "overridden method", 1),
    (value_hazards.aliasing, "aliasing", 4),
    (value_hazards.operator, "operator", 3),
    (value_hazards.arguments, "arguments", 8),
    (syntax_hazards.loose_operand, "precedence", 10),
    (syntax_hazards.tight_context, "precedence", 7),
    (syntax_hazards.parentheses, "parentheses and comments", 8),
    (syntax_hazards.glued_tokens, "glued tokens", 6),
    (syntax_hazards.layout, "statement layout", 6),
    (syntax_hazards.odd_name, "unusual name", 1),
    (scope_hazards.scope, "scope", 5),
    (scope_hazards.read_elsewhere, "name read elsewhere", 3),
    (scope_hazards.name_clash, "name clash", 3),
    (scope_hazards.extra_statement, "extra statement", 6),
    (scope_hazards.signature, "signature", 2),
]
_DRAWS_PER_MUTANT = 3


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    source = PythonProgram.of(program)
    if not source:
        return []
    fix_site, found = PythonFixSite(source, fixed, rng), {program: ""}
    for bend, hazard, _ in rng.choices(
        HAZARDS, [weight for *_, weight in HAZARDS], k=_DRAWS_PER_MUTANT * count
    ):
        with suppress(IndexError):  # the program has nothing of the kind that this hazard bends
            found.setdefault(bend(fix_site), hazard)
        if len(found) > count:
            break
    tolerated = nonsense_in(program)
    return [
        Mutant(text, hazard) for text, hazard in found.items() if hazard and nonsense_in(text) <= tolerated
    ]
