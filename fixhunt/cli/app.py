"""The `fixhunt` command: finds a subcommand, loads only that one, and turns errors into exit statuses."""

import importlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
)

from fixhunt.cli.status import ExitStatus
from fixhunt.errors import FixhuntError


class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        words, typed = super().get_completion_args()
        return [word for word in words if word != "="], typed  # bash makes it a word of its own


class _WholeWord(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem[Any]]:
        """The shell replaces the whole word, which would lose the flag."""
        flag, sign, _ = incomplete.partition("=")
        kept = flag + sign if sign and flag.startswith("--") else ""
        items = super().get_completions(args, incomplete)
        return [CompletionItem(kept + item.value, item.type, item.help) for item in items]


class _Zsh(_WholeWord, ZshComplete):
    pass


class _Fish(_WholeWord, FishComplete):
    source_template = FishComplete.source_template.replace('string split ","', 'string split --max 1 ","')


def _register_shells() -> None:
    for shell in (_Bash, _Zsh, _Fish):
        add_completion_class(shell)


@dataclass(frozen=True, slots=True)
class LazyCommand:
    target: str  # "package.module:click_command"
    summary: str  # for `fixhunt --help`, which imports no command

    def load(self) -> click.Command:
        module, _, name = self.target.partition(":")
        command: click.Command = getattr(importlib.import_module(module), name)
        return _with_version(command)


COMMANDS = {
    "scan": LazyCommand("fixhunt.cli.scan:scan", "Find the linter fixes that change what your tests do."),
    "apply": LazyCommand("fixhunt.cli.apply:apply", "Scan, then write the fixes that made no difference."),
    "adopt": LazyCommand("fixhunt.cli.adopt:adopt", "Find the rules that you can turn on today."),
    "check": LazyCommand("fixhunt.cli.check:check", "Run one program before and after one rule's fix."),
    "risk": LazyCommand("fixhunt.cli.risk:risk", "List the enabled rules with a known faulty fix."),
    "hunt": LazyCommand("fixhunt.cli.hunt:hunt", "Generate programs that expose a rule's faulty fix."),
    "sweep": LazyCommand("fixhunt.cli.sweep:sweep", "Hunt every rule that has a safe fix."),
    "fix": LazyCommand("fixhunt.cli.fix:fix", "Turn an exception into a patch with a regression test."),
    "tools": LazyCommand("fixhunt.cli.tools:tools", "List the linters that fixhunt can drive."),
    "catalog": LazyCommand("fixhunt.cli.catalog:catalog", "List a linter's rules and how it labels fixes."),
    "doctor": LazyCommand("fixhunt.cli.doctor:doctor", "Show what is installed, configured and missing."),
    "completion": LazyCommand("fixhunt.cli.completion:completion", "Print a shell's completion script."),
}

HELP = """Prove an automatic fix by running the program before and after it.

Start with `fixhunt scan` in your project's folder."""

EPILOG = "Exit status: 0 nothing found, 1 a finding, 2 could not decide."


class LazyGroup(click.Group):
    def __init__(self, commands: Mapping[str, LazyCommand]) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        # The placeholders give click the names and summaries that its help and its suggestions need.
        listed = [click.Command(name, short_help=command.summary) for name, command in commands.items()]
        super().__init__("fixhunt", listed, help=HELP, epilog=EPILOG, context_settings=settings)
        self._lazy = commands

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._lazy)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, self._lazy[name].load() if name else None, rest


def main(extra: Mapping[str, LazyCommand]) -> None:
    """Run the command line with the engine's commands and `extra`, then exit."""
    _register_shells()
    run(_with_version(LazyGroup({**COMMANDS, **extra})))


def _with_version(command: click.Command) -> click.Command:
    if not any("--version" in flag.opts for flag in command.params):
        click.version_option(package_name="fixhunt", message="%(prog)s %(version)s")(command)
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _with_version(inner)
    return command


def run(command: click.Command) -> NoReturn:
    try:
        sys.exit(command.main(prog_name="fixhunt", standalone_mode=False))
    except (click.Abort, KeyboardInterrupt):
        _fail(FixhuntError("Interrupted."), ExitStatus.INTERRUPTED)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(ExitStatus.UNDECIDED)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "fixhunt"
        _fail(FixhuntError(error.format_message(), f"See `{path} --help`."))
    except click.ClickException as error:
        _fail(FixhuntError(error.format_message()))
    except FixhuntError as error:
        _fail(error)
    except OSError as error:
        _fail(FixhuntError(f"The system refused: {error}"))
    except Exception as error:
        # Left alone, Python would exit with 1, which means "a finding".
        sys.excepthook(type(error), error, error.__traceback__)
        _fail(FixhuntError(f"fixhunt itself failed: {error!r}", "Please report it, with the lines above."))


def _fail(error: FixhuntError, status: ExitStatus = ExitStatus.UNDECIDED) -> NoReturn:
    from fixhunt.cli.output import print_failure  # rich is too slow to import for --help

    # The arguments may be what failed to parse, so the flag is looked up in the raw ones.
    with suppress(OSError):  # after a hang-up there is no terminal to write to
        print_failure(error, as_json="--json" in sys.argv[1:])
    sys.exit(status)
