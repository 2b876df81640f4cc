"""Puts a job off while its model's provider is rate-limited or down, which is no fault of the model."""

from collections.abc import Sequence
from typing import NoReturn

from jobs.errors import groups
from jobs.errors.groups import ErrorGroup, GroupSpec
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.memo import Memo

PROVIDER_IS_AWAY = "It waits for the model's provider, which is rate-limited or down."
FIRST_PAUSE_SECONDS = 60
LONGEST_PAUSE_SECONDS = 60 * 60


class OutageMemo(Memo):
    waited: float = 0  # for the provider, in seconds


def postpone(
    attempt: Attempt, waiting: Sequence[ErrorGroup], retry_after: float | None, *then: type[GroupSpec]
) -> NoReturn:
    """The pauses double, unless the provider has asked for a longer one."""
    waited = attempt.recall(OutageMemo).waited
    pause = min(max(waited, FIRST_PAUSE_SECONDS, retry_after or 0), LONGEST_PAUSE_SECONDS)
    attempt.remember(OutageMemo(waited=waited + pause))
    for group in waiting:
        groups.move(attempt.service, group, None, *then, remark=PROVIDER_IS_AWAY)
    raise NotYetError(pause)
