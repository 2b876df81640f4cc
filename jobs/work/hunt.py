"""Hunts one rule, and puts what it finds into the bank."""

import logging
from collections.abc import Sequence

from fixhunt.assistance.assistant import open_assistant
from fixhunt.assistance.hunts import hunt_with
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import Problem, Tool
from fixhunt.errors import FixhuntError
from fixhunt.github.repository import open_repository
from fixhunt.hunting.options import ONE_RULE_EFFORT, HuntOptions, Journal
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.report.hunt import headline
from fixhunt.report.markdown.hunt import hunt_markdown
from fixhunt.sandbox import sandbox_problem
from fixhunt.store.bank import keep_hunt
from jobs.commands.orders import HuntOrder
from jobs.commands.risk import fetch_linted
from jobs.commands.telling import ending, progress, say
from jobs.ledger import ledger_of
from jobs.logs.stages import enter_stage
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: HuntOrder) -> None:
    """The memo gets a one-line `summary`, the `answer` in Markdown, and the facts that `_keep` lists."""
    if "answer" not in attempt.memo:
        if problem := sandbox_problem():
            raise problem.as_error()
        _say(attempt, order, progress(attempt, f"hunt {order.rule}", "running"))
        with interruptible():
            result = _hunt(attempt, _options(attempt, order), order.rule)
        _keep(attempt, result)
    _say(attempt, order, attempt.memo["answer"])


def give_up(attempt: Attempt, order: HuntOrder, problem: Problem) -> None:
    _say(attempt, order, attempt.memo.get("answer") or ending(attempt, f"hunt {order.rule}", problem))


def suspend(attempt: Attempt, order: HuntOrder) -> None:
    _say(attempt, order, attempt.memo.get("answer") or progress(attempt, f"hunt {order.rule}", "paused"))


def _say(attempt: Attempt, order: HuntOrder, markdown: str) -> None:
    say(attempt, order.repository, order.status, markdown)


def _options(attempt: Attempt, order: HuntOrder) -> HuntOptions:
    tool, release, unsafe = order.tool, order.release, order.unsafe
    if order.repository and not tool:
        with open_repository(attempt.service.settings.github, order.repository) as repository:
            linted = fetch_linted(attempt, repository)
        tool, release = linted.spec.id, release or linted.release.version
        unsafe = linted.unsafe if unsafe is None else unsafe
    choice = ToolChoice(tool, tool_version=release, service=True)
    return HuntOptions(choice, rules=(order.rule,), unsafe=bool(unsafe), effort=ONE_RULE_EFFORT)


def _hunt(attempt: Attempt, options: HuntOptions, rule: str) -> HuntResult:
    settings, choice = attempt.service.settings, options.choice
    enter_stage(attempt, f"Preparing {choice.tool} {choice.tool_version or 'in its default release'}")
    with open_assistant(settings, ledger_of(attempt), judge=True, upstream=True) as assistant:
        return hunt_with(assistant, options, settings, _LoggedJournal(attempt, rule))


def _keep(attempt: Attempt, result: HuntResult) -> None:
    """Before GitHub hears of it, so that no outage costs the hunt."""
    if (problem := result.problem) and not result.findings:
        raise problem.as_error()
    assert result.tool is not None
    finding_ids = keep_hunt(attempt.service.database, result)
    log.info("%s", summary := headline(result))
    attempt.remember(
        summary=summary,
        answer=hunt_markdown(result),
        tool=result.tool.id,
        release=result.tool.version,
        findings=len(result.findings),
        finding_ids=finding_ids,
        programs=sum(rule.programs for rule in result.rules),
        fixed=sum(rule.fixed for rule in result.rules),
        notes=[*result.notes, *([problem.cause] if problem else [])],
    )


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
