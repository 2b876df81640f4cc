"""Looks for new releases of the linters in the `watch` setting, and has each one swept once."""

import logging

from sqlalchemy import insert, select

from fixhunt.linters.release import latest_version
from fixhunt.linters.specs import load_specs, spec_named
from fixhunt.sandbox import sandbox_problem
from jobs.columns import now
from jobs.hunts.table import WatchedReleaseRow
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import submit
from jobs.queue.spec import JobSpec, Lane
from jobs.service import Service

log = logging.getLogger(__name__)


def watch_when_due(service: Service) -> None:
    for tool in service.settings.watch:
        submit(service, WatchSpec(tool=tool), key=f"watch {tool} {now():%Y-%m-%d %H}")


class WatchSpec(JobSpec):
    kind = "watch"
    label = "Look for a new release"
    lane = Lane.CHORES

    tool: str

    def perform(self, attempt: Attempt) -> None:
        spec = spec_named(load_specs(attempt.service.settings, None), self.tool)
        release = {"tool": spec.id, "release": latest_version(spec)}
        log.info("The latest release of %(tool)s is %(release)s", release)
        with attempt.service.database.begin() as connection:
            if connection.scalar(select(WatchedReleaseRow.job_id).filter_by(**release)):
                return
            sweep = ReleaseSweepSpec(tool=spec.id, release=release["release"])
            if job_id := outbox.add(connection, sweep, key=f"sweep {sweep.tool} {sweep.release}"):
                connection.execute(insert(WatchedReleaseRow).values(job_id=job_id, **release))


class ReleaseSweepSpec(JobSpec):
    kind = "release_sweep"
    label = "Sweep a new release"
    routine = False
    lane = Lane.RUNS
    seconds = 3 * 60 * 60

    tool: str
    release: str

    def perform(self, attempt: Attempt) -> None:
        from jobs.hunts.release_sweep import sweep_release

        if problem := sandbox_problem(attempt.service.settings.sandbox):
            raise problem.as_error()
        sweep_release(attempt, self.tool, self.release)
