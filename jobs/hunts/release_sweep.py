"""Sweeps one release of a watched linter, and records what is new in it and what it has fixed."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import Engine, select, update

from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.hunt import RuleHunt
from fixhunt.domain.likelihood import cause_of
from fixhunt.domain.result import Tool
from fixhunt.hunting.examine import UnfitProgramError
from fixhunt.hunting.options import HuntOptions, Journal
from fixhunt.hunting.pipeline import hunt, shown_again
from fixhunt.hunting.workbench import ToolChoice, chosen_spec, open_workbench
from fixhunt.settings import Settings
from fixhunt.store.bank_rows import deposit, keep_hunt
from fixhunt.store.findings import FINDING, Audience, FindingRow, by_numbers
from fixhunt.store.shipped_rows import SweepRow, copy_shipped_sweeps
from fixhunt.store.sweep_checkpoint import Checkpoint
from jobs.columns import now
from jobs.hunts.table import WatchedReleaseRow
from jobs.queue.attempt import Attempt, enter_stage
from jobs.queue.interruption import interruptible

# As `fixhunt sweep` does it. Nobody asked for it, so it costs no model's answers.
SWEEP = HuntOptions(n=0, rounds=2, generations=None)
_NOTES = 20

log = logging.getLogger(__name__)


def sweep_release(attempt: Attempt, tool: str, release: str) -> None:
    engine, settings = attempt.service.database, attempt.service.settings
    copy_shipped_sweeps(engine)
    previous, choice = _previous(engine, tool, release), ToolChoice(tool, tool_version=release, service=True)
    checkpoint = Checkpoint(settings.home, ("watched", tool, release), RuleHunt)
    enter_stage(attempt, f"Sweeping {tool} {release}")
    with interruptible():
        result = hunt(replace(SWEEP, choice=choice, against=previous), settings, _KeptJournal(checkpoint))
        # One rule's trouble is a note. Anything else would make a partial sweep look complete.
        is_whole = any(rule.fixed for rule in result.rules) and bool(result.against) == bool(previous)
        if result.problem and not is_whole:
            raise result.problem.as_error()
        enter_stage(attempt, "Trying the findings of the previous release")
        fixed_ids, still_there = _retried(_bank(engine, tool, previous), choice, settings)
    ids = keep_hunt(engine, result)
    # What this sweep did not meet by itself is kept too, or a later release could not be seen to fix it.
    met = {(finding.rule, cause_of(finding)) for finding in result.findings}
    carried = [finding for finding in still_there if (finding.rule, cause_of(finding)) not in met]
    carried_ids = deposit(engine, Tool(tool, release), carried)
    standings = [finding.reproducer and finding.reproducer.standing for finding in result.findings]
    outcome = {
        "swept_at": now(),
        "previous": previous,
        "new_ids": [id_ for id_, standing in zip(ids, standings, strict=True) if standing is Standing.NEW],
        "fixed_ids": fixed_ids,
        "findings": len({*ids, *carried_ids}),
        "notes": [*([result.problem.cause] if result.problem else []), *result.notes][:_NOTES],
    }
    with engine.begin() as connection:
        connection.execute(update(WatchedReleaseRow).filter_by(tool=tool, release=release).values(outcome))
    checkpoint.discard()


def _previous(engine: Engine, tool: str, release: str) -> str | None:
    """The latest earlier release that was swept, here or for the bank that ships."""
    row = WatchedReleaseRow
    watched = select(row.release).where(row.tool == tool, row.swept_at.is_not(None))
    with engine.connect() as connection:
        swept = connection.scalars(watched.union(select(SweepRow.release).filter_by(tool=tool))).all()
    return max(
        (each for each in swept if by_numbers(each) < by_numbers(release)), key=by_numbers, default=None
    )


def _bank(engine: Engine, tool: str, release: str | None) -> dict[int, Finding]:
    """A release's public findings, by id."""
    public = {"scan_id": None, "audience": Audience.BANK.value, "tool": tool, "release": release}
    with engine.connect() as connection:
        rows = connection.execute(select(FindingRow.id, FindingRow.evidence).filter_by(**public))
        return {id_: FINDING.validate_python(evidence) for id_, evidence in rows}


def _retried(
    earlier: dict[int, Finding], choice: ToolChoice, settings: Settings
) -> tuple[list[int], list[Finding]]:
    """The ids of the findings that this release lacks, and what the others show in it."""
    fixed_ids, still_there = [], []
    with open_workbench(chosen_spec(choice, settings), choice, settings) as workbench:
        for id_, finding in earlier.items():
            with suppress(UnfitProgramError):  # a program that can't be run now is no proof of a repair
                again = shown_again(workbench, finding, unsafe=not finding.is_labelled_safe)
                if again and again.reproducer and finding.reproducer:
                    reproducer = replace(again.reproducer, cause=finding.reproducer.cause)
                    still_there.append(replace(again, reproducer=reproducer))
                else:
                    fixed_ids.append(id_)
    return fixed_ids, still_there


class _KeptJournal(Journal):
    """Lets a sweep go on where a restart of its worker stopped it."""

    def __init__(self, checkpoint: Checkpoint[RuleHunt]) -> None:
        self._checkpoint = checkpoint

    def begin(self, tool: Tool, rules: Sequence[str]) -> Sequence[RuleHunt]:
        done = self._checkpoint.read()
        log.info("Hunting %d rules, of which %d are done", len(rules), len(done))
        return done

    def finished(self, hunted: RuleHunt) -> None:
        if not hunted.trouble:
            self._checkpoint.add(hunted)
