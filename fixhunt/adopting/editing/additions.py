"""What an editor is asked to add, and how it declines."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fixhunt.linters.adopt_spec import Setting
from fixhunt.linters.template import fill

Tree = dict[str, Any]  # tables within tables, with text at the ends

WIDTH = 88  # of a line that is made longer, beyond which it is broken


class UneditableError(Exception):
    """The file can't be edited safely. The message is a clause that says why."""


@dataclass(frozen=True, slots=True)
class ListItems:
    paths: list[list[str]]  # the first that exists gets them, or else the first
    items: Mapping[str, str]  # each with a comment, which may be empty


@dataclass(slots=True)
class Additions:
    values: Tree = field(default_factory=dict)  # a key that the file has already keeps its value
    lists: list[ListItems] = field(default_factory=list)

    def add(self, setting: Setting, under: list[str], rules: Mapping[str, str]) -> None:
        """Name these rules, each given with a comment, in the settings that lie under these keys."""
        if setting.value is None:
            if rules:
                self.lists.append(ListItems([[*under, *path] for path in setting.keys], rules))
            return
        for rule in rules:
            group, _, name = rule.rpartition("/")
            words = {"rule": rule, "group": group, "name": name}
            *tables, key = [*under, *(fill(each, words) for each in setting.keys[0])]
            tree = self.values
            for each in tables:
                tree = tree.setdefault(each, {})
            tree[key] = setting.value
