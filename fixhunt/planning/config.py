"""A repository's .github/fixhunt.yml."""

import re
from difflib import get_close_matches
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fixhunt.errors import FixhuntError
from fixhunt.project import Project

FILE = ".github/fixhunt.yml"
FILES = (FILE, ".github/fixhunt.yaml")  # the first that exists counts
MAX_CHARACTERS = 256 * 1024
MAX_DEPTH = 8

# The key, or a slip of it, outside a comment and with any value but a no.
_OPT_IN = re.compile(
    r"""^[ \t]*["']?on[_ -]?pull[_ -]?requests?\b(?!["' \t:=]*(?:false|no|off|0)\b)""",
    re.IGNORECASE | re.MULTILINE,
)


def _names(value: Any) -> Any:
    names = value.split(",") if isinstance(value, str) else value
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return [name.strip() for name in names if name.strip()]
    return value


def _commands(value: Any) -> Any:
    is_list = isinstance(value, list) and all(isinstance(command, str) for command in value)
    return " && ".join(value) if is_list else value


def _accepted(value: Any) -> Any:
    """A rule alone stands for every file."""
    return (
        dict(zip(("rule", "file"), value.split(maxsplit=1), strict=False))
        if isinstance(value, str)
        else value
    )


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Commands = Annotated[str, BeforeValidator(_commands)]


class Accepted(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    rule: str = Field(min_length=1, description="The rule whose finding is accepted.")
    file: str = Field(default="*", description="A file, a folder or a pattern.")


class RepositoryConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    tool: str | None = Field(default=None, description="The linter.")
    tool_version: str | None = Field(default=None, description="The linter's release.")
    fixer: Commands | None = Field(
        default=None, description="A command that rewrites files. Its hunks are tried, not a linter's fixes."
    )
    setup: Commands | None = Field(
        default=None,
        description='Installs the dependencies. A list is joined with `&&`, and `""` runs nothing.',
    )
    run: Commands | None = Field(default=None, description="Builds the project and runs its tests.")
    rules: Names | None = Field(
        default=None, description="The rules to try instead of those that the project enables."
    )
    exclude: Names | None = Field(default=None, description="The rules to leave out.")
    unsafe: bool | None = Field(
        default=None, description="Whether to also try the fixes that the linter labels unsafe."
    )
    tests_only: bool | None = Field(
        default=None,
        description="Whether only the tests decide. Fixes that they don't run are then unproven.",
    )
    include_unproven: bool | None = Field(
        default=None, description="Whether unproven fixes go into the safe patch too."
    )
    network: bool | None = Field(
        default=None,
        description="Whether the tests may reach the network. By default they may only in a scan.",
    )
    timeout: float | None = Field(
        None, gt=0, allow_inf_nan=False, description="The limit for each run, in seconds."
    )
    accept: tuple[Annotated[Accepted, BeforeValidator(_accepted)], ...] = Field(
        default=(),
        description="Known findings. They fail nothing, and their fixes stay out of the safe patch.",
    )
    on_pull_request: bool = Field(
        default=False, description="Whether the App scans pull requests without being asked."
    )
    verify_authors: Names = Field(
        default=(),
        description='The logins whose pull requests the App verifies unasked. `"*"` stands for everyone.',
    )
    require_verify: bool = Field(
        default=False,
        description="Whether `fixhunt verify` reports on every pull request, so that it can be required.",
    )

    def verifies(self, login: str) -> bool:
        """Whether `verify_authors` names that login. It is no pattern: a bot's login ends in `[bot]`."""
        named = {author.removeprefix("@").casefold() for author in self.verify_authors}
        return "*" in named or login.casefold() in named


def config_text(project: Project) -> str:
    """The scanned folder's own fixhunt.yml. The commands in one further up are meant to run there."""
    file = project.find(*FILES)
    return project.text(file) if file else ""


def project_config(project: Project) -> RepositoryConfig:
    return parse_config(config_text(project), next((file for file in FILES if project.find(file)), FILE))


def parse_config(text: str, file: str = FILE) -> RepositoryConfig:
    try:
        return _parse(text)
    except FixhuntError as error:
        raise FixhuntError(file + error.cause.removeprefix(FILE), error.remedy) from error


def _parse(text: str) -> RepositoryConfig:
    if len(text) > MAX_CHARACTERS:
        raise FixhuntError(f"{FILE} is larger than {MAX_CHARACTERS >> 10} KB.")
    try:
        _refuse_excess(text)
        # Every value is read as text, so that a version such as 0.10 stays what it is.
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        hint = "YAML is indented with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise _fault(error.problem_mark, f"{error.problem}.", hint) from error
    except yaml.YAMLError as error:
        raise FixhuntError(f"{FILE} is not UTF-8 text in YAML: {str(error).splitlines()[0]}.") from error
    lines: dict[tuple[str | int, ...], Any] = {}
    values = _plain(root, (), lines) if root else None
    try:
        return RepositoryConfig.model_validate(values or {})
    except ValidationError as error:
        fault = error.errors()[0]
        place = max((path for path in lines if fault["loc"][: len(path)] == path), key=len)
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] != "extra_forbidden":
            problem = (
                f"{key}: {fault['msg']}." if key else "it should hold keys and values, like `run: pytest`."
            )
            raise _fault(lines[place], problem) from error
        keys = list((RepositoryConfig if len(fault["loc"]) == 1 else Accepted).model_fields)
        nearest = get_close_matches(str(fault["loc"][-1]), keys, n=1, cutoff=0.5)
        hint = f" Did you mean `{nearest[0]}`?" if nearest else ""
        raise _fault(
            lines[place], f"there is no key `{key}`.{hint}", f"The keys are: {', '.join(keys)}."
        ) from error


def wants_pull_requests(text: str) -> bool:
    """Whether the file opts in. A broken one does if it seems to, so that its authors are told."""
    try:
        return parse_config(text).on_pull_request
    except FixhuntError:
        return bool(_OPT_IN.search(text))


def faulty_place(cause: str) -> tuple[str, int] | None:
    """The file and the line that a refusal from `parse_config` names."""
    found = re.match(r"(\S+), line (\d+):", cause)
    return (found[1], int(found[2])) if found and found[1] in FILES else None


def _refuse_excess(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _fault(event.start_mark, f"it is nested more than {MAX_DEPTH} deep.")
        if isinstance(event, yaml.AliasEvent):
            raise _fault(event.start_mark, "aliases are not supported.", "Quote a value that starts with *.")


def _plain(node: yaml.Node, path: tuple[str | int, ...], lines: dict[tuple[str | int, ...], Any]) -> Any:
    """The node as plain values, noting in `lines` where each one stands."""
    lines.setdefault(path, node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*path, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in ("", "~", "null") else node.value
    values = {}
    for key_node, value_node in node.value:
        key = str(key_node.value).lower().replace("-", "_")
        if (*path, key) in lines:
            raise _fault(key_node.start_mark, f"`{key}` is given twice.")
        lines[*path, key] = key_node.start_mark
        values[key] = _plain(value_node, (*path, key), lines)
    return {key: value for key, value in values.items() if value is not None}


def _fault(mark: Any, problem: str, remedy: str = "") -> FixhuntError:
    return FixhuntError(f"{FILE}, line {mark.line + 1}: {problem}", remedy)
