"""Tries to reproduce and fix a group's error on the default branch, and stores what came of it."""

from dataclasses import replace

from fixhunt.domain.repair import RepairOutcome, RepairResult
from fixhunt.domain.result import Problem
from fixhunt.github.repository import Repository, open_repository
from fixhunt.llm.models import Models
from fixhunt.planning.options import CheckoutOptions, ServiceScan
from fixhunt.sandbox import sandbox_problem
from jobs.errors import groups, slots
from jobs.errors.groups import ErrorGroup, GroupSpec
from jobs.errors.marks import working_on
from jobs.errors.offers import is_wanted, leave_to_people, wait_for_room
from jobs.errors.outages import OutageMemo, postpone
from jobs.errors.publish import RefreshSpec
from jobs.errors.ship import ShipSpec
from jobs.errors.spending import REPAIR_IS_OFF, repair_is_off
from jobs.errors.table import Stage
from jobs.ledger import ledger_of
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.queue.spec import Lane
from jobs.repository_config import read_config

LONGEST_WAIT_SECONDS = 24 * 60 * 60  # for a provider; a repair that waits holds a slot
_NO_PROVIDER = "The model's provider was rate-limited or down for a day, so no repair could be made."
_NO_SANDBOX = (
    "No repair was tried, since the server has no sandbox. Whoever runs it can ask `fixhunt doctor`."
)
_UNFIXED = {
    RepairOutcome.NOT_REPRODUCED: "No test that the model wrote reproduced the error.",
    RepairOutcome.GAVE_UP: "The error was reproduced, but no fix passed every check.",
}


class RepairSpec(GroupSpec):
    kind = "repair"
    label = "Repair"
    routine = False
    lane = Lane.RUNS
    seconds = 2 * 60 * 60

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        if not (group := _unrepaired(attempt, self)):
            return
        refusal = repair_is_off(service)
        if not refusal and sandbox_problem(service.settings.sandbox):
            refusal = _NO_SANDBOX
        if refusal:
            leave_to_people(service, group, refusal)
            return
        if not slots.take(service, group):
            wait_for_room(service, group)
        with open_repository(service.settings.github, group.ref) as repository:
            if is_wanted(service, repository, group):
                if group.remark:
                    groups.move(service, group, None, RefreshSpec, remark="")
                with working_on(service, group.fingerprint):
                    _repair(attempt, repository, group)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        if group := _unrepaired(attempt, self):
            result = RepairResult(problem=problem)
            leave_to_people(attempt.service, group, _unfinished(problem), repair=result)


def _unrepaired(attempt: Attempt, spec: RepairSpec) -> ErrorGroup | None:
    group = groups.load(attempt.service, spec.group, Stage.REPAIRING)
    return group if group and not group.repair else None


def _repair(attempt: Attempt, repository: Repository, group: ErrorGroup) -> None:
    from fixhunt.github.checkout import check_out_default_branch
    from fixhunt.github.parts import fetch_parts
    from fixhunt.repair.pipeline import repair

    service, ledger = attempt.service, ledger_of(attempt)
    models = Models(service.settings.llm, ledger.cache, ledger)
    config = read_config(repository).text
    with interruptible():
        base_sha = check_out_default_branch(repository, attempt.folder)
        parts = fetch_parts(service.settings.github, attempt.folder, repository)
        stranger = ServiceScan(config, f"{repository.details.id}/repair", parts.ids)
        options = CheckoutOptions(directory=attempt.folder, service=stranger)
        result = repair(group.event, options, service.settings, models)
    result = replace(result, notes=parts.notes + result.notes)
    ledger.enter_runs(result.runs)
    if result.outcome is RepairOutcome.FIXED:
        groups.move(service, group, None, ShipSpec, repair=result, base_sha=base_sha)
    elif result.provider_unavailable and attempt.recall(OutageMemo).waited < LONGEST_WAIT_SECONDS:
        postpone(attempt, [group], models.retry_after, RefreshSpec)
    else:
        leave_to_people(
            service, group, _why_unfixed(attempt, result, models), repair=result, base_sha=base_sha
        )


def _why_unfixed(attempt: Attempt, result: RepairResult, models: Models) -> str:
    if result.provider_unavailable:
        return _NO_PROVIDER
    spent, budget = models.spend.total, attempt.service.settings.llm
    if spent.calls >= budget.budget_calls or spent.dollars >= budget.budget_dollars:
        return f"{REPAIR_IS_OFF}: the model budget for this error is spent."
    return _UNFIXED[result.outcome] if result.outcome else _unfinished(result.problem or Problem(""))


def _unfinished(problem: Problem) -> str:
    return f"The repair could not be finished. {problem.cause} {problem.remedy}".strip()
