"""Does what falls due with time. Any number of clocks may run, on any machines."""

import logging
import time
from collections.abc import Callable
from typing import NoReturn

from redis import RedisError
from sqlalchemy.exc import OperationalError

from jobs.errors.batching import flush
from jobs.errors.offers import look_at_offers
from jobs.errors.relocation import route_the_unrouted
from jobs.hunts.watch import watch_when_due
from jobs.installations.reconcile import reconcile_when_due
from jobs.installations.welcome import welcome_next
from jobs.missed.catch_up import catch_up_when_due
from jobs.queue.recovery import recover
from jobs.retention import prune
from jobs.service import Service

TICK_SECONDS = 0.5

# With the seconds between two calls. Each is quick, and submits a job for whatever is not.
DUTIES: list[tuple[Callable[[Service], object], float]] = [
    (catch_up_when_due, 1),
    (recover, 0),
    (route_the_unrouted, 600),
    (flush, 0),
    (look_at_offers, 60),
    (prune, 60),
    (welcome_next, 0),
    (reconcile_when_due, 60),
    (watch_when_due, 60),
]

log = logging.getLogger(__name__)


def keep_time(service: Service) -> NoReturn:
    due = dict.fromkeys(DUTIES, 0.0)
    while True:
        for duty, seconds in DUTIES:
            if time.monotonic() >= due[duty, seconds]:
                pause = seconds if _succeeds(duty, service) else min(max(seconds, 2), 30)
                due[duty, seconds] = time.monotonic() + pause
        time.sleep(TICK_SECONDS)


def _succeeds(duty: Callable[[Service], object], service: Service) -> bool:
    try:
        duty(service)
    except (RedisError, OperationalError) as error:
        log.warning("The clock could not %s: %s", duty.__name__, str(error).partition("\n")[0])
    except Exception:
        log.exception("The clock could not %s", duty.__name__)
    else:
        return True
    return False
