"""Makes a group's issue say how the group stands, and keeps it current by edits."""

from fixhunt.github.comments import put_comment
from fixhunt.github.issues import edit_issue, read_issue
from fixhunt.github.repository import Repository, open_repository
from jobs.errors import groups
from jobs.errors.groups import ErrorGroup, GroupSpec
from jobs.errors.issue_text import ErrorSummary, issue_body, status_comment
from jobs.errors.spending import REPAIR_IS_OFF, repair_is_off
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.queue.attempt import Attempt, NotYetError
from jobs.service import Service

COMMENT_MARKER = "repair"


def marker_of(group: ErrorGroup) -> str:
    return f"error:{group.fingerprint}"


def standing_of(service: Service, group: ErrorGroup) -> ErrorSummary:
    duplicates = groups.find(service, ErrorGroupRow.same_as == group.id)
    family = [group, *duplicates]
    return ErrorSummary(
        event=group.event,
        count=sum(each.count for each in family),
        first_seen=min(each.first_seen for each in family),
        last_seen=max(each.last_seen for each in family),
        stage=group.stage,
        reason=group.reason,
        remark=group.remark,
        duplicates=[each.event for each in sorted(duplicates, key=lambda each: each.id)],
        returned=group.returns > 0,
        pull_number=group.pull_number,
        repair=group.repair,
    )


def publish(service: Service, repository: Repository, group: ErrorGroup) -> None:
    issue = read_issue(repository, group.issue_number) if group.issue_number else None
    if not issue:
        return
    standing = standing_of(service, group)
    body = issue_body(standing)
    if group.own_issue and body.strip() not in issue.body:
        edit_issue(repository, issue.number, marker_of(group), body)
    if group.commented:
        put_comment(repository, issue.number, COMMENT_MARKER, status_comment(standing))


PAUSE_SECONDS = 5


class RefreshSpec(GroupSpec):
    kind = "refresh"
    label = "Update an error's issue"

    def perform(self, attempt: Attempt) -> None:
        from jobs.errors.diagnose import DiagnoseSpec  # which imports this module

        service = attempt.service
        group = groups.load(service, self.group)
        if not (group and group.issue_number) or group.stage == Stage.DIAGNOSING:
            return
        if group.remark.startswith(REPAIR_IS_OFF) and not group.repair and not repair_is_off(service):
            groups.move(service, group, Change.REPAIR_TURNED_ON, DiagnoseSpec)
            return
        with open_repository(service.settings.github, group.ref) as repository:
            publish(service, repository, group)
        since = groups.load(service, group.id)
        if since and since.stage != group.stage:
            raise NotYetError(PAUSE_SECONDS)  # this edit may have overwritten a newer one
