"""Values to put into programs, as source text."""

import re
import sys
from functools import cache

PLAIN = [
    "[3, 1, 2]",
    "2",
    '"ab cd"',
    '{"a": 1, "b": 2}',
    "{1, 2}",
    "(1, 2)",
    '["b", "a"]',
    "[(1, 2), (3, 4)]",
]
PLAIN += [
    "True",
    "1.5",
    'b"ab"',
    "None",
    "[[1], [2]]",
    'pathlib.Path("file.txt")',
    "datetime.datetime(2020, 1, 2)",
]

NUMBERS = [
    "0",
    "1",
    "-1",
    "-3",
    "7",
    "0.0",
    "-0.0",
    "1.0",
    "2.5",
    "1e999",
    "1j",
    "True",
    "False",
    "0x10",
    "1_0",
    "10**20",
]
NUMBERS += ['float("nan")', "1e-7", "255", "00", "1."]
TEXTS = [
    '""',
    '" "',
    '"a"',
    '"aa"',
    '"ß"',
    '"ﬁ"',
    '"class"',
    '"__x"',
    '"a b"',
    '"1"',
    '"-1"',
    '" 1_0 "',
    '"a\\nb"',
    '"."',
    '"a.b.c"',
]
TEXTS += ['"inf"', '"-nan"', '"0x1"', '"a,b"', '"A"', '"None"', '"__debug__"', '"a-b"', '"/"', '"x/"']
COLLECTIONS = [
    "[]",
    "()",
    "{}",
    "set()",
    "[1]",
    "(1,)",
    "[1, 1]",
    "[1, 1.0, True]",
    "[0]",
    "[[1], [1]]",
    "[(1,), (2,)]",
]
COLLECTIONS += [
    "{1: 2}",
    "{(1, 2): 3}",
    "{1: 2, 1.0: 3}",
    "[None]",
    "((1, 2),)",
    '["a", ""]',
    "[*()]",
    "(*[1, 2],)",
]
OTHER_TYPES = [
    *PLAIN,
    "range(3)",
    "iter([2, 1])",
    "(n for n in (1, 2))",
    'bytearray(b"ab")',
    "frozenset({1})",
    "...",
]
OTHER_TYPES += [
    "collections.deque([2, 1])",
    "collections.defaultdict(int)",
    'collections.Counter("aab")',
    "int",
    "len",
]
OTHER_TYPES += [
    'decimal.Decimal("1.50")',
    "fractions.Fraction(1, 2)",
    "{1: 2}.keys()",
    "http.HTTPStatus.OK",
    "0",
    '""',
]
OTHER_TYPES += [
    'enum.Enum("Color", {"RED": "r"}, type=str).RED',
    'collections.namedtuple("Pair", "a b")(1, 2)',
]

# Put inside a string literal.
FRAGMENTS = [
    "{",
    "}",
    "{{",
    "}}",
    "{}",
    "{0}",
    "{x}",
    "%",
    "%%",
    "%s",
    "%d",
    "%r",
    "%5s",
    "%.2f",
    "%c",
    "\\\\",
    "\\n",
    "\\r",
]
FRAGMENTS += [
    "\\'",
    '\\"',
    "'",
    '"',
    '""',
    "\\x00",
    "\\0",
    "\\1",
    "\\d",
    "\\N{BULLET}",
    "\\u00e9",
    "\\x7b",
    "é",
    "😀",
    "#",
]
FRAGMENTS += [
    " ",
    "\\\n",
    "\t",
    "\x0c",
    "\x1b",
    "\u200b",
    "\b",
    "{!r}",
    "{:>4}",
    "{0[a]}",
    "{0.real}",
    ".",
    "$",
    "*",
    ",",
    "1",
]

KEYWORDS = [
    "key=abs",
    "key=None",
    "reverse=True",
    "default=0",
    "start=1",
    'sep="-"',
    'end=""',
    "strict=True",
    "base=10",
]
KEYWORDS += [
    'encoding="utf-16"',
    'errors="replace"',
    "maxsplit=1",
    "flags=2",
    "count=1",
    'newline=""',
    "x=1",
    "file=None",
]

_MODULES = sys.stdlib_module_names - {"this", "antigravity", "turtle", "tkinter", "idlelib", "turtledemo"}


def is_module(name: str) -> bool:
    return name in _MODULES


def imports_for(code: str, program: str) -> str:
    """The imports that the code needs, and that the program lacks."""
    modules = {name for name in re.findall(r"(?<![\w.\"'])([a-z]+)\.[A-Za-z]", code) if is_module(name)}
    return "\n".join(f"import {name}" for name in sorted(modules) if f"import {name}\n" not in program)


@cache
def attributes(value: str) -> frozenset[str]:
    """Of one of this module's own values."""
    modules = {name: __import__(name) for name in re.findall(r"([a-z]+)\.[A-Za-z]", value) if is_module(name)}
    return frozenset(dir(eval(value, modules)))


def alike(value: object) -> list[str]:
    """Edge values of the same kind."""
    return (
        TEXTS
        if isinstance(value, str)
        else NUMBERS
        if isinstance(value, int | float | complex)
        else COLLECTIONS
    )
