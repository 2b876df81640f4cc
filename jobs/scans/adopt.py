"""Offers what `/fixhunt adopt` found as one pull request: the linter's new configuration, and its fixes."""

import logging
from functools import partial

from fixhunt.domain.adoption import Adoption
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.checks import CheckRun
from fixhunt.github.pulls import BRANCH_PREFIX, put_pull
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.report.adoption import adoption_headline
from fixhunt.report.markdown.adoption import adoption_summary
from fixhunt.report.markdown.rendering import renderer
from fixhunt.report.phrases import counted
from jobs.queue.attempt import Attempt
from jobs.queue.exclusion import alone
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import patch_text, records
from jobs.scans.patch_links import patch_url
from jobs.scans.records import StoredScan
from jobs.scans.table import RepositoryScanRow as Row
from jobs.status_comment import StatusComment, ending, say, tell

BRANCH = f"{BRANCH_PREFIX}adopt-rules"

render = renderer("jobs.scans")

log = logging.getLogger(__name__)


class OfferAdoptionSpec(JobSpec):
    """A job of its own, so that no retry of the push repeats the scan or holds one of its workers."""

    kind = "offer_adoption"
    label = "Offer rules to adopt"
    routine = False
    lane = Lane.CHORES
    seconds = 20 * 60

    repository: RepositoryRef
    status: StatusComment | None
    scan_task_id: str

    def perform(self, attempt: Attempt) -> None:
        database = attempt.service.database
        record = records.newest(database, Row.job_id == self.scan_task_id)
        result = record.result(database) if record else None
        if not (record and result):
            return  # the App was uninstalled
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            with alone(attempt, f"adopt:{self.repository.id}"):
                answer = _offer(attempt, repository, record, result)
            tell(repository, self.status, answer)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        say(attempt, self.repository, self.status, ending(attempt, "adopt", problem))


def _offer(attempt: Attempt, repository: Repository, record: StoredScan, result: ScanResult) -> str:
    """Opens or updates the pull request, and returns the answer. Safe to repeat."""
    # Only workers load git.
    from fixhunt.github.commits import UnfitPatchError
    from fixhunt.github.push import BranchTakenError, ProtectedPathError, PushRefusedError, push_patch

    sha, title = record.target.head_sha, _title(result)
    check_url = CheckRun(repository, record.check_run_id).url if record.check_run_id else None
    answer = partial(
        render, "adopt_offered", headline=adoption_headline(result), sha=sha, check_url=check_url
    )
    if _is_superseded(attempt, record):
        return answer(url=None)
    url = patch_url(attempt.service.settings, record)
    download = partial(patch_text.download, result, sha=sha, url=url, branch=BRANCH)
    try:
        push_patch(
            repository,
            base=sha,
            patch=result.safe_patch,
            branch=BRANCH,
            message=title,
            scratch=attempt.folder,
        )
    except BranchTakenError:
        return download(why="taken")
    except ProtectedPathError:
        return download(why="protected")
    except (PushRefusedError, UnfitPatchError) as error:
        log.warning("%s %s", error.cause, error.detail)
        return download(why="refused", reason=f"{error.cause} {error.remedy}")
    body = f"{adoption_summary(result)}\n{render('adopt_pull', sha=sha)}"
    pull = put_pull(repository, BRANCH, title, body, base=repository.details.default_branch)
    return answer(url=pull.url)


def _is_superseded(attempt: Attempt, record: StoredScan) -> bool:
    """Whether an adoption that was asked for later has a patch, which the one pull request is for."""
    database = attempt.service.database
    adoptions = records.of_pull(attempt.job.repository.id, None), records.of_command("adopt")
    later = records.find(database, *adoptions, Row.created_at > record.created_at)
    results = (each.result(database) for each in later)
    return any(result and result.safe_patch for result in results)


def _title(result: ScanResult) -> str:
    adoption = result.adoption or Adoption()
    rules = counted(len(adoption.adopted), "more rule") + (f" of {result.tool.id}" if result.tool else "")
    return f"Prepare for {rules}" if adoption.lines_to_add else f"Turn on {rules}"
