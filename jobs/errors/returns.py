"""Decides whether an error that is seen after its fix was merged has come back, or is from older code."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from fixhunt.domain.result import Problem
from fixhunt.github.pulls import Pull, read_pull
from fixhunt.github.repository import Repository, open_repository
from jobs.errors import groups
from jobs.errors.diagnose import NOT_REOPENED, DiagnoseSpec
from jobs.errors.groups import ErrorGroup, GroupSpec
from jobs.errors.marks import clear_fixed
from jobs.errors.publish import RefreshSpec
from jobs.errors.table import Stage
from jobs.errors.transitions import Change
from jobs.errors.versions import are_ordered, is_newer, refs_of
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.service import Service


class ReturnSpec(GroupSpec):
    """`group` had the events. It is the fixed one, or a duplicate of that."""

    kind = "return"
    label = "Check a fixed error"

    versions: tuple[str, ...]  # that may hold the fix; "" for events without one
    seen_at: datetime

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        group, lead = self._load(service)
        if not (group and lead and lead.pull_number):
            return
        wait = timedelta(hours=service.settings.repair.deploy_hours)
        with open_repository(service.settings.github, lead.ref) as repository:
            pull = read_pull(repository, lead.pull_number)
            is_late = self.seen_at > (pull.merged_at or self.seen_at) + wait
            before = [each.fixed_version or "" for each in (group, lead)]
            excuses = [_excuse(repository, pull, each, before, is_late=is_late) for each in self.versions]
        if all(excuses):
            _note(service, lead, f"It was seen again, but {excuses[-1]}.", RefreshSpec)
            return
        clear_fixed(service, group.fingerprint)
        with service.database.begin() as connection:
            if groups.move_within(connection, lead, Change.RETURNED, remark=""):
                outbox.add(connection, DiagnoseSpec(repository=lead.ref, group=lead.id, returned=True))

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        _, lead = self._load(attempt.service)
        if lead:
            unknown = "It was seen again, and fixhunt could not find out whether that code has the fix."
            _note(attempt.service, lead, f"{unknown} {problem.cause}")

    def _load(self, service: Service) -> tuple[ErrorGroup | None, ErrorGroup | None]:
        group = groups.load(service, self.group)
        return group, group and groups.load(service, group.same_as or group.id, Stage.FIXED)


def _excuse(
    repository: Repository, pull: Pull, version: str, before: Sequence[str], *, is_late: bool
) -> str | None:
    """Why an event of this version does not show that the fix failed. `before` are versions that lack it."""
    from fixhunt.github.merge_base import contains  # the web process must start without git

    for ref in refs_of(version):
        has_fix = contains(repository, ref, pull.merge_commit_sha) if pull.merge_commit_sha else None
        if has_fix is not None:
            return None if has_fix else f"in `{ref}`, which does not contain the fix"
    if comparable := [each for each in before if are_ordered(version, each)]:
        is_new = all(is_newer(version, each) for each in comparable)
        return None if is_new else "in a version from before the fix"
    return None if is_late else "so soon after the merge that the fix may not be deployed yet"


def _note(service: Service, lead: ErrorGroup, remark: str, *then: type[GroupSpec]) -> None:
    known_to_be_back = lead.remark.startswith(NOT_REOPENED)
    groups.move(service, lead, None, *then, remark=lead.remark if known_to_be_back else remark)
