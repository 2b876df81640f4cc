"""Offers a scan's safe patch: as a pull request or, where the App may not push it, to download."""

from fixhunt.domain.result import Problem
from fixhunt.github.checks import CheckRun
from fixhunt.github.heads import Head, default_branch_tip, read_head
from fixhunt.github.pulls import BRANCH_PREFIX, put_pull
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.report.markdown.rendering import renderer
from jobs.queue.attempt import Attempt
from jobs.queue.exclusion import alone
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import patch_text, records
from jobs.scans.records import UNDER_WAY, StoredScan, patch_url
from jobs.scans.table import RepositoryScanRow as Row
from jobs.status_comment import StatusComment, queued, tell

render = renderer("jobs.scans")


class ApplyMemo(Memo):
    told: bool = False  # that the push is queued
    opened: str = ""  # the answer, once the pull request exists


class ApplySpec(JobSpec):
    """Someone with write access asked for the safe patch as a pull request."""

    kind = "apply"
    label = "Apply the safe patch"
    routine = False
    lane = Lane.ANSWERS

    repository: RepositoryRef
    status: StatusComment
    scan_task_id: str | None = None  # a button is about its own scan, a comment about the latest
    here: bool = False  # on the pull request itself, instead of in a new one
    push: bool = False

    def limits(self) -> tuple[Lane, int]:
        """A push needs a checkout, which would hold up other answers."""
        return (Lane.CHORES, 20 * 60) if self.push else super().limits()

    def perform(self, attempt: Attempt) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            if not attempt.recall(ApplyMemo).told:  # once only, lest a retry write over the push's result
                answer = _answer(attempt, repository, self)
                tell(repository, self.status, answer or queued("apply"))
                if answer:
                    return
                attempt.remember(ApplyMemo(told=True))
        attempt.then(self.model_copy(update={"push": True}))

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            tell(repository, self.status, _refusal("failed", problem=problem))


def _answer(attempt: Attempt, repository: Repository, spec: ApplySpec) -> str | None:
    """None if it takes a push, and this job is not the one to make it."""
    if opened := attempt.recall(ApplyMemo).opened:
        return opened
    database, number = attempt.service.database, spec.status.number if spec.status.is_pull else None
    head = read_head(repository, number) if number else None
    if head and not head.is_open:
        return _refusal("closed")
    tip = head.sha if head else default_branch_tip(repository)
    scans = records.of_branch(spec.repository.id, number)
    if spec.scan_task_id:
        scans &= Row.task_id == spec.scan_task_id
    current, stored = Row.head_sha == tip, Row.scan_id.is_not(None)
    if records.newest(database, scans, current, ~stored, UNDER_WAY):
        return _refusal("running", tip=tip)
    record = records.newest(database, scans, current, stored) or records.newest(database, scans, stored)
    if not record:
        return _refusal("unscanned", is_pull=bool(number))
    if record.target.head_sha != tip:
        return _refusal("stale", scanned=record.target.head_sha, tip=tip)
    return _offer(attempt, repository, spec, record, head)


def _offer(
    attempt: Attempt, repository: Repository, spec: ApplySpec, record: StoredScan, head: Head | None
) -> str | None:
    from fixhunt.github.push import BranchTakenError, ProtectedPathError, push_patch

    service, target = attempt.service, record.target
    result = record.result(service.database)
    if not (result and result.safe_patch):
        return _refusal("empty", result=result)
    url = patch_url(service.settings, record)
    if head and head.is_fork_of(spec.repository):
        return patch_text.download(result, why="fork", sha=target.head_sha, url=url)
    if not spec.push:
        return None
    branch = f"{BRANCH_PREFIX}safe-fixes-{target.pull_number or 'default'}"
    base, title = head.branch if head else repository.details.default_branch, patch_text.title(result)
    check_url = CheckRun(repository, record.check_run_id).url if record.check_run_id else None
    body = patch_text.pull_body(result, sha=target.head_sha, check_url=check_url)
    with alone(attempt, f"apply:{spec.repository.id}:{branch}"):
        try:
            push_patch(
                repository,
                base=target.head_sha,
                patch=result.safe_patch,
                branch=branch,
                message=title,
                scratch=attempt.folder,
            )
        except (BranchTakenError, ProtectedPathError) as error:
            why = "taken" if isinstance(error, BranchTakenError) else "protected"
            return patch_text.download(result, why=why, sha=target.head_sha, url=url, branch=branch)
        pull = put_pull(repository, branch, title, body, base=base)
    answer = patch_text.opened(result, url=pull.url, base=base)
    attempt.remember(ApplyMemo(opened=answer))
    return answer


def _refusal(why: str, **values: object) -> str:
    return render("apply_refused", why=why, **values)
