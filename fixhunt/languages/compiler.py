"""Translating programs that a language's runtime can't run, such as TypeScript."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from fixhunt.domain.finding import Companion
from fixhunt.languages.dialect import ProgramFolder
from fixhunt.sandbox.command import Completed


class Compiler(Protocol):
    """`files` are a program's texts by their paths. `installed` is the folder that holds `packages`."""

    name: str  # with its version
    extensions: tuple[str, ...]  # a program is compiled if any of its files has one of these
    packages: tuple[str, ...]  # from npm: the compiler, and the libraries that programs may use
    command: tuple[str, ...]  # how a person compiles a program, in its folder

    def configurations(self, files: Mapping[str, str]) -> Iterator[Companion]:
        """The configuration files to try, strictest first. Linters read them too."""

    def libraries(self, files: Mapping[str, str]) -> list[str]:
        """Those of `packages` that a person has to install for these files."""

    def compile(self, folder: ProgramFolder, installed: Path, *, checked: bool) -> Completed:
        """Without `checked`, only wrong syntax fails."""

    def output(self, file: str) -> str:
        """The path of what a file is compiled to."""

    def variables(self, installed: Path) -> dict[str, str]:
        """The environment in which a compiled program finds the libraries."""
