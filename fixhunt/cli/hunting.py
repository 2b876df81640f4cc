"""What `hunt` and `sweep` share: their flags, and the way from options to a result that is kept and shown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeRemainingColumn

from fixhunt.arguments import MAX_PROGRAMS, MAX_ROUNDS
from fixhunt.cli.flags import (
    Function,
    evidence_flags,
    exit_zero_flag,
    json_flag,
    no_sandbox_flag,
    plugin_flag,
    publish_flag,
    together,
    tool_flags,
)
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.keeping import bank_hunt, write_sheets
from fixhunt.cli.output import print_json, stderr, stdout
from fixhunt.cli.status import ExitStatus
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.hunting.options import HuntOptions, Journal
from fixhunt.report.hunt import hunt_document, print_hunt
from fixhunt.report.phrases import KINDS, counted
from fixhunt.report.text import plain, problem_block
from fixhunt.store.sweep_checkpoint import Checkpoint

_LINE_EVERY = 25  # rules, when there is no terminal to draw a bar on


class ShownJournal(Journal):
    def __init__(self, bar: Progress, options: HuntOptions, home: Path | None) -> None:
        self._bar = bar
        self._task = bar.add_task("", total=None)
        self._options = options
        self._home = home
        self._checkpoint: Checkpoint[RuleHunt] | None = None

    def begin(self, tool: Tool, rules: Sequence[str]) -> Sequence[RuleHunt]:
        self._say(f"Hunting {counted(len(rules), 'rule')} of {tool.id} {tool.version} ({tool.origin})")
        if self._home:
            same_sweep = tool.id, tool.version, stamps(self._options), replace(self._options, jobs=None)
            self._checkpoint = Checkpoint(self._home, same_sweep, RuleHunt)
        if done := self._checkpoint.read() if self._checkpoint else []:
            self._say(f"Resuming an interrupted sweep, with {counted(len(done), 'rule')} done")
        self._bar.update(self._task, total=len(rules), completed=len(done))
        return done

    def finished(self, hunted: RuleHunt) -> None:
        if self._checkpoint and not hunted.trouble:
            self._checkpoint.add(hunted)
        self._bar.advance(self._task)
        for finding in hunted.shown:
            if finding.reproducer and not finding.reproducer.apart:
                self._say(f"found    {finding.rule} {KINDS[finding.kind]}: {finding.reproducer.cause}")
        task = self._bar.tasks[0]
        if self._bar.disable and task.completed % _LINE_EVERY == 0:
            self._say(f"{task.completed:.0f} of {task.total:.0f} rules done")

    def complete(self) -> None:
        if self._checkpoint:
            self._checkpoint.discard()

    def interrupted(self) -> None:
        done = self._checkpoint.read() if self._checkpoint else None
        if done:
            self._say(f"The same command goes on from here, with {counted(len(done), 'rule')} done.")

    def _say(self, text: str) -> None:
        self._bar.console.print(plain(text), soft_wrap=True)


def stamps(options: HuntOptions) -> list[tuple[Path, int]]:
    """What a sweep found no longer holds once the build, the spec or an example has changed."""
    examples = (file for folder in options.examples for file in folder.rglob("*"))
    files = (options.choice.tool_path, options.choice.tool_file, *examples)
    return sorted((file, file.stat().st_mtime_ns) for file in files if file and file.is_file())


@contextmanager
def show_hunt(console: Console, options: HuntOptions, home: Path | None) -> Iterator[ShownJournal]:
    """Show a hunt's progress. With a `home`, finished rules are kept there until the sweep is complete."""
    columns = SpinnerColumn(), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_interactive) as bar:
        journal = ShownJournal(bar, options, home)
        try:
            yield journal
        except KeyboardInterrupt:
            journal.interrupted()
            raise


if TYPE_CHECKING:
    from fixhunt.settings import Settings

_CHOICE = ("tool", "tool_file", "tool_version", "tool_path", "no_sandbox", "plugins")

hunt_flags = together(
    tool_flags,
    click.option(
        "--tool-path",
        metavar="PROGRAM",
        type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
        help="Use your own build of the linter.",
    ),
    plugin_flag,
    click.option("--unsafe", is_flag=True, help="Add the fixes that the linter labels unsafe."),
    click.option(
        "--n",
        metavar="N",
        type=click.IntRange(0, MAX_PROGRAMS),
        default=8,
        show_default=True,
        help="Programs that a model writes a round.",
    ),
    click.option("--seed", metavar="N", type=int, default=0, help="Another number tries other programs."),
    click.option(
        "--examples",
        metavar="DIR",
        multiple=True,
        type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
        help="More programs to start from, such as the linter's fixtures. Repeatable.",
    ),
    publish_flag,
    click.option("--against", metavar="VERSION", help="Rerun the findings on this release."),
    click.option("--jobs", metavar="N", type=click.IntRange(min=1), help="How many rules go side by side."),
    no_sandbox_flag,
    evidence_flags,
    exit_zero_flag,
    json_flag,
)


def rounds_flag(default: int) -> Callable[[Function], Function]:
    text = "Rounds of new programs, each built on the last."
    return click.option(
        "--rounds",
        metavar="N",
        type=click.IntRange(1, MAX_ROUNDS),
        default=default,
        show_default=True,
        help=text,
    )


def hunt_options(flags: dict[str, Any]) -> HuntOptions:
    from fixhunt.hunting.workbench import ToolChoice

    choice = ToolChoice(**{name: flags[name] for name in _CHOICE})
    return HuntOptions(choice, **{name: value for name, value in flags.items() if name not in _CHOICE})


def run_hunt(
    settings: "Settings", flags: dict[str, Any], *, no_judge: bool, no_upstream: bool, resumable: bool
) -> HuntResult:
    with interruptible():
        # Imported here so that --help and bad usage don't wait for the engine.
        from fixhunt.assistance.hunts import assisted_hunt

        options = hunt_options(flags)
        with show_hunt(stderr(), options, settings.home if resumable else None) as journal:
            result = assisted_hunt(options, settings, journal, judge=not no_judge, upstream=not no_upstream)
            if not result.problem:
                journal.complete()
            return result


def keep_and_show(
    result: HuntResult, settings: "Settings", evidence: Path | None, *, private: bool, as_json: bool
) -> None:
    if result.rules:
        bank_hunt(result, settings, private=private)
    if result.tool and result.findings:
        write_sheets(evidence, result.tool, result.findings)
    if as_json:
        print_json(hunt_document(result))
        if result.problem:
            stderr().print(problem_block(result.problem), soft_wrap=True)
    else:
        print_hunt(stdout(), result)


def status(result: HuntResult, *, failed: bool) -> ExitStatus:
    if result.problem:
        return ExitStatus.UNDECIDED
    return ExitStatus.FINDING if failed else ExitStatus.NOTHING_FOUND
