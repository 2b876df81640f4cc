"""Runs the engine's hunt for a job, and logs how far it has got."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fixhunt.assistance.assistant import open_assistant
from fixhunt.assistance.hunts import hunt_with
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.errors import FixhuntError
from fixhunt.github.repository import open_repository
from fixhunt.hunting.options import ONE_RULE_EFFORT, HuntOptions, Journal
from fixhunt.hunting.workbench import ToolChoice
from jobs.hunts.linted import fetch_linted
from jobs.ledger import ledger_of
from jobs.queue.attempt import Attempt, enter_stage

if TYPE_CHECKING:
    from jobs.hunts.hunt import HuntSpec

log = logging.getLogger(__name__)


def hunt_options(attempt: Attempt, spec: "HuntSpec") -> HuntOptions:
    tool, release, unsafe = spec.tool, spec.release, spec.unsafe
    if spec.repository and not tool:
        with open_repository(attempt.service.settings.github, spec.repository) as repository:
            linted = fetch_linted(attempt, repository)
        tool, release = linted.spec.id, release or linted.release.version
        unsafe = linted.unsafe if unsafe is None else unsafe
    choice = ToolChoice(tool, tool_version=release, service=True)
    return HuntOptions(choice, rules=(spec.rule,), unsafe=bool(unsafe), effort=ONE_RULE_EFFORT)


def run_hunt(attempt: Attempt, options: HuntOptions, rule: str) -> HuntResult:
    settings, choice = attempt.service.settings, options.choice
    enter_stage(attempt, f"Preparing {choice.tool} {choice.tool_version or 'in its default release'}")
    with open_assistant(settings, ledger_of(attempt), judge=True, upstream=True) as assistant:
        return hunt_with(assistant, options, settings, _LoggedJournal(attempt, rule))


class _LoggedJournal(Journal):
    def __init__(self, attempt: Attempt, name: str) -> None:
        self._attempt = attempt
        self._name = name

    def begin(self, tool: Tool, rules: Sequence[str]) -> Sequence[RuleHunt]:
        if len(rules) > 1:  # a sweep would hold a worker for hours
            raise FixhuntError(
                f"{self._name} stands for {len(rules)} rules of {tool.id} {tool.version} that have a fix.",
                f"Name one, as in {', '.join(rules[:5])}.",
            )
        enter_stage(self._attempt, f"Hunting {rules[0]} of {tool.id} {tool.version}")
        return ()

    def finished(self, hunted: RuleHunt) -> None:
        log.info("Tried %d programs, of which %d ran and got a fix", hunted.programs, hunted.fixed)
        if hunted.shown:
            enter_stage(self._attempt, "Grading what was found, and searching for it upstream")
