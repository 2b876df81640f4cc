"""Makes a group's issue say how the group stands."""

from fixhunt.github.comments import put_comment
from fixhunt.github.issues import edit_issue, read_issue
from fixhunt.github.repository import Repository
from fixhunt.report.markdown.error_issue import ErrorSummary, issue_body, status_comment
from jobs.errors import groups
from jobs.errors.groups import ErrorGroup
from jobs.errors.table import ErrorGroupRow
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
    if not (group.issue_number and (issue := read_issue(repository, group.issue_number))):
        return
    standing = standing_of(service, group)
    if group.own_issue and (body := issue_body(standing)).strip() not in issue.body:
        edit_issue(repository, issue.number, marker_of(group), body)
    if group.commented:
        put_comment(repository, issue.number, COMMENT_MARKER, status_comment(standing))
