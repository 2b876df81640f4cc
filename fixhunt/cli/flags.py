"""The flags that commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fixhunt import arguments
from fixhunt.cli.completion import complete_tool
from fixhunt.planning.options import DEFAULT_BUDGET

COUNT = click.IntRange(min=1)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


def checked(
    check: Callable[[Any], object], absent: object = None
) -> Callable[[click.Context, click.Parameter, Any], object]:
    """Turn a check into a flag's callback. A flag that was not given gets `absent`, even a repeatable one."""

    def callback(_context: click.Context, _flag: click.Parameter, value: Any) -> object:
        try:
            return absent if value is None or value == () else check(value)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def writable(file: Path) -> Path:
    """Check that a file can be written. That is done now, since it is written only after a long scan."""
    if file.is_dir():  # an empty name, which click lets through
        raise ValueError("it names no file.")
    if not file.exists():
        _require_writable(file.resolve().parent if file.is_symlink() else file.parent)
    return file


def fillable(folder: Path) -> Path:
    _require_writable(next(path for path in [folder, *folder.absolute().parents] if os.path.lexists(path)))
    return folder


def _require_writable(folder: Path) -> None:
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"{folder} is not a folder that you can write to.")


Function = TypeVar("Function", bound=Callable[..., Any])


def together(*flags: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return decorate


json_flag = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object on stdout, and nothing else."
)

no_sandbox_flag = click.option(
    "--no-sandbox", is_flag=True, help="Run on a disposable copy, but with all of your own access."
)

timeout_flag = click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=checked(arguments.seconds),
    help="The limit for each run.",
)

publish_flag = click.option(
    "--publish", is_flag=True, help="Let members and the static site see findings made from your own files."
)

exit_zero_flag = click.option("--exit-zero", is_flag=True, help="Exit with 0 after a finding.")

dir_flag = click.option(
    "--dir",
    "directory",
    metavar="DIR",
    default=".",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The project's folder. Default: this one.",
)

tool_file_flag = click.option(
    "--tool-file",
    metavar="SPEC.json",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="A linter spec of your own.",
)

tool_flags = together(
    click.option(
        "--tool",
        metavar="ID",
        callback=checked(arguments.word),
        shell_complete=complete_tool,
        help="The linter; `fixhunt tools` lists them.",
    ),
    tool_file_flag,
    click.option(
        "--tool-version",
        metavar="X.Y.Z",
        callback=checked(arguments.word),
        help="Use this release, not the project's own.",
    ),
)

plugin_flag = click.option(
    "--plugin",
    "plugins",
    metavar="NAME",
    multiple=True,
    callback=checked(arguments.words, absent=()),
    help="A plug-in of the linter to install and load, as PACKAGE or PACKAGE@X.Y.Z. Repeatable.",
)

evidence_flags = together(
    click.option("--no-judge", is_flag=True, help="Don't have a model grade the findings."),
    click.option("--no-upstream", is_flag=True, help="Don't search the linter's issue tracker."),
    click.option(
        "--evidence",
        "evidence_folder",
        metavar="DIR",
        type=click.Path(file_okay=False, readable=False, path_type=Path),
        callback=checked(fillable),
        help="Write a Markdown evidence sheet for each finding into this folder.",
    ),
)

command_flags = together(
    click.option(
        "--run",
        metavar="CMD",
        callback=checked(arguments.filled),
        help="The shell command that runs the tests.",
    ),
    click.option("--setup", metavar="CMD", help="Installs the dependencies, once, before any run."),
    click.option("--fresh", is_flag=True, help="Run the set-up even if its result is cached."),
)

env_flag = click.option(
    "--env",
    metavar="NAME",
    multiple=True,
    callback=checked(arguments.variables, absent=()),
    help="Pass a variable in. Repeatable.",
)

host_net_flag = click.option(
    "--host-net", is_flag=True, help="Share this machine's network, as for a local database."
)


scan_flags = together(
    dir_flag,
    tool_flags,
    command_flags,
    click.option(
        "--base",
        metavar="REF",
        callback=checked(arguments.word),
        help="For scan: try the hunks between REF and the checkout, not a linter's fixes.",
    ),
    click.option(
        "--fixer",
        metavar="CMD",
        callback=checked(arguments.filled),
        help="Try the hunks that this command makes, not a linter's fixes.",
    ),
    click.option(
        "--rules",
        metavar="A,B",
        multiple=True,
        callback=checked(arguments.some_rules),
        help="Try these rules, not the enabled ones. ALL is every stable rule with a fix.",
    ),
    click.option(
        "--exclude",
        metavar="A,B",
        multiple=True,
        callback=checked(arguments.names),
        help="Leave these rules out.",
    ),
    click.option("--limit", metavar="K", type=COUNT, help="Keep the K rules with most fixes."),
    click.option("--unsafe", is_flag=True, default=None, help="Add the fixes that the linter labels unsafe."),
    click.option("--isolated", is_flag=True, help="Ignore the project's linter configuration."),
    click.option(
        "--each", is_flag=True, help="Try one rule at a time: slower, with a verdict per rule alone."
    ),
    click.option("--no-minimize", is_flag=True, help="Don't reduce findings to their guilty sites."),
    click.option("--tests-only", is_flag=True, default=None, help="Let only the project's tests decide."),
    click.option(
        "--include-unproven", is_flag=True, default=None, help="Put unproven fixes into the safe patch too."
    ),
    click.option("--exercised-only", is_flag=True, help="Keep fixes that no test ran out of the safe patch."),
    timeout_flag,
    click.option(
        "--budget",
        metavar="RUNS",
        type=COUNT,
        default=DEFAULT_BUDGET,
        show_default=True,
        help="The most runs.",
    ),
    click.option(
        "--max-time",
        metavar="SECONDS",
        type=float,
        callback=checked(arguments.seconds),
        help="Stop then, and report what is known.",
    ),
    click.option("--jobs", metavar="N", type=COUNT, help="How many runs go side by side."),
    env_flag,
    click.option("--no-net", is_flag=True, help="Turn the sandbox's network off."),
    host_net_flag,
    no_sandbox_flag,
    evidence_flags,
    click.option(
        "--patch",
        "patch_file",
        metavar="FILE",
        type=OUTPUT_FILE,
        callback=checked(writable),
        help="Write the safe patch here, not under FIXHUNT_HOME.",
    ),
    click.option(
        "--sarif",
        "sarif_file",
        metavar="FILE",
        type=OUTPUT_FILE,
        callback=checked(writable),
        help="Also write the result here as SARIF 2.1.0, for code scanning.",
    ),
    exit_zero_flag,
    json_flag,
)
