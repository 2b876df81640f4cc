"""What the guards of a repair need of a language: a file's outline, in terms that all share, and `Guards`."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from tree_sitter import Node

from fixhunt.languages.nodes import walk

LOGGING = re.compile(
    r"(?i)(^|[.@$_:])(log|logger|logging|console|warnings|traceback|stderr|stdout|sentry\w*)(\.|\(|$)"
    r"|^(print|puts|pp?|warn|debug)$"
)
# Functions and methods that change what they are given, or mock it.
ALTERING = re.compile(
    r"(pop|clear|shift|unshift|push|append|extend|insert|remove|delete|discard|splice|update|reset)\w*"
    r"|add|set|sort|reverse|concat|store|assign|defineProperty|next|(set|del)(attr|item|env)|\w+!"
    r"|patch|object|stubs?|stub_const|expects|receive\w*|spyOn|useFakeTimers|define_\w*method"
)


class Effect(Enum):
    """What a statement comes to."""

    LOGS = auto()
    NOTHING = auto()  # passes, moves on, or gives a bare default such as None, 0 or []
    RESETS = auto()  # assigns a bare default
    CONSTANT = auto()  # gives some other literal
    RAISES = auto()
    WORKS = auto()


@dataclass(frozen=True, slots=True)
class Handler:
    caught: tuple[str, ...]  # classes, without their modules; empty for everything
    effects: tuple[Effect, ...]  # of all its branches
    guarded: str  # the source that it protects
    can_be_narrow: bool = True  # JavaScript's catch names no class


@dataclass(frozen=True, slots=True)
class FunctionOutline:
    name: str
    owner: str  # the class around it, if any
    lines: range
    effects: tuple[Effect, ...]  # up to its first unconditional return


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """What one statement of a test does to the statements around it."""

    code: str
    reads: frozenset[str]
    binds: frozenset[str]  # the names that it may assign
    replaces: frozenset[str]  # those that it surely assigns
    captures: frozenset[str]  # the names that a function which it makes may read later
    runs_later: bool = False  # a part of it may run after the test's last statement
    asserts: bool
    alters: bool  # it changes or mocks an object
    leaves: bool  # it may end the test, or keep a failure from counting


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of a test file. It may gain children, as a group gains tests, but its head must stay."""

    head: str
    children: tuple["Block", ...] = ()
    name: str = ""  # a later block of the same name replaces it
    is_hook: bool = False  # it runs around its neighbours
    # Set for a statement of a test, where order matters. Only a test that changes is read so closely.
    step: Callable[[], Step] | None = field(default=None, compare=False)


@dataclass(slots=True)
class Outline:
    """What a source file uses, raises, catches and defines."""

    # Dotted names. Python's are resolved through imports; a module that is loaded reads "require:name".
    uses: list[str] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    raised: list[str] = field(default_factory=list)  # the class of each raise; "" if it is not written out
    patches: list[str] = field(default_factory=list)  # the source of each mock and monkeypatch
    conditions: list[str] = field(default_factory=list)
    work: list[str] = field(default_factory=list)  # each simple statement that works
    handlers: list[Handler] = field(default_factory=list)
    functions: list[FunctionOutline] = field(default_factory=list)
    blocks: tuple[Block, ...] = ()


class Power(Enum):
    """What code can do that a bug fix rarely begins to."""

    NETWORK = "use the network"
    PROGRAMS = "start programs"
    EVAL = "run text as code"
    ENVIRONMENT = "read the environment or credentials"


@dataclass(frozen=True, slots=True, kw_only=True)
class Guards:
    """What one language tells the guards. A field without a comment of its own is a regular expression."""

    title: str  # the language's name in a sentence
    suffixes: tuple[str, ...]  # of its files
    interpreter: bytes  # as the first line of a script without a suffix names it
    outline: Callable[[str, bytes], Outline | None]  # of a path and its content; None if that doesn't parse
    prints: Mapping[str, str]  # by a test file's suffix, a statement that prints %s
    root_exceptions: frozenset[str] = frozenset()  # a handler for one of these catches everything
    ancestors: Callable[[str], set[str]] = lambda name: set()  # a built-in class and those above it

    # Of a name in `Outline.uses`.
    powers: Mapping[Power, str]  # each is matched at the name's start, and what it matches is the power
    exits: str
    skips_tests: str
    detects_tests: str  # also of a string
    reads_file: str
    finds_source_file: str = "(?!)"
    reads_source: str  # of a function, with no file

    # Of a statement in `Outline.work`, whose strings are emptied.
    compares_exactly: str  # an assertion that something equals a given value

    # Of a path's end, in lower case. White space in these is ignored.
    dependency_files: str
    build_files: str = "(?!)"
    runner_files: str


def outline_of_tree(
    root: Node,
    blocks: tuple[Block, ...],
    note: Callable[[Node, Outline], None],
    handlers: Callable[[Node], Iterable[Handler]],
) -> Outline:
    """The outline of a tree-sitter tree, from what a language makes of each named node."""
    found = Outline(blocks=blocks)
    for node in walk(root):
        if node.is_named:
            note(node, found)
            found.handlers += handlers(node)
    return found


def assigning(value: Effect) -> Effect:
    return Effect.RESETS if value is Effect.NOTHING else value


def last_name(dotted: str) -> str:
    return re.split(r"[.:#]", dotted)[-1]


def class_in(dotted: str) -> str:
    """The class that `raise` is given, or "" for a variable or a function's result."""
    name = last_name(dotted.removesuffix(".new"))
    return name if name[:1].isupper() else ""
