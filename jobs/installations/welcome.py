"""Tells a new repository, in a check run, of the known findings in the rules that it enables.

Repositories are welcomed one at a time, and only when nobody waits.
GitHub lets an installation create content 80 times a minute and 500 times an hour, and a check run takes two
requests. Each welcome moves its installation's `paced_until` on, and none starts while that is more than
`BURST` ahead. So there are at most 21 check runs in a minute and 120 in an hour.
"""

import logging
from datetime import datetime, timedelta

from sqlalchemy import Connection, exists, func, select, true, update

from fixhunt.domain.result import Problem
from fixhunt.errors import BusyError, FixhuntError
from fixhunt.github.api import GitHubError, repeat
from fixhunt.github.checks import CheckConclusion, CheckReport, CheckRun
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.report.markdown.rendering import renderer
from fixhunt.report.phrases import counted
from fixhunt.sandbox import sandbox_problem
from jobs.columns import now
from jobs.hunts.risk_text import risk_markdown
from jobs.links import job_url
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import IS_UNFINISHED, JobState, JobView
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.service import Service

render = renderer("jobs.installations")

NAME = "fixhunt risk"

log = logging.getLogger(__name__)


class WelcomeMemo(Memo):
    """The check run that is to be published."""

    sha: str = ""
    title: str = ""
    summary: str = ""


class WelcomeSpec(JobSpec):
    """Tell a new repository of the known findings in the rules that it enables."""

    kind = "welcome"
    label = "First risk check"
    lane = Lane.CHORES
    seconds = 10 * 60

    repository: RepositoryRef
    rerun_sha: str | None = None  # someone pressed "Re-run" on this commit, and gets an answer in any case

    def perform(self, attempt: Attempt) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            try:
                if not attempt.recall(WelcomeMemo).summary:
                    _look(attempt, repository, self.rerun_sha)
            except FixhuntError as error:
                if isinstance(error, BusyError) or (isinstance(error, GitHubError) and error.transient):
                    raise
                # Most repositories have no linter that we know, and nobody asked.
                log.info("No risk check for %s. %s", repository.full_name, error.cause)
                _note_failure(attempt, self, Problem(error.cause, error.remedy))
            if attempt.recall(WelcomeMemo).summary:
                _publish(attempt, repository, self)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        """Only so that no check run stays queued for ever, and no re-run unanswered."""
        _note_failure(attempt, self, problem)
        if attempt.recall(WelcomeMemo).summary:
            self.perform(attempt)


def _note_failure(attempt: Attempt, spec: WelcomeSpec, problem: Problem) -> None:
    if spec.rerun_sha and not attempt.recall(WelcomeMemo).summary:
        summary = render("risk_failed", problem=problem)
        attempt.remember(
            WelcomeMemo(sha=spec.rerun_sha, title="The rules could not be listed", summary=summary)
        )


def _look(attempt: Attempt, repository: Repository, rerun_sha: str | None) -> None:
    from jobs.hunts.linted import assess, fetch_linted, risk_of

    if problem := sandbox_problem(attempt.service.settings.sandbox):
        raise FixhuntError(problem.cause)
    repository.require_writable()
    sha = rerun_sha or _head(attempt, repository)
    with interruptible():
        if rerun_sha:
            risk = risk_of(fetch_linted(attempt, repository, sha), attempt.service.settings)
        else:
            risk = assess(attempt, repository, sha)
    if risk.rules or rerun_sha:
        title = f"{counted(len(risk.rules), 'enabled rule')} with a fix that is known to go wrong"
        attempt.remember(WelcomeMemo(sha=sha, title=title, summary=risk_markdown(risk)))


def _head(attempt: Attempt, repository: Repository) -> str:
    """Asked of git, which draws on no rate limit."""
    from fixhunt.github.git import Git

    git = Git.create(repository, attempt.folder / "no checkout")
    if listed := repeat(lambda: git.remote("ls-remote", "--", git.url, "HEAD")):
        return listed.split()[0]
    raise FixhuntError("It has no commit yet.")


def _publish(attempt: Attempt, repository: Repository, spec: WelcomeSpec) -> None:
    service, memo = attempt.service, attempt.recall(WelcomeMemo)
    with service.database.begin() as connection:
        charge(connection, spec.repository.installation_id, CHECK_RUN)
    # Named after the repository, so that installing again on the same commit adds no second one.
    external_id = risk_run_id(spec.repository.id) + (f" {attempt.job.id}" if spec.rerun_sha else "")
    check = CheckRun.queue(repository, memo.sha, external_id=external_id, name=NAME)
    report = CheckReport(CheckConclusion.NEUTRAL, memo.title, memo.summary)
    check.complete(report, details_url=job_url(service.settings, attempt.job.id) or repository.web_url)


def risk_run_id(repository_id: int | None) -> str:
    """The external id of a repository's first risk check, and the start of each re-run's."""
    return f"risk-{repository_id}"


LOOK = timedelta(seconds=9)
CHECK_RUN = timedelta(seconds=27)  # on top of the look
BURST = 19 * (LOOK + CHECK_RUN)


def welcome_next(service: Service) -> None:
    moment = now()
    people_wait = exists().where(JobView.state == JobState.QUEUED, JobView.lane != Lane.CHORES)
    under_way = exists().where(
        IS_UNFINISHED,
        JobView.kind == WelcomeSpec.kind,
        JobView.installation_id == InstallationRow.id,
    )
    first_due = (
        select(func.min(RepositoryRow.id))
        .where(RepositoryRow.risk_due == true(), RepositoryRow.installation_id == InstallationRow.id)
        .scalar_subquery()
    )
    ready = select(InstallationRow.id, first_due).where(
        first_due.is_not(None),
        ~InstallationRow.suspended,
        InstallationRow.paced_until <= moment + BURST,
        ~under_way,
    )
    with service.database.connect() as connection:
        due = [] if connection.scalar(select(people_wait)) else connection.execute(ready).all()
    for installation_id, repository_id in due:
        with service.database.begin() as connection:
            taken = update(RepositoryRow).filter_by(id=repository_id, risk_due=True).values(risk_due=False)
            if name := connection.scalar(
                taken.returning(RepositoryRow.full_name)
            ):  # else another clock has it
                charge(connection, installation_id, LOOK)
                outbox.add(
                    connection, WelcomeSpec(repository=RepositoryRef(installation_id, repository_id, name))
                )


def charge(connection: Connection, installation_id: int | None, cost: timedelta) -> None:
    until: datetime | None = connection.scalar(
        select(InstallationRow.paced_until).filter_by(id=installation_id)
    )
    if until:
        later = max(until, now()) + cost
        connection.execute(update(InstallationRow).filter_by(id=installation_id).values(paced_until=later))
