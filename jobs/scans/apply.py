"""Offers a scan's safe patch: as a pull request, a commit, suggested changes or a download."""

import logging
from functools import partial

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckRun
from fixhunt.github.heads import Head, default_branch_tip, read_head
from fixhunt.github.pulls import BRANCH_PREFIX, put_pull
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.github.reviews import create_review, read_diffs
from fixhunt.report.markdown.rendering import renderer
from jobs.queue.attempt import Attempt
from jobs.queue.exclusion import alone
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import patch_text, records
from jobs.scans.patch_links import patch_url
from jobs.scans.records import UNDER_WAY, StoredScan
from jobs.scans.suggestions import UnsuggestableError, suggestions_for
from jobs.scans.table import RepositoryScanRow as Row
from jobs.status_comment import StatusComment, queued, tell

log = logging.getLogger(__name__)
render = renderer("jobs.scans")


class ApplyMemo(Memo):
    told: bool = False  # that the push is queued
    opened: str = ""  # the answer, once the pull request or the commit exists
    adding: str = ""  # the job of the scan whose patch may be on the branch already


class ApplySpec(JobSpec):
    """Someone with write access asked for the safe patch."""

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
    if spec.here and not number:
        return _refusal("no_pull")
    head = read_head(repository, number) if number else None
    if head and not head.is_open:
        return _refusal("closed")
    # An earlier attempt's own commit must not make its scan stale, nor lead on to a newer scan's patch.
    adding = attempt.recall(ApplyMemo).adding
    begun = records.newest(database, Row.job_id == adding) if adding else None
    if begun:
        return _offer(attempt, repository, spec, begun, head)
    tip = head.sha if head else default_branch_tip(repository)
    scans = records.of_branch(spec.repository.id, number)
    if spec.scan_task_id:
        scans &= Row.job_id == spec.scan_task_id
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
    """Hands the scan's patch over in the best way that is open."""
    # Only workers load git.
    from fixhunt.github.commits import UnfitPatchError
    from fixhunt.github.push import BranchTakenError, ProtectedPathError, PushRefusedError

    service, target = attempt.service, record.target
    result = record.result(service.database)
    if not (result and result.safe_patch):
        return _refusal("empty", result=result)
    download = partial(
        patch_text.download, result, sha=target.head_sha, url=patch_url(service.settings, record)
    )
    if head and head.is_fork_of(spec.repository):
        try:
            return (
                _suggest(repository, spec.status.number, record, result)
                if spec.here
                else download(why="fork")
            )
        except UnsuggestableError as error:
            return download(why="fork", reason=str(error))
    if not spec.push:
        return None
    branch = f"{BRANCH_PREFIX}safe-fixes-{target.pull_number or 'default'}"
    try:
        if head and spec.here:
            answer = _add(attempt, repository, record, result, head.branch)
        else:
            base = head.branch if head else repository.details.default_branch
            answer = _open(attempt, repository, record, result, branch, base)
    except BranchTakenError:
        return (
            _refusal("moved", scanned=target.head_sha) if spec.here else download(why="taken", branch=branch)
        )
    except ProtectedPathError:
        return download(why="protected")
    except (PushRefusedError, UnfitPatchError) as error:
        log.warning("%s %s", error.cause, error.detail)
        return download(why="refused", reason=f"{error.cause} {error.remedy}")
    attempt.remember(ApplyMemo(opened=answer))
    return answer


def _open(
    attempt: Attempt, repository: Repository, record: StoredScan, result: ScanResult, branch: str, base: str
) -> str:
    """Opens or updates the pull request from our own branch."""
    from fixhunt.github.push import push_patch

    sha, title = record.target.head_sha, patch_text.title(result)
    check_url = CheckRun(repository, record.check_run_id).url if record.check_run_id else None
    body = patch_text.pull_body(result, sha=sha, check_url=check_url)
    with alone(attempt, f"apply:{repository.details.id}:{branch}"):
        push_patch(
            repository,
            base=sha,
            patch=result.safe_patch,
            branch=branch,
            message=title,
            scratch=attempt.folder,
        )
        pull = put_pull(repository, branch, title, body, base=base)
    return patch_text.opened(result, url=pull.url, base=base)


def _add(
    attempt: Attempt, repository: Repository, record: StoredScan, result: ScanResult, branch: str
) -> str:
    """Adds one commit to the pull request's own branch."""
    from fixhunt.github.push import add_commit

    attempt.remember(ApplyMemo(adding=record.job_id))
    commit = add_commit(
        repository,
        base=record.target.head_sha,
        patch=result.safe_patch,
        branch=branch,
        message=patch_text.title(result),
        scratch=attempt.folder,
    )
    return patch_text.added(result, branch=branch, commit=commit)


def _suggest(repository: Repository, number: int, record: StoredScan, result: ScanResult) -> str:
    """Leaves one review for each scan, with the whole patch as suggested changes."""
    sha = record.target.head_sha
    suggestions = suggestions_for(result.safe_patch, read_diffs(repository, number))
    try:
        review = create_review(
            repository,
            number,
            sha=sha,
            marker=f"suggestions:{record.job_id}",
            markdown=patch_text.review_body(result, sha=sha, count=len(suggestions)),
            comments=patch_text.review_comments(suggestions),
        )
    except GitHubError as error:
        if error.transient:
            raise
        log.warning("%s", error.cause)
        raise UnsuggestableError("GitHub refused the review") from error
    return patch_text.suggested(result, url=review.url, count=len(suggestions))


def _refusal(why: str, **values: object) -> str:
    return render("apply_refused", why=why, **values)
