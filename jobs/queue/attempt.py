"""One attempt at a job: claiming it, what it remembers for the next one, and how it ends.

Pauses and strikes are kept here and not in RQ's retries, which live in Redis: the promises are that Redis may
lose its data, and that a job which is given up still says why.
"""

import logging
import random
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.domain.text import encodable
from jobs.columns import now
from jobs.queue.dispatch import submit
from jobs.queue.fairness import stands_back
from jobs.queue.memo import EnteredStage, M, Memo
from jobs.queue.outbox import Job, spec_columns
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from jobs.service import Service

_COLUMNS = [getattr(JobRow, each.name) for each in fields(Job)]
MAX_STRIKES = 20  # with their pauses, an outage of about two hours
MAX_STRIKES_TO_TELL = 300  # about two days, lest a check run stay in progress for good
CRASH_STRIKES = 5
MAX_PAUSE_SECONDS = 15 * 60


class SupersededError(BaseException):
    """Another worker has the job now, or it was deleted. No handler of failures may swallow this."""


class NotYetError(Exception):
    """A job raises this to be run again later, with nothing held against it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(slots=True)
class Attempt:
    service: Service
    job: Job
    _memo: dict[str, Any] = field(init=False)  # what earlier attempts and this one have remembered

    def __post_init__(self) -> None:
        self._memo = dict(self.job.memo)

    @classmethod
    def claim(cls, service: Service, job_id: str, lane: str) -> "Attempt | None":
        """None if the job has left that lane's queue: RQ's jobs may outlive or repeat a job."""
        if stands_back(service, job_id, lane):
            return None
        claimed = (
            update(JobRow)
            .where(JobRow.id == job_id, JobRow.state == JobState.QUEUED, JobRow.lane == lane)
            .values(state=JobState.RUNNING, attempts=JobRow.attempts + 1, started_at=now(), **_lease(service))
        )
        with service.database.begin() as connection:
            row = connection.execute(claimed.returning(*_COLUMNS)).first()
        return cls(service, Job.of(row)) if row else None

    @property
    def folder(self) -> Path:
        """For a checkout. It doesn't exist yet, and is removed when the attempt ends, however it does."""
        return self.service.checkouts / f"task-{self.job.id}-{self.job.attempts}"

    def look_up(self) -> JobSpec:
        """The job's spec, with its repository as that stands now. A change is stored with the job."""
        with self.service.database.connect() as connection:
            asked_at = connection.scalar(select(JobRow.created_at).filter_by(id=self.job.id))
        if not asked_at:
            raise SupersededError
        asked = self.job.read_spec()
        spec = asked.looked_up(self.service, asked_at)
        if spec != asked:
            columns = spec_columns(spec)
            self._write(**columns)
            self.job = replace(self.job, spec=columns["spec"], account=columns["account"])
        return spec

    def recall(self, memo: type[M]) -> M:
        return memo.model_validate(self._memo)

    def remember(self, memo: Memo) -> None:
        """Store the fields that are given, beside the earlier ones."""
        self._memo.update(memo.facts())
        if not self._write(memo=self._memo):
            raise SupersededError

    def then(self, spec: JobSpec, *, delay: float = 0) -> None:
        """Submit the next step, once for each kind however often this job is tried."""
        key = f"{self.job.id} {spec.kind}"
        submit(self.service, spec, key=key, delay=delay, delivery_id=self.job.delivery_id)

    def renew(self) -> bool:
        """False once the attempt should stop."""
        return self._write(self._not_cancelled_since, **_lease(self.service))

    def finish(self) -> None:
        ended = JobState.CANCELLED if self.job.cancelled else JobState.FAILED
        self._write(state=ended if self.job.ending else JobState.DONE, finished_at=now())

    def release(self, *, after: float = 0) -> None:
        """Put the job back with nothing held against it."""
        if not self._write(
            self._not_cancelled_since, state=JobState.WAITING, due_at=now() + timedelta(seconds=after)
        ):
            self._write(state=JobState.WAITING)

    def retry(self, problem: Problem, *, strikes: int = 1, after: float | None = None) -> None:
        """With a pause that doubles, unless `after` says how long it is."""
        total = self.job.strikes + strikes
        if total >= (MAX_STRIKES_TO_TELL if self.job.ending and strikes == 1 else MAX_STRIKES):
            self.fail(problem)
            return
        self._write(self._not_cancelled_since, strikes=total, last_error=encodable(problem.cause))
        pause = min(2.0**self.job.strikes, MAX_PAUSE_SECONDS) * random.uniform(0.5, 1)
        self.release(after=pause if after is None else after)

    def fail(self, problem: Problem) -> None:
        """The next attempt only says so. If that is what failed, the job is over."""
        self._write(last_error=encodable(problem.cause))
        if self.job.ending:
            self.finish()
        else:
            self._write(JobRow.ending.is_(None), ending=asdict(problem), lane=Lane.ANSWERS, strikes=0)
            self.release()

    @property
    def _not_cancelled_since(self) -> ColumnElement[bool]:
        return JobRow.cancelled == self.job.cancelled

    def _write(self, *conditions: ColumnElement[bool], **values: object) -> bool:
        mine = (
            JobRow.id == self.job.id,
            JobRow.attempts == self.job.attempts,
            JobRow.state == JobState.RUNNING,
        )
        with self.service.database.begin() as connection:
            return bool(connection.execute(update(JobRow).where(*mine, *conditions).values(values)).rowcount)


def _lease(service: Service) -> dict[str, object]:
    return {"lease_expires_at": now() + timedelta(seconds=service.settings.lease_seconds)}


MAX_STAGES = 40  # the newest

log = logging.getLogger(__name__)


def enter_stage(attempt: Attempt, text: str) -> None:
    """An attempt's first stage replaces those of earlier attempts."""
    log.info("%s", text)
    number = attempt.job.attempts
    stages = [stage for stage in attempt.recall(Memo).stages if stage.attempt == number]
    stages.append(EnteredStage(attempt=number, text=text, at=now()))
    with suppress(OperationalError):  # no work is lost for want of this
        attempt.remember(Memo(stages=tuple(stages[-MAX_STAGES:])))
