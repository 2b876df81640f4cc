"""Puts a witness and the statements of a project that it needs into one program."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_WORD = re.compile(r"[\w$]+")


class Statement(NamedTuple):
    """One at the top level of a module."""

    text: str
    binds: frozenset[str] = frozenset()


def heredoc_lines(command: str) -> list[str]:
    """The program that a witness feeds to its interpreter."""
    return command.splitlines()[1:-1]


def one_file(statements: Sequence[Statement], driver: str) -> str:
    """The driver, after the statements that it needs, in their order.

    One that binds no name is kept if it mentions a name that is, since it may fill a table or a prototype.
    """
    words = [set(_WORD.findall(each.text)) for each in statements]
    wanted, bound = set(_WORD.findall(driver)), set[str]()
    kept: set[int] = set()
    while fresh := {
        index
        for index, each in enumerate(statements)
        if index not in kept and (each.binds & wanted if each.binds else words[index] & bound)
    }:
        kept |= fresh
        wanted.update(*(words[index] for index in fresh))
        bound.update(*(statements[index].binds for index in fresh))
    texts = dict.fromkeys(statements[index].text for index in sorted(kept))
    return "\n".join([*texts, driver]) + "\n"


def without_owners(text: str, owners: Sequence[str]) -> str:
    """`tools.trim` becomes `trim`, once the module `tools` is part of the same file."""
    for owner in sorted(owners, key=len, reverse=True):
        text = re.sub(rf"(?<![\w$.]){re.escape(owner)}\.(?=[\w$])", "", text)
    return text
