"""Drawing mutants. No hazard knows of any rule."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.ruby.hunting.fix_site import RubyFixSite
from fixhunt.languages.ruby.hunting.hazards import files, scopes, strings, syntax, values
from fixhunt.languages.ruby.hunting.tree import parse
from fixhunt.languages.ruby.syntax import GRAMMAR

# Each with the root cause that it exposes, and how often it is drawn.
HAZARDS: list[tuple[Callable[[RubyFixSite], str], str, int]] = [
    (values.another_type, "another type", 7),
    (values.edge_value, "edge value", 7),
    (values.frozen, "frozen value", 1),
    (values.side_effects, "side effects", 3),
    (values.overridden_method, "overridden method", 1),
    (values.same_operand, "aliasing", 2),
    (values.operator, "operator", 5),
    (values.arguments, "arguments", 6),
    (values.call_form, "arguments", 5),
    (values.keyword_argument, "arguments", 3),
    (strings.string_content, "string content", 10),
    (strings.string_form, "string form", 4),
    (strings.multiline_string, "string of several lines", 2),
    (strings.heredoc, "heredoc", 6),
    (syntax.loose_operand, "precedence", 12),
    (syntax.tight_context, "precedence", 6),
    (syntax.value_used, "value of a statement", 5),
    (syntax.block_form, "block form", 4),
    (syntax.parentheses, "parentheses and comments", 2),
    (syntax.comment, "parentheses and comments", 4),
    (syntax.line_break, "line break", 5),
    (syntax.glued_tokens, "glued tokens", 4),
    (syntax.layout, "statement layout", 4),
    (syntax.statement_form, "statement layout", 2),
    (syntax.extra_statement, "extra statement", 4),
    (syntax.extra_clause, "extra statement", 3),
    (scopes.scope, "scope", 2),
    (scopes.assigned_within, "scope", 3),
    (scopes.read_elsewhere, "name read elsewhere", 2),
    (scopes.name_clash, "name clash", 2),
    (scopes.method_for_variable, "name clash", 1),
    (scopes.odd_name, "unusual name", 1),
    (scopes.signature, "signature", 4),
]
_DRAWS_PER_MUTANT = 4


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    tree = parse(program)
    if not tree:
        return []
    site, seen = RubyFixSite(tree, fixed, rng), {program}
    found: list[Mutant] = []
    for bend, hazard, _ in rng.choices(HAZARDS, [each[2] for each in HAZARDS], k=_DRAWS_PER_MUTANT * count):
        with suppress(IndexError):  # the program has nothing of the kind that this hazard bends
            text = bend(site)
            # Parsing here costs far less than having the linter refuse it.
            if text not in seen and GRAMMAR.parse(text.encode(errors="replace")):
                found.append(Mutant(text, hazard))
            seen.add(text)
        if len(found) == count:
            break
    return found


def whole_mutants(program: ProgramFiles, fixed: str, rng: Random, count: int) -> list[Mutant]:
    tree = parse(program.source)
    if not tree or program.companions:
        return []
    site, found = RubyFixSite(tree, fixed, rng), []
    for bend in (files.required_for_its_effect, files.read_by_another_file):
        with suppress(IndexError):
            found.append(Mutant(bend(site, program), "another file"))
    return found[:count]
