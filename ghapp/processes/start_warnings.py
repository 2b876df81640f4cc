"""Warns, at a start, of what will keep the App from scanning."""

import logging
from contextlib import suppress

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import sandbox_problem
from fixhunt.settings import Settings
from ghapp.credentials import credentials_problem

log = logging.getLogger(__name__)


def warn_of_credentials(settings: Settings) -> None:
    if problem := credentials_problem(settings.github):
        log.warning("%s\n%s", problem.cause, problem.remedy)


def warn_of_problems(settings: Settings) -> None:
    """For a process that runs jobs."""
    warn_of_credentials(settings)
    with suppress(FixhuntError):  # the machine is busy just now, and every job tries anew
        if problem := sandbox_problem(settings.sandbox):
            log.warning("Scans will be refused. %s\n%s", problem.cause, problem.remedy)
