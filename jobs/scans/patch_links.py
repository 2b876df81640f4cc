"""The link to a safe patch. It needs no sign-in, so that of a private repository lasts only a day."""

import hmac
import re
from datetime import datetime, timedelta

from sqlalchemy import Engine

from fixhunt.settings import Settings
from jobs.columns import now
from jobs.scans import records
from jobs.scans.records import StoredScan
from jobs.scans.table import RepositoryScanRow as Row

LIFETIME = timedelta(days=1)
# The scan's own token. For a private repository, also when the link ends, and a seal on both.
_LINK = re.compile(r"(?P<token>[\w-]{1,64})(?:\.(?P<end>\d{1,11})\.(?P<seal>[0-9a-f]{32}))?", re.ASCII)


def patch_url(settings: Settings, record: StoredScan) -> str | None:
    """None until the service knows its public URL."""
    if not (settings.public_url and record.patch_token):
        return None
    name = record.patch_token
    if record.private:
        end = _seconds(now() + LIFETIME)
        name = f"{name}.{end}.{_seal(settings, name, end)}"
    return f"{settings.public_url}/patches/{name}.patch"


def patch_bytes(settings: Settings, engine: Engine, name: str) -> bytes | None:
    """None for a link that is unknown or has expired."""
    link = _LINK.fullmatch(name)
    record = link and records.newest(engine, Row.patch_token == link["token"])
    if not (link and record) or (record.private and not _is_valid(settings, link, record)):
        return None
    result = record.result(engine)
    return result.safe_patch.encode(errors="surrogateescape") if result and result.safe_patch else None


def _is_valid(settings: Settings, link: re.Match[str], record: StoredScan) -> bool:
    if not link["end"]:  # given out while the repository was public
        return now() < record.created_at + LIFETIME
    end = int(link["end"])
    is_sealed = hmac.compare_digest(link["seal"], _seal(settings, link["token"], end))
    return bool(settings.github.webhook_secret) and is_sealed and _seconds(now()) < end


def _seal(settings: Settings, token: str, end: int) -> str:
    secret = settings.github.webhook_secret
    # A key of its own, so that no seal is ever a delivery's signature.
    key = f"patch links {secret.get_secret_value() if secret else ''}".encode()
    return hmac.new(key, f"{token} {end}".encode(), "sha256").hexdigest()[:32]


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp())
