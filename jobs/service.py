"""The connections that one process of the App works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from redis import Redis
from rq import get_current_job
from sqlalchemy import Engine

from fixhunt.settings import Settings, load_settings
from jobs.tables import open_service_database
from jobs.tasks import Task


@dataclass(frozen=True, slots=True)
class Service:
    settings: Settings
    database: Engine
    redis: Redis

    def checkout_folder(self, task: Task) -> Path:
        return self.settings.home / "checkouts" / task.id


@contextmanager
def job_service() -> Iterator[Service]:
    """For a job. It runs in a forked process, which must not use its parent's database connections."""
    job = get_current_job()
    assert job is not None
    settings = load_settings(working_directory=True)
    database = open_service_database(settings)
    try:
        yield Service(settings, database, job.connection)
    finally:
        database.dispose()
