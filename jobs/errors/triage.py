"""Sorts a repository's new error groups into transient ones, duplicates, and those that get an issue."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from fixhunt.domain.result import Problem
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.llm.models import Models
from fixhunt.repair.triage import CountedError, Ruling, triage
from jobs.errors import groups
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.groups import ErrorGroup
from jobs.errors.outages import OutageMemo, postpone
from jobs.errors.publish import RefreshSpec
from jobs.errors.relocation import GuessChecker
from jobs.errors.spending import day_is_spent
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.ledger import ledger_of
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.queue.spec import JobSpec, Lane
from jobs.service import Service

NEW_PER_PROMPT = 20
KNOWN_PER_PROMPT = 30
LONGEST_WAIT_SECONDS = 2 * 60 * 60  # for a provider; then an untriaged issue is better than none
CANCELLED = "Its triage was cancelled. It gets another with its next events, or when its window ends."

# Not a fixed error: one that is like it shows that the fix was not enough.
_KNOWN = (Stage.DIAGNOSING, Stage.REPAIRING, Stage.ISSUE_ONLY, Stage.OFFERED, Stage.DECLINED)


class TriageSpec(JobSpec):
    """The groups are of one repository."""

    kind = "triage"
    label = "Triage errors"
    lane = Lane.CHORES
    seconds = 30 * 60

    groups: tuple[int, ...]

    def perform(self, attempt: Attempt) -> None:
        service, ledger = attempt.service, ledger_of(attempt)
        models = Models(service.settings.llm, ledger.cache, ledger)
        _correct_guesses(service, self)
        for new in _batches(service, self):
            if spent := day_is_spent(service):
                _pass_on(service, new, f"Not triaged, so taken as actionable: {spent}.")
                continue
            here = ErrorGroupRow.repository == new[0].repository
            known = groups.find(service, here, ErrorGroupRow.stage.in_(_KNOWN), limit=KNOWN_PER_PROMPT)
            with interruptible():
                rulings = triage(models, _sightings(new), _sightings(known))
            if models.is_unavailable(Role.FAST) and attempt.recall(OutageMemo).waited < LONGEST_WAIT_SECONDS:
                postpone(
                    attempt, [group for rest in _batches(service, self) for group in rest], models.retry_after
                )
            _store(service, new, rulings)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        for new in _batches(attempt.service, self):
            if attempt.job.cancelled:
                for group in new:
                    groups.move(attempt.service, group, Change.TRIAGE_CANCELLED, remark=CANCELLED)
            else:
                _pass_on(attempt.service, new, f"Not triaged, so taken as actionable. {problem.cause}")


def _correct_guesses(service: Service, spec: TriageSpec) -> None:
    """Before the model compares them with the known errors of the wrong repository."""
    checker = GuessChecker(service)
    with suppress(FixhuntError):  # triage needs no GitHub, and filing checks again
        for batch in _batches(service, spec):
            for group in batch:
                checker.moved(group)


def _batches(service: Service, spec: TriageSpec) -> list[list[ErrorGroup]]:
    untriaged = ErrorGroupRow.stage == Stage.TRIAGING
    if spec.repository:  # one that has moved to another is in a triage of its own
        untriaged &= ErrorGroupRow.repository == spec.repository.full_name.lower()
    ids = [spec.groups[at : at + NEW_PER_PROMPT] for at in range(0, len(spec.groups), NEW_PER_PROMPT)]
    return [batch for some in ids if (batch := groups.find(service, ErrorGroupRow.id.in_(some), untriaged))]


def _sightings(some: Sequence[ErrorGroup]) -> list[CountedError]:
    return [CountedError(each.id, each.event, each.count) for each in sorted(some, key=lambda each: each.id)]


def _pass_on(service: Service, new: Sequence[ErrorGroup], reason: str) -> None:
    _store(service, new, {group.id: Ruling(True, reason) for group in new})


def _store(service: Service, new: Sequence[ErrorGroup], rulings: Mapping[int, Ruling]) -> None:
    with service.database.begin() as connection:
        for group in sorted(new, key=lambda each: each.id):
            ruling = rulings[group.id]
            values = {"reason": ruling.reason, "remark": ""}
            if ruling.same_as is not None and groups.join(connection, group, ruling.same_as, **values):
                outbox.add(connection, RefreshSpec(repository=group.ref, group=ruling.same_as))
            elif ruling.actionable:
                groups.move_within(connection, group, Change.RULED_ACTIONABLE, DiagnoseSpec, **values)
            else:
                groups.move_within(connection, group, Change.RULED_TRANSIENT, **values)
