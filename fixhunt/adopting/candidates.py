"""Choosing the rules to try, and the reasons to leave some of them out untried."""

from collections.abc import Callable, Collection, Sequence

from fixhunt.linters.adopt_spec import AdoptSpec
from fixhunt.linters.rules import ALL, Rule, choose_rules

TURNED_OFF = "the project has turned it off"


def wanted_rules(
    spec: AdoptSpec, catalog: Sequence[Rule], names: Sequence[str] | None, release: str
) -> list[Rule]:
    """The rules that were asked for, or else the spec's own choice."""
    stable = [rule for rule in catalog if rule.stable and not rule.alias]  # one with an alias is deprecated
    if not names:
        return [rule for rule in stable if rule.id in spec.rules]
    named = set(choose_rules(catalog, names, (), release=release).rules or ())
    if ALL in map(str.upper, names):
        named.update(stable)  # with those that have no fix
    return [rule for rule in catalog if rule in named and (not rule.alias or is_named(rule, names))]


def is_named(rule: Rule, names: Sequence[str] | None) -> bool:
    """Whether it was asked for by itself, and not as part of a group."""
    return any(name.casefold() in (rule.id.casefold(), rule.name.casefold()) for name in names or ())


def reasons_to_leave_out(
    spec: AdoptSpec,
    rules: Sequence[Rule],
    *,
    enabled: Collection[str],
    turned_off: Collection[str],
    uses_formatter: Callable[[str], bool],
) -> dict[str, str]:
    """By rule. `uses_formatter` takes a pattern for the formatter's command."""
    reasons = {rule.id: TURNED_OFF for rule in rules if rule.id in turned_off}
    for entry in spec.left_out:
        matching = [rule.id for rule in rules if entry.rules.search(rule.id)]
        if matching and (not entry.formatter or uses_formatter(entry.formatter.pattern)):
            reasons = dict.fromkeys(matching, entry.reason) | reasons
    for opposites in spec.opposites:
        remaining = {rule.id for rule in rules} - reasons.keys()
        rivals = [rule for rule in opposites if rule in remaining]
        on = [rule for rule in opposites if rule in enabled]
        for rule in rivals:
            if on:
                reasons[rule] = f"it contradicts {on[0]}, which is on"
            elif rule != rivals[0]:
                reasons[rule] = f"it contradicts {rivals[0]}"
    return reasons
