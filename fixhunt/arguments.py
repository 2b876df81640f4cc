"""Checks what a user asks for, whether by flags or through the Python API.

Each check returns the value as the engine takes it, or raises a ValueError that says what is wrong with it.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

MAX_TIMEOUT = 7 * 24 * 3600
MAX_PROGRAMS = 100  # that a model writes in a round
MAX_ROUNDS = 100

AnyPath = str | os.PathLike[str]
Names = str | Iterable[str]


def text(value: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"it is a {type(value).__name__}, not a string.")
    if "\0" in value:
        raise ValueError("it has a NUL character.")
    return value


def filled(value: str) -> str:
    if not text(value).strip():
        raise ValueError("it is empty.")
    return value


def word(value: str) -> str:
    return filled(value).strip()


def words(given: Names) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(word, [given] if isinstance(given, str) else given)))


def names(lists: Names) -> tuple[str, ...]:
    """From "A,B", "A B" or any number of those."""
    joined = ",".join(map(text, [lists] if isinstance(lists, str) else lists))
    return tuple(dict.fromkeys(re.findall(r"[^,\s]+", joined)))


def some_rules(lists: Names) -> tuple[str, ...]:
    rules = names(lists)
    if not rules:
        raise ValueError("it names no rule.")
    return rules


def variables(given: Names) -> tuple[str, ...]:
    # The value is never quoted back, since it may be a secret.
    listed = tuple(dict.fromkeys([given] if isinstance(given, str) else given))
    if isinstance(given, Mapping) or not all(re.fullmatch(r"[A-Za-z_]\w*", text(name)) for name in listed):
        raise ValueError("give only the name, as in `NAME=value fixhunt scan --env NAME`.")
    return listed


def seconds(value: float) -> float:
    if not isinstance(value, int | float) or not 0 < value <= MAX_TIMEOUT:
        raise ValueError(f"it is not a number of seconds above 0 and up to {MAX_TIMEOUT:,}.")
    return value


def count(value: int, least: int = 1, most: int | None = None) -> int:
    if not isinstance(value, int) or value < least or (most is not None and value > most):
        bounds = f"from {least} " + ("up" if most is None else f"to {most}")
        raise ValueError(f"it is not a whole number {bounds}.")
    return value


def folder(path: AnyPath) -> Path:
    if not os.path.isdir(os.fspath(path)):
        raise ValueError(f"{os.fspath(path)!r} is not a folder.")
    return Path(path).resolve()


def folders(paths: AnyPath | Iterable[AnyPath]) -> tuple[Path, ...]:
    return tuple(map(folder, [paths] if isinstance(paths, str | os.PathLike) else paths))


def file(path: AnyPath) -> Path:
    if not os.path.isfile(os.fspath(path)):
        raise ValueError(f"{os.fspath(path)!r} is not a file.")
    return Path(path).absolute()
