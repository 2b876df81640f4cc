"""Keeps what the last step showed, so that it can be reloaded once the token and GitHub's code are spent."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from fixhunt.domain.result import Problem
from fixhunt.settings import Settings
from ghapp.dashboard.access.keys import digest, same
from ghapp.setup.store import registration_file, write_privately

FILE_NAME = "setup-receipt.json"


class Receipt(BaseModel):
    state_digest: str  # only the browser that registered the App has the state
    install_url: str
    problem: Problem | None


def keep_receipt(settings: Settings, state: str, install_url: str, problem: Problem | None) -> Receipt:
    receipt = Receipt(state_digest=digest(state), install_url=install_url, problem=problem)
    file = settings.home / FILE_NAME
    with suppress(OSError):  # the App is registered, and the page must say so
        file.unlink(missing_ok=True)
        write_privately(file, receipt.model_dump_json())
    return receipt


def receipt_for(settings: Settings, state: str) -> Receipt | None:
    """None unless this state registered the App that is stored."""
    try:
        receipt = Receipt.model_validate_json((settings.home / FILE_NAME).read_bytes())
    except (OSError, ValidationError):
        return None
    is_theirs = same(digest(state), receipt.state_digest)
    return receipt if is_theirs and registration_file(settings).exists() else None
