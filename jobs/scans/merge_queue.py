"""Follows a merge queue, which merges a group of pull requests once its own commit has passed the checks.

A group may hold a fork's code. Someone with write access has queued it, to be merged.
"""

from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from jobs.queue.attempt import Attempt
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import records, unasked
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import MergeGroup, ScanCommand, ScanTarget, VerifyCommand
from jobs.scans.unasked import NOT_CANCELLED


class MergeGroupMemo(Memo):
    key: str = ""  # of the scan that it has decided on


class MergeGroupSpec(JobSpec):
    kind = "merge_group"
    label = "Follow a merge group"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    head_sha: str
    group: MergeGroup
    is_destroyed: bool = False

    def perform(self, attempt: Attempt) -> None:
        if self.is_destroyed:
            of_group = Row.head_sha == self.head_sha, Row.branch == self.group.branch, Row.url.is_(None)
            why = "The merge queue no longer holds this group."
            records.cancel(attempt.service, why, Row.repository_id == self.repository.id, *of_group)
            return
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            _check(attempt, repository, self)


def _check(attempt: Attempt, repository: Repository, spec: MergeGroupSpec) -> None:
    wishes = unasked.read_wishes(repository)
    if wishes.require_verify:
        unverified = ScanTarget(spec.head_sha, VerifyCommand(), merge_group=spec.group)
        unasked.report_unverified(attempt, repository, unverified)
    target = ScanTarget(spec.head_sha, ScanCommand(), automatic=True, merge_group=spec.group)
    if wishes.on_pull_request and not attempt.recall(MergeGroupMemo).key:
        attempt.remember(MergeGroupMemo(key=unasked.new_key(attempt, target, NOT_CANCELLED)))
    if key := attempt.recall(MergeGroupMemo).key:
        start_scan(attempt, repository, target, key=key)
