"""The one comment that says how a command stands, and is edited in place."""

import logging
from datetime import datetime, timedelta

from pydantic import BaseModel, ConfigDict

from fixhunt.github.api import GitHubError
from fixhunt.github.comments import put_comment
from fixhunt.github.repository import ReadOnlyError, Repository, UnreachableError

_CLOCK_SLACK = timedelta(minutes=10)

log = logging.getLogger(__name__)


class StatusComment(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int  # of the issue or pull request
    is_pull: bool
    key: str  # tells this command's comment from the others there
    asked_at: datetime | None = None  # spares reading the older pages of a long thread


def tell(repository: Repository, status: StatusComment | None, markdown: str) -> None:
    """Safe to repeat. Work that no comment asked for has no status, and says nothing.

    Only a failure that may pass is raised: a locked thread must not stop the work.
    """
    if not status:
        return
    since = status.asked_at - _CLOCK_SLACK if status.asked_at else None
    try:
        put_comment(repository, status.number, f"status:{status.key}", markdown, since=since)
    except (GitHubError, ReadOnlyError, UnreachableError) as error:
        if isinstance(error, GitHubError) and error.transient:
            raise
        log.warning("Could not comment on %s#%d. %s", repository.full_name, status.number, error.cause)
