"""Numbers and texts to try, and small changes to a literal that keep its type."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from random import Random
from typing import Any, Iterable

_INTEGERS = [1, 2, 0, -1, 3, -2, 5, 10, 7, 100, -10, 256]
_FLOATS = [1.5, 0.0, -1.5, 2.0, 0.5, 2.5, 1.0, -0.25, 0.1, 100.0, 1234.5678, 1e-07]
_TEXTS = ["a", "", "b", "ab", "a b", "A", " a ", "1", "aa", "a,b", "a\nb", "a.b.c", "Ab cD", " ", "ß", "a\n"]
_TEXTS += ["é", "0", "-1", "a  b\t", "a\r\nb", "abab", "%s", "{}", "'", '"', "\\", "_a", "a-b", "<a>"]
_TEXTS += ["a" * 40]
# Separated by spaces. The paths are those of the scratch folder.
_BY_TOPIC = {
    "path": "a.txt dir dir/ dir/b.txt link link/b.txt .hidden . .. ./a.txt dir/../a.txt link/.. dir//b.txt"
    " new.txt new/ new/c.tar.gz a. / /no/such ~ *.txt *",
    "json": '1 "a" [] {} null true [1,2] {"a":1} "" 0 1.5 [[]] {"a":[1]} [{"a":1}] false',
    "number": "1 0 -1 2 10 1.5 007 1e3 +3 1_0 0x1f 0b1 0.1",
}
_MOST_LITERALS = 24
# A reference, which is passed over, a text or a number.
_IN_SOURCE = re.compile(r"""\0[^\0]*\0|\bb'(?:\\.|[^'])*'|'(?:\\.|[^'])*'|(?<![\w.])-?\d+(?:\.\d+)?\b""")


def distinct(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def in_turn(*lists: list[Any]) -> list[Any]:
    """The first of each list, then the second of each, and so on."""
    longest = max(map(len, lists), default=0)
    return distinct(each[index] for index in range(longest) for each in lists if index < len(each))


class Literals:
    """`found` are the constants in and around the changed code, nearest first."""

    def __init__(self, found: list[Any], topics: list[str]) -> None:
        numbers = [each for each in found if type(each) in (int, float) and abs(each) < 1e10][:_MOST_LITERALS]
        self.words = [each for each in found if type(each) is str][:_MOST_LITERALS]
        near = [int(each) + step for each in numbers for step in (0, 1, -1)]
        self.integers = in_turn(_INTEGERS, near + [2 * int(each) for each in numbers])
        self.floats = in_turn(_FLOATS, [float(each + step) for each in numbers for step in (0, 0.5, -0.5)])
        lengths = ["a" * each for each in near if 2 < each < 300]
        topical = [_BY_TOPIC[topic].split() for topic in topics]
        self.texts = in_turn(_TEXTS, *topical, self.words + _around(self.words), lengths[:9])

    def varied(self, value: Any, random: Random) -> Any:
        kind = type(value)
        if kind is bool:
            return not value
        if kind is int:
            return random.choice([value + 1, value - 1, -value, random.choice(self.integers)])
        if kind is float:
            return random.choice([value + 1, value / 2, -value, random.choice(self.floats)])
        if kind is str:
            return self._varied_text(value, random)
        if kind is bytes:
            return self._varied_text(value.decode("latin-1"), random).encode("latin-1", "replace")
        if kind is dict and value:
            return self._varied_dict(dict(value), random)
        if kind in (list, set) and value:
            return kind(self._varied_list(sorted(value, key=repr) if kind is set else list(value), random))
        if kind is tuple and value:  # its length may be part of its type
            index = random.randrange(len(value))
            return (*value[:index], self.varied(value[index], random), *value[index + 1 :])
        return value

    def varied_source(self, source: str, random: Random) -> str:
        """A literal with a small change, or other source, such as a constructor's call, with one in it."""
        with suppress(ValueError, SyntaxError, TypeError):
            return repr(self.varied(ast.literal_eval(source), random))
        found = [each for each in _IN_SOURCE.finditer(source) if each[0][0] != "\0"]
        if not found:
            return source
        chosen = random.choice(found)
        with suppress(ValueError, SyntaxError):
            changed = self.varied(ast.literal_eval(chosen[0]), random)
            return source[: chosen.start()] + repr(changed) + source[chosen.end() :]
        return source

    def _varied_text(self, text: str, random: Random) -> str:
        nearest = self.words[: random.choice([1, 3, _MOST_LITERALS])] or self.texts
        known = sorted((word for word in self.words if word and word in text), key=len)
        if known and random.random() < 0.3:
            return text.replace(random.choice([known[-1], random.choice(known)]), random.choice(nearest), 1)
        parts = re.findall(r"[^\W\d]+|\d+|.", text, re.DOTALL) or [""]
        index = random.randrange(len(parts))
        part, other = parts[index], random.choice(random.choice([nearest, self.texts]))
        if part.isascii() and part.isdigit() and random.random() < 0.7:
            parts[index] = str(abs(self.varied(int(part[:9]), random)))
            return "".join(parts)
        parts[index] = random.choice([other, part + other, other + part, "", part * 2, part.swapcase()])
        changed = "".join(parts)
        cuts = ["".join(parts[:index]), "".join(parts[index:])]
        return random.choice([changed, changed, changed, changed, text + other, other + text, *cuts])

    def _varied_list(self, items: list[Any], random: Random) -> list[Any]:
        index = random.randrange(len(items))
        before, item, after = items[:index], items[index], items[index + 1 :]
        other = self.varied(item, random)
        changed = [[*before, other, *after], [*before, item, other, *after], [*items, item], [other, *items]]
        return random.choice([*changed, before + after, items[::-1], [item]])

    def _varied_dict(self, items: dict[Any, Any], random: Random) -> dict[Any, Any]:
        key = random.choice(list(items))
        choice = random.random()
        if choice < 0.2:
            del items[key]
        elif choice < 0.4:
            # A value of another key's type would be no value that the project gives evidence for.
            if len({type(each) for each in items.values()}) == 1:
                items.setdefault(self.varied(key, random), items[key])
        else:
            items[key] = self.varied(items[key], random)
        return items


def _around(words: list[str]) -> list[str]:
    """Each word as a prefix, a suffix and a separator, and nearly itself."""
    forms = ("a{0}b", "{0}a", "a{0}", "a{0} b{0}c", "{0}{0}", "{0}a{0}", "1{0}2", "a{0}{0}b", " {0}")
    return in_turn(*([form.format(word) for form in forms] + [word.swapcase(), word[:-1]] for word in words))
