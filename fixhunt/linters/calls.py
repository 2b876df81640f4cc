"""The parts of a spec that say how to call the linter and read its answer."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fixhunt.linters.selectors import compile_selector
from fixhunt.linters.template import Argument, SpecPart, knowing

RELEASE_VARIABLES = ("program", "version", "helpers", "extras", "plugins")
VARIABLES = (*RELEASE_VARIABLES, "files", "rules", "preview", "isolated", "unsafe", "runtime", "quick")


def _compiled(pattern: object) -> object:
    try:
        return re.compile(pattern) if isinstance(pattern, str) else pattern
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error


def _with_groups(*names: str) -> AfterValidator:
    def check(pattern: re.Pattern[str]) -> re.Pattern[str]:
        for name in names:
            if name not in pattern.groupindex:
                raise ValueError(f"it needs a group (?P<{name}>...)")
        return pattern

    return AfterValidator(check)


Unit = Literal["bytes", "code-points", "utf-16"]
Selector = Annotated[str | list[str], AfterValidator(compile_selector)]
Regex = Annotated[re.Pattern[str], BeforeValidator(_compiled)]
FileRegex = Annotated[Regex, _with_groups("file")]


class LinterCall(SpecPart):
    command: Annotated[list[Argument], Field(min_length=1), knowing(*VARIABLES)] = Field(
        description="The program and its arguments."
    )
    ok: list[int] = Field([0], description="The exit statuses of a call that worked.")
    crash: Regex | None = Field(None, description="Marks an internal error in stderr.")


class Query(LinterCall):
    """A call whose output is read into records."""

    format: Literal["json", "yaml", "regex"] = Field(
        "json", description="yaml gives a list of documents, regex a list of each match's named groups."
    )
    pattern: Regex | None = Field(None, description="What the format regex looks for.")
    select: Selector | None = Field(None, description="A JMESPath expression, whole or as lines.")

    @model_validator(mode="after")
    def _pattern_fits_format(self) -> "Query":
        if (self.format == "regex") != (self.pattern is not None):
            raise ValueError("`pattern` goes with the format regex, which needs it")
        return self


class Catalog(Query):
    cache: bool = Field(False, description="The answer is slow, and depends on the release alone.")


class Enabled(Query):
    per_configuration: bool = Field(
        False, description="Ask once for each folder that has a file of `detect`, with one of its files."
    )


class LintCall(Query):
    unit: Unit = Field(description="What columns and offsets count.")
    note: Regex | None = Field(None, description="Finds sentences in stderr that the report shows.")
    unreadable: FileRegex | None = Field(
        None, description="Finds the groups `file` and `reason` in stderr, for a file that was skipped."
    )
    tally: Annotated[Regex, _with_groups("file", "rule", "fix")] | None = Field(
        None, description="Finds each fix in stdout, so that too many are refused before they are read."
    )
    compiles: bool = Field(False, description="Errors are a compiler's, and one file can cause another's.")


class RealFix(LinterCall):
    """The linter's own way to rewrite files."""

    undone: FileRegex | None = Field(None, description="In stderr: a fix broke `file`, and was taken back.")
    endless: FileRegex | None = Field(None, description="In stderr: it gave up on fixing `file`.")
    failed: FileRegex | None = Field(None, description="In stderr: it crashed on `file`, and went on.")
