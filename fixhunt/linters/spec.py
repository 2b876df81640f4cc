"""The format of a tool spec: all that differs between linters."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from fixhunt.linters.adopt_spec import AdoptSpec
from fixhunt.linters.calls import (
    RELEASE_VARIABLES,
    VARIABLES,
    Catalog,
    Enabled,
    LintCall,
    LinterCall,
    Query,
    RealFix,
    Regex,
    Selector,
)
from fixhunt.linters.settings_files import settings_chain, texts_in
from fixhunt.linters.template import Argument, ReleaseSpan, SpecPart, Version, fill, knowing, numbers
from fixhunt.project import Project

Registry = Literal["pypi", "npm", "none"]
Extensions = Annotated[list[Annotated[str, Field(pattern=r"^\.")]], Field(min_length=1)]
ProgramCommand = Annotated[list[Argument], Field(min_length=1), knowing("file", "output")]


def _beside_the_spec(folder: Path, info: ValidationInfo) -> Path:
    found = (Path(info.context or ".") / folder).resolve()
    if not found.is_dir():
        raise ValueError(f"{found} is not a folder")
    return found


class Launcher(SpecPart):
    """How a project runs its own release, where that is no file that fixhunt could find."""

    command: list[str] = Field(min_length=1, description="Goes before every command of the spec.")
    detect: dict[str, Regex] = Field(description="Files, and text in them, that show such a release.")
    origin: str = Field(description="Where the release then is, for the report.")
    remedy: str = Field(description="What to do if it does not start.")


class Unlock(LinterCall):
    """Takes out of a copy's {files} the setting with which they refuse any other release."""

    files: list[str] = Field(min_length=1, description="Patterns for the names of such files.")
    containing: Regex = Field(description="Only a file with this text counts.")


class ReleaseSpec(SpecPart):
    registry: Registry = Field(description="With none, the program is taken from PATH.")
    package: str = Field("", pattern=r"^[\w@][\w@/.-]*$", description="The package's name in that registry.")
    program: str = Field(description="The program's name.")
    default: str = Field("", description="The release to install when the project names none.")
    oldest: Version | None = Field(None, description="The oldest release that this spec can drive.")
    stand_in: Version | None = Field(None, description="Replaces a project's older one; `oldest` if absent.")
    launcher: Launcher | None = Field(
        default=None, description="For a release that only the project's package manager can start."
    )
    version_arguments: list[str] = Field(["--version"], description="Make the program print its version.")
    version_pattern: Regex = Field(description="Its first group finds the version in that output.")
    pre_commit: str | None = Field(None, description="The name of its pre-commit hook repository.")
    pins: dict[str, Regex] = Field({}, description="Further files that pin a release.")
    unlock: Unlock | None = Field(
        default=None, description="Lets `--tool-version` past a configuration's lock."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> "ReleaseSpec":
        if self.registry != "none" and not (self.package and self.default):
            raise ValueError("a registry needs `package` and `default`")
        if not all(pattern.groups for pattern in [self.version_pattern, *self.pins.values()]):
            raise ValueError("`version_pattern` and each of `pins` need a group around the version")
        return self


class Program(SpecPart):
    """How to try one program in the linter's language."""

    extensions: Extensions = Field(description="The extensions that such a program may have.")
    syntax: ProgramCommand | None = Field(None, description="Fails if {file} does not parse.")
    build: ProgramCommand | None = Field(None, description="Compiles {file} into {output}.")
    run: ProgramCommand = Field(description="Runs {file}, or the {output} that was built.")
    locate: ProgramCommand | None = Field(
        None, description="Prints the runtime's path, behind any slow shim."
    )
    version: ProgramCommand = Field(description="Prints the version of the runtime or compiler.")
    generations: int = Field(
        1, ge=1, le=20, description="Of mutants, in each round of a sweep. A quick linter can afford more."
    )


class ExtrasSpec(SpecPart):
    """What hunts and checks install from npm into the folder {extras}."""

    packages: Annotated[list[Argument], knowing("version", "plugins")] = Field(
        [], description="Each is NAME@VERSION. They may use {version} and {plugins}."
    )
    plugins: dict[Regex, str] = Field(
        {}, description="Maps patterns for a `--plugin` to its package. The first that fits is used."
    )


class Runtime(ReleaseSpan):
    version: Version = Field(description="The runtime's version, such as 3.11.")
    name: str = Field(description="The linter's word for it, which becomes {runtime}.")


class OffSwitchSpec(ReleaseSpan):
    rules: Regex | None = Field(None, description="Only for the rules that this matches.")
    files: list[str] = Field(min_length=1, description="The configuration files that take these lines.")
    containing: Regex | None = Field(None, description="Only a file with this text counts.")
    lines: list[Annotated[str, knowing("rule", "group", "name", "level")]] = Field(
        min_length=1, description="What to paste, with {rule}, or {group} and {name}, on a line of its own."
    )
    level: Selector | None = Field(
        None,
        description="Selects the rule's {level} in the file, or in one that it extends. It may use {name}.",
    )
    default_level: str = Field("", description="The {level} of a rule that no file names.")


class ToolSpec(SpecPart):
    schema_: str | None = Field(None, alias="$schema", description="The JSON Schema, for an editor.")
    id: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", description="The word for `--tool`.")
    name: str = Field(description="The name for people.")
    language: str = Field(description="One of `python`, `javascript`, `cpp` and `ruby`.")
    repository: str | None = Field(None, description="OWNER/NAME on GitHub.")
    priority: int = Field(0, description="Of several linters that fit a project, the highest is chosen.")
    extensions: Extensions = Field(description="The files that hold the language's code.")
    other_files: bool = Field(False, description="Fixes in files with other extensions are tried too.")
    detect: dict[str, Regex] = Field(
        {}, description="Files, and text in them, that show that a project uses this linter."
    )
    loads_packages: bool = Field(False, description="Its configuration may need the project's packages.")
    release: ReleaseSpec = Field(description="Where the program comes from.")
    helpers: Annotated[Path, AfterValidator(_beside_the_spec)] | None = Field(
        None, description="A folder, relative to the spec, that commands see as {helpers}."
    )
    env: dict[str, Annotated[str, knowing(*RELEASE_VARIABLES)]] = Field(
        {},
        description="Variables for every command. Values may use the variables up to `plugins`,"
        " or only `helpers` while the version is asked for.",
    )
    catalog: Catalog = Field(description="The query that lists all rules.")
    all_rules: str | None = Field(None, description="The linter's own name for every stable rule.")
    docs: Query | None = Field(default=None, description="The query for the documentation of rules.")
    enabled: Enabled | None = Field(
        default=None, description="The query for the rules that a project enables."
    )
    lint: LintCall = Field(description="The query for the remarks in files.")
    fix: RealFix | None = Field(
        default=None, description="The linter's own `--fix`, which `check` and a remark's `diff` need."
    )
    max_passes: int = Field(10, ge=1, description="How often the linter's own --fix repeats.")
    correctness: list[str] = Field([], description="Rules that find errors, such as an undefined name.")
    program: Program | None = Field(default=None, description="How to build and run a single program.")
    reproduce: Annotated[list[Argument], knowing(*VARIABLES)] = Field(
        [], description="How a person applies one rule's fix without fixhunt, for a bug report."
    )
    recipe: Query | None = Field(
        default=None, description="The query that takes the place of `reproduce`, if a report needs files."
    )
    extras: ExtrasSpec | None = Field(default=None, description="Further packages for hunts and checks.")
    runtimes: list[Runtime] = Field([], description="The runtimes that the linter can target, oldest first.")
    off: list[OffSwitchSpec] = Field([], description="The first that fits is used, or else the last.")
    adopt: AdoptSpec | None = Field(default=None, description="How `fixhunt adopt` turns rules on.")

    @property
    def version_variables(self) -> dict[str, str]:
        """`env`, for the command that asks for the release, which knows only {helpers}."""
        known = dict.fromkeys(RELEASE_VARIABLES, "") | {"helpers": str(self.helpers or "")}
        return {name: fill(value, known) for name, value in self.env.items()}

    def is_code(self, file: str) -> bool:
        return file.endswith(tuple(self.extensions))

    def is_configured(self, project: Project) -> bool:
        """Whether the project's own folder shows that it uses this linter."""
        return any(
            pattern.search(project.text(file))
            for glob, pattern in self.detect.items()
            for file in project.glob(glob)
        )

    def runtime_name(self, runtime: str, release: str) -> str:
        """The nearest target that this release knows, or the version itself if it has no words for them."""
        known = [target for target in self.runtimes if target.covers(release)]
        reached = [target for target in known if numbers(target.version) <= numbers(runtime)]
        return (reached or known[:1])[-1].name if known else runtime

    def off_switch(self, rule: str, project: Project, release: str = "") -> tuple[str, str] | None:
        """A file, relative to the scanned folder, and the lines that turn this rule's fix off there."""
        switches = [
            switch
            for switch in self.off
            if switch.covers(release or self.release.default)
            and (not switch.rules or switch.rules.search(rule))
        ]
        if not switches:
            return None
        present = (
            (f"{'../' * height}{file}", switch)
            for height, folder in enumerate(project.folders)
            for switch in switches
            for file in switch.files
            if (folder / file).is_file()
            and (not switch.containing or switch.containing.search(project.text(folder / file)))
        )
        file, switch = next(present, (switches[-1].files[0], switches[-1]))
        group, _, name = rule.rpartition("/")
        words = {"rule": rule, "group": group, "name": name}
        return file, fill(
            "\n".join(switch.lines), words | {"level": self._level(switch, words, project, file)}
        )

    def _level(self, switch: OffSwitchSpec, words: dict[str, str], project: Project, file: str) -> str:
        """Lines that have to state a level must not lower the one that the project gave the rule."""
        if not switch.level:
            return ""
        selector = fill("".join(switch.level), words)
        chain = settings_chain(
            project, project.directory / file, [], self.adopt.extends if self.adopt else None
        )
        levels = (level for settings in chain for level in texts_in(selector, settings))
        return next(filter(str.isalpha, levels), switch.default_level)
