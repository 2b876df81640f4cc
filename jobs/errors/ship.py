"""Pushes a verified patch, and opens its pull request."""

from fixhunt.domain.result import Problem
from fixhunt.github.pulls import create_pull
from fixhunt.github.repository import open_repository
from jobs.errors import groups
from jobs.errors.groups import GroupSpec
from jobs.errors.issue_text import commit_message, pull_body, pull_title
from jobs.errors.marks import working_on
from jobs.errors.offers import branch_of, follow, is_wanted, leave_to_people
from jobs.errors.table import Stage
from jobs.queue.attempt import Attempt


class ShipSpec(GroupSpec):
    kind = "ship"
    label = "Offer a repair"
    routine = False
    seconds = 30 * 60

    def perform(self, attempt: Attempt) -> None:
        from fixhunt.github.push import push_patch

        service = attempt.service
        group = groups.load(service, self.group, Stage.REPAIRING)
        if not (group and group.repair and group.base_sha and group.issue_number):
            return
        event, result, branch = group.event, group.repair, branch_of(group)
        with (
            open_repository(service.settings.github, group.ref) as repository,
            working_on(service, group.fingerprint),
        ):
            if not is_wanted(service, repository, group):
                return
            message = commit_message(event, result, group.issue_number)
            push_patch(
                repository,
                base=group.base_sha,
                patch=result.patch,
                branch=branch,
                message=message,
                scratch=attempt.folder,
            )
            body = pull_body(event, result, group.issue_number, group.base_sha)
            follow(service, group, create_pull(repository, branch, pull_title(event, result), body))

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        if group := groups.load(attempt.service, self.group, Stage.REPAIRING):
            remark = f"A fix was verified, but could not be offered. {problem.cause} {problem.remedy}"
            leave_to_people(attempt.service, group, remark.strip())
