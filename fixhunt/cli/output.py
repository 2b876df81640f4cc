"""The two streams: results go to stdout, everything else to stderr."""

import io
import json
import os
import sys
from collections.abc import Mapping
from typing import TextIO

from rich.console import Console

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.report.document import SCHEMA, problem_keys
from fixhunt.report.text import plain, problem_block

PIPED_WIDTH = 120


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1, which means "a finding".
        _discard(self.file.fileno())


def _discard(descriptor: int) -> None:
    """The reader has gone. What is still buffered must go somewhere, or Python fails as it exits."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


def _console(stream: TextIO) -> Console:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    width = None if stream.isatty() or "COLUMNS" in os.environ else PIPED_WIDTH
    return _Console(
        file=stream,
        width=width,
        color_system=None if os.environ.get("NO_COLOR") else "auto",  # rich would keep bold and dim
        # A line that is redrawn would garble the screen of a pager that reads stdout.
        force_interactive=None if sys.stdout.isatty() else False,
        markup=False,
        emoji=False,
        highlight=False,
    )


def stdout() -> Console:
    return _console(sys.stdout)


def stderr() -> Console:
    return _console(sys.stderr)


def print_json(document: Mapping[str, object]) -> None:
    try:
        print(json.dumps({"schema": SCHEMA, **document}, indent=2), flush=True)
    except BrokenPipeError:
        _discard(sys.stdout.fileno())


def print_patch(patch: str) -> None:
    """Write a patch to stdout byte for byte, whatever the locale, for `git apply`."""
    try:
        sys.stdout.buffer.write(patch.encode(errors="surrogateescape"))
        sys.stdout.flush()
    except BrokenPipeError:
        _discard(sys.stdout.fileno())


def warn(message: str) -> None:
    stderr().print(plain("Warning: ", "yellow") + plain(message), soft_wrap=True)


def print_failure(error: FixhuntError, *, as_json: bool) -> None:
    problem = Problem.of(error)
    stderr().print(problem_block(problem), soft_wrap=True)
    if as_json:
        print_json(problem_keys(problem))
