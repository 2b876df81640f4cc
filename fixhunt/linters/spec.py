"""The format of a tool spec: all that differs between linters."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fixhunt.linters.selectors import compile_selector

Registry = Literal["pypi", "npm"]
Unit = Literal["bytes", "code-points", "utf-16"]
Selector = Annotated[str | list[str], AfterValidator(compile_selector)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Arguments(Part):
    """Arguments that are given only if a variable is set, or once for each item of a list."""

    if_: str | None = Field(None, alias="if", description="A variable, or ! and a variable.")
    each: str | None = Field(None, description="A list variable, whose items become {item}.")
    then: list["str | Arguments"]


class Call(Part):
    command: list[str | Arguments] = Field(min_length=1)
    ok: list[int] = Field([0], description="The exit statuses of a call that worked.")
    crash: re.Pattern[str] | None = Field(None, description="Marks an internal error in the output.")


class Query(Call):
    """A call whose output is read into records."""

    select: Selector = Field(description="A JMESPath expression, whole or as lines.")


class Lint(Query):
    unit: Unit = Field(description="What columns and offsets count.")
    unreadable: re.Pattern[str] | None = Field(
        None, description="Finds the groups `file` and `reason` in stderr, for a file that was skipped."
    )


class ReleaseSpec(Part):
    registry: Registry
    package: str = Field(pattern=r"^[\w@][\w@/.-]*$")
    program: str
    default: str = Field(description="The release to install when the project names none.")
    version_pattern: re.Pattern[str] = Field(description="Finds the version in `PROGRAM --version`.")
    pre_commit: str | None = Field(None, description="The name of its pre-commit hook repository.")
    pins: dict[str, re.Pattern[str]] = Field({}, description="Further files that pin a release.")


class ToolSpec(Part):
    id: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    name: str
    language: str
    repository: str | None = Field(None, description="OWNER/NAME on GitHub.")
    extensions: list[str] = Field(min_length=1, description="Only such files' fixes are tried.")
    detect: dict[str, re.Pattern[str]] = Field(
        {}, description="Files, and text in them, that show that a project uses this linter."
    )
    release: ReleaseSpec
    env: dict[str, str] = {}
    catalog: Query
    all_rules: str | None = Field(None, description="The linter's own name for every stable rule.")
    lint: Lint
    max_passes: int = Field(10, ge=1, description="How often the linter's own --fix repeats.")
