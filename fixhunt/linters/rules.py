"""A release's rules, and which of them a scan asks for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, TypeVar

from fixhunt.errors import FixhuntError
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.template import variables_in

ALL = "ALL"


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    fix: Literal["safe", "unsafe", "sometimes", "none"]
    name: str = ""
    stable: bool = True
    groups: tuple[str, ...] = ()  # other names that select it, along with its neighbours
    alias: str | None = None  # asked for among other rules, where the linter may refuse its id


@dataclass(frozen=True, slots=True)
class RuleDocs:
    id: str
    text: str = ""
    url: str | None = None


@dataclass(frozen=True)
class Selection:
    rules: tuple[Rule, ...] | None = None  # None: those that the repository enables
    excluded: frozenset[str] = frozenset()
    everything: bool = False  # `rules` is ALL, and maybe more
    isolated: bool = False
    unsafe: bool = False
    kept: frozenset[str] | None = None  # narrows the answer, and leaves what the linter is asked as it is
    runtime: str | None = None  # such as "3.11": what to target, whatever the project configures

    @cached_property
    def _named(self) -> frozenset[str] | None:
        return None if self.rules is None else frozenset(rule.id for rule in self.rules)

    def in_preview(self) -> "Selection":
        return replace(self, rules=tuple(replace(rule, stable=False) for rule in self.rules or ()))

    def includes(self, rule: str) -> bool:
        return rule not in self.excluded and all(
            ids is None or rule in ids for ids in (self._named, self.kept)
        )


def choose_rules(
    catalog: Sequence[Rule],
    names: Sequence[str] | None,
    exclude: Sequence[str],
    *,
    release: str,
    isolated: bool = False,
    unsafe: bool = False,
) -> Selection:
    excluded = frozenset(rule.id for name in exclude for rule in rules_named(catalog, name, release))
    if not names:
        return Selection(None, excluded, isolated=isolated, unsafe=unsafe)
    chosen: dict[Rule, None] = {}
    for name in names:
        matching = rules_named(catalog, name, release)
        # Like the linters, a group stands for its stable rules; only a rule's own name turns on a preview.
        chosen |= dict.fromkeys(r for r in matching if r.stable or name.casefold() in _own_names(r))
    everything = ALL in map(str.upper, names)
    return Selection(tuple(chosen), excluded, everything, isolated=isolated, unsafe=unsafe)


def one_rule(catalog: Sequence[Rule], name: str, release: str) -> Rule:
    first, *others = rules_named(catalog, name, release)
    if others:
        listed = ", ".join(rule.id for rule in [first, *others[:4]])
        raise FixhuntError(
            f"{name} stands for {len(others) + 1} rules of {release}.", f"Name one, as in {listed}."
        )
    return first


def rules_named(catalog: Sequence[Rule], name: str, release: str) -> list[Rule]:
    wanted = name.casefold()
    if name.upper() == ALL:
        return [rule for rule in catalog if rule.fix != "none"]
    exact = [rule for rule in catalog if rule.id == name]
    found = exact or [rule for rule in catalog if wanted in _own_names(rule)]
    found = found or [rule for rule in catalog if _in_group(rule, wanted)]
    if not found:
        nearest = ", ".join(_nearest(catalog, wanted))
        raise FixhuntError(
            f"{release} has no rule {name}." + (f" The nearest are {nearest}." if nearest else ""),
            "`fixhunt catalog` lists its rules.",
        )
    return found


def _own_names(rule: Rule) -> tuple[str, str]:
    return rule.id.casefold(), rule.name.casefold()


def _in_group(rule: Rule, wanted: str) -> bool:
    groups = [group.casefold() for group in rule.groups if group]
    numbered = rule.id.casefold().startswith(wanted) and wanted.rstrip("0123456789") in groups
    return numbered or wanted in groups


def _nearest(catalog: Iterable[Rule], wanted: str) -> list[str]:
    ids = {name: rule.id for rule in catalog for name in _own_names(rule) if name}
    return list(dict.fromkeys(ids[name] for name in get_close_matches(wanted, ids, n=5, cutoff=0.5)))


_T = TypeVar("_T")


def in_preview_if_needed(
    spec: ToolSpec, selection: Selection, attempt: Callable[[Selection], _T], lacks_fix: Callable[[_T], bool]
) -> _T:
    """The result of `attempt`, or that of a second one in preview mode if only that has a fix."""
    first = attempt(selection)
    if not (lacks_fix(first) and _preview_differs(spec, selection)):
        return first
    second = attempt(selection.in_preview())
    return first if lacks_fix(second) else second


def _preview_differs(spec: ToolSpec, selection: Selection) -> bool:
    named = () if selection.everything else selection.rules or ()
    return bool(named) and all(rule.stable for rule in named) and "preview" in variables_in(spec.lint.command)
