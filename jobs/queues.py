"""Hands a task's next step to RQ. A job's only argument is the task's id."""

import contextlib
from dataclasses import dataclass

from redis import Redis
from rq import Queue
from rq.exceptions import DuplicateJobError, NoSuchJobError
from rq.job import Job, JobStatus
from rq.serializers import JSONSerializer

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from jobs.tasks import State, Task

RETRY_SECONDS = 10  # a failed job keeps its id taken for this long


@dataclass(frozen=True, slots=True)
class Step:
    queue: str
    function: str
    seconds: int


# Comments have a queue of their own, so that no answer has to wait for a scan.
ANSWER = Step("comments", "jobs.answer.run", 5 * 60)
SCAN = Step("scans", "jobs.scan.run", 2 * 60 * 60)
STEPS = (ANSWER, SCAN)


def connect(settings: Settings) -> Redis:
    if not settings.redis_url:
        raise FixhuntError(
            "REDIS_URL is not set.", "Set it, or use `fixhunt serve`, which starts its own Redis."
        )
    try:
        return Redis.from_url(settings.redis_url.get_secret_value(), socket_connect_timeout=3)
    except ValueError:
        raise FixhuntError("REDIS_URL is not a Redis URL.", "Write it as redis://HOST:PORT/0.") from None


def enqueue(redis: Redis, task: Task) -> None:
    """Does nothing if the step is already in the queue."""
    step = _next_step(task)
    with contextlib.suppress(DuplicateJobError):
        Queue(step.queue, connection=redis, serializer=JSONSerializer).enqueue(
            step.function,
            task.id,
            job_id=_job_id(task),
            unique=True,
            job_timeout=step.seconds,
            result_ttl=0,
            failure_ttl=RETRY_SECONDS,
        )


def has_live_job(redis: Redis, task: Task) -> bool:
    try:
        job = Job.fetch(_job_id(task), connection=redis, serializer=JSONSerializer)
    except NoSuchJobError:
        return False
    return job.get_status(refresh=False) in {JobStatus.QUEUED, JobStatus.STARTED}


def _next_step(task: Task) -> Step:
    return ANSWER if task.state is State.RECEIVED else SCAN


def _job_id(task: Task) -> str:
    return f"{_next_step(task).queue}-{task.id}"
