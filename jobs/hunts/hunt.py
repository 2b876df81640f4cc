"""Hunts one rule, and puts what it finds into the bank."""

import logging
from collections.abc import Sequence

from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult
from fixhunt.domain.result import Problem
from fixhunt.report.hunt import headline
from fixhunt.sandbox import sandbox_problem
from jobs.hunts.hunt_text import hunt_markdown
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.status_comment import StatusComment, ending, progress, say

log = logging.getLogger(__name__)


class HuntMemo(Memo):
    answer: str = ""  # in Markdown
    summary: str = ""  # one line
    tool: str = ""
    release: str = ""
    findings: int = 0
    finding_ids: Sequence[int] = ()
    known_of: str = ""  # the rule, if it showed nothing now but has findings in this release
    only_unsafe: bool = False
    programs: int = 0
    fixed: int = 0
    notes: Sequence[str] = ()


class HuntSpec(JobSpec):
    """What is left at None comes from the repository's default branch. With none, `tool` is needed."""

    kind = "hunt"
    label = "Hunt"
    routine = False
    lane = Lane.RUNS
    seconds = 30 * 60

    rule: str
    tool: str | None = None
    release: str | None = None
    unsafe: bool | None = None
    status: StatusComment | None = None

    def perform(self, attempt: Attempt) -> None:
        from jobs.hunts.running import hunt_options, run_hunt

        if not attempt.recall(HuntMemo).answer:
            if problem := sandbox_problem(attempt.service.settings.sandbox):
                raise problem.as_error()
            _say(attempt, self, progress(attempt, f"hunt {self.rule}", "running"))
            with interruptible():
                result = run_hunt(attempt, hunt_options(attempt, self), self.rule)
            _keep(attempt, result)
        _say(attempt, self, attempt.recall(HuntMemo).answer)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        _say(attempt, self, attempt.recall(HuntMemo).answer or ending(attempt, f"hunt {self.rule}", problem))

    def suspend(self, attempt: Attempt) -> None:
        _say(
            attempt, self, attempt.recall(HuntMemo).answer or progress(attempt, f"hunt {self.rule}", "paused")
        )


def _say(attempt: Attempt, spec: HuntSpec, markdown: str) -> None:
    say(attempt, spec.repository, spec.status, markdown)


def _keep(attempt: Attempt, result: HuntResult) -> None:
    """Before GitHub hears of it, so that no outage costs the hunt."""
    from fixhunt.store.bank_rows import keep_hunt

    problem = result.problem
    if problem and not result.findings:
        raise problem.as_error()
    assert result.tool is not None
    finding_ids = keep_hunt(attempt.service.database, result)
    summary = headline(result)
    log.info("%s", summary)
    attempt.remember(
        HuntMemo(
            summary=summary,
            answer=hunt_markdown(result),
            tool=result.tool.id,
            release=result.tool.version,
            findings=len(result.findings),
            finding_ids=finding_ids,
            known_of=result.known[0].rule if result.known else "",
            only_unsafe=any(rule.remark == ONLY_UNSAFE for rule in result.rules),
            programs=sum(rule.programs for rule in result.rules),
            fixed=sum(rule.fixed for rule in result.rules),
            notes=[*result.notes, *([problem.cause] if problem else [])],
        )
    )
