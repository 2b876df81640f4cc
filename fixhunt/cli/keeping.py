"""Keeps a scan's result and its safe patch. Failing to is a warning: the result is still shown."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from fixhunt.cli.output import warn
from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError

if TYPE_CHECKING:
    from fixhunt.settings import Settings


def record(result: ScanResult, directory: Path, settings: "Settings") -> None:
    from fixhunt.store.database import open_database  # SQLAlchemy is slow to import
    from fixhunt.store.scans import save_scan

    try:
        engine = open_database(settings)
        try:
            save_scan(engine, result, source=str(directory))
        finally:
            engine.dispose()
    except FixhuntError as error:
        warn(f"This scan was not stored. {error.cause} {error.remedy}")


def save_patch(result: ScanResult, directory: Path, settings: "Settings", chosen: Path | None) -> Path | None:
    """Return where the patch is. A chosen file is written even if empty, so that it is never an older one."""
    content = result.safe_patch.encode(errors="surrogateescape")
    if chosen and _written(chosen, content):
        return chosen.absolute()
    name = f"{directory.name[:40]}-{hashlib.sha256(content).hexdigest()[:10]}.patch"
    file = settings.home / "patches" / name
    return file if content and _written(file, content) else None


def _written(file: Path, content: bytes) -> bool:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        warn(f"The safe patch was not written to {file}: {error.strerror}.")
        return False
    return True
