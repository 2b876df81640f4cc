"""A hunt's program as files. It is one text, which a comment such as `# === helper.py` divides.

The linter fixes only the first file, which is `program` with the dialect's extension unless such a line
names it. The others are its companions. One named `main` is run, and otherwise the first file is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from fixhunt.domain.finding import Companion

_HEADING = re.compile(r"(?m)^(?:#|//) === ((?:\w+/)*\w[\w-]*(?:\.\w+)+)\n")


@dataclass(frozen=True, slots=True)
class ProgramFiles:
    file: str
    source: str
    companions: tuple[Companion, ...] = ()
    is_named: bool = False  # the text names its first file

    @classmethod
    def of(cls, program: str, extension: str) -> "ProgramFiles":
        first, *rest = _HEADING.split(program)
        named = [Companion(file, text) for file, text in zip(rest[::2], rest[1::2], strict=True)]
        if first or not named:
            return cls(f"program{extension}", first, tuple(named))
        return cls(named[0].file, named[0].text, tuple(named[1:]), is_named=True)

    def text(self, source: str | None = None) -> str:
        """The program as one text again, perhaps with another source in its first file."""
        source = self.source if source is None else source
        comment = "#" if self.file.endswith((".py", ".pyi", ".rb")) else "//"
        text = f"{comment} === {self.file}\n{source}" if self.is_named else source
        for companion in self.companions:
            text = text.removesuffix("\n") + f"\n{comment} === {companion.file}\n{companion.text}"
        return text

    def adding(self, file: str, text: str) -> "ProgramFiles":
        return replace(self, companions=with_companion(self.companions, Companion(file, text)))

    def without(self, *files: str) -> "ProgramFiles":
        return replace(self, companions=tuple(each for each in self.companions if each.file not in files))

    def named(self, file: str) -> "ProgramFiles":
        """With another name for its first file."""
        return replace(self, file=file, is_named=True)

    @property
    def entry(self) -> str:
        return entry_of(self.file, self.companions)

    @property
    def contents(self) -> dict[str, str]:
        return {each.file: each.text for each in self.companions} | {self.file: self.source}


def with_companion(companions: Sequence[Companion], new: Companion) -> tuple[Companion, ...]:
    """One of the same name is replaced where it stands."""
    return tuple(({each.file: each for each in companions} | {new.file: new}).values())


def entry_of(file: str, companions: Sequence[Companion]) -> str:
    """The file that is run."""
    mains = (each.file for each in companions if str(PurePosixPath(each.file).with_suffix("")) == "main")
    return next(mains, file)


def side_by_side(programs: Sequence[str], extension: str) -> tuple[dict[str, bytes], list[str]]:
    """The files of many programs for one call of a linter, and the path of each one's first file."""
    files: dict[str, str] = {}
    firsts = []
    for number, program in enumerate(programs):
        parts = ProgramFiles.of(program, extension)
        if parts.is_named or parts.companions:
            files |= {f"p{number}/{file}": text for file, text in parts.contents.items()}
            firsts.append(f"p{number}/{parts.file}")
        else:
            firsts.append(f"p{number}{extension}")
            files[firsts[-1]] = program
    return {file: text.encode(errors="replace") for file, text in files.items()}, firsts
