"""A scan's safe patch behind a link that cannot be guessed."""

import re

from sqlalchemy import Engine

from fixhunt.settings import Settings
from jobs.scans import records
from jobs.scans.records import StoredScan
from jobs.scans.table import RepositoryScanRow as Row


def patch_url(settings: Settings, record: StoredScan) -> str | None:
    """None until the service knows its public URL."""
    if not (settings.public_url and record.patch_token):
        return None
    return f"{settings.public_url}/patches/{record.patch_token}.patch"


def patch_bytes(engine: Engine, token: str) -> bytes | None:
    if not re.fullmatch(r"[\w-]{1,64}", token, re.ASCII):
        return None
    record = records.newest(engine, Row.patch_token == token)
    result = record.result(engine) if record else None
    return result.safe_patch.encode(errors="surrogateescape") if result and result.safe_patch else None
