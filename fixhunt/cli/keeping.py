"""Keeps a scan's result and its safe patch. Failing to is a warning: the result is still shown."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fixhunt.cli.output import stderr, warn
from fixhunt.domain.finding import Finding
from fixhunt.domain.hunt import HuntResult
from fixhunt.domain.result import ScanResult, Tool
from fixhunt.errors import FixhuntError
from fixhunt.report.phrases import counted
from fixhunt.report.text import plain

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from fixhunt.settings import Settings


def record(result: ScanResult, directory: Path, settings: "Settings") -> None:
    from fixhunt.store.scans import save_scan  # SQLAlchemy is slow to import

    _store("This scan", settings, lambda engine: save_scan(engine, result, source=str(directory)))


def bank(tool: Tool, findings: Sequence[Finding], settings: "Settings", *, private: bool) -> None:
    from fixhunt.store.bank_rows import deposit

    _store("What was found", settings, lambda engine: deposit(engine, tool, findings, private=private))


def bank_hunt(result: HuntResult, settings: "Settings", *, private: bool) -> None:
    from fixhunt.store.bank_rows import keep_hunt

    _store("This hunt", settings, lambda engine: keep_hunt(engine, result, private=private))


def _store(what: str, settings: "Settings", save: Callable[["Engine"], object]) -> None:
    from fixhunt.store.database import open_database

    try:
        engine = open_database(settings)
        try:
            save(engine)
        finally:
            engine.dispose()
    except FixhuntError as error:
        warn(f"{what} was not stored. {error.cause} {error.remedy}")


def save_patch(result: ScanResult, directory: Path, settings: "Settings", chosen: Path | None) -> Path | None:
    """Write the safe patch and return where. A chosen file is written even if empty, so it is never stale."""
    if chosen and _written(chosen, result.safe_patch.encode(errors="surrogateescape")):
        return chosen.absolute()
    return save_at_home(result.safe_patch, directory, settings)


def save_guilty_hunks(result: ScanResult, directory: Path, settings: "Settings") -> Path | None:
    """The findings of a scan with --base as one patch, which can be reverted."""
    patches = dict.fromkeys(finding.patch for finding in result.findings) if result.base else {}
    return save_at_home("".join(patches), directory, settings)


def save_at_home(patch: str, directory: Path, settings: "Settings") -> Path | None:
    """Write a patch under FIXHUNT_HOME and return where. An empty one gets no file."""
    content = patch.encode(errors="surrogateescape")
    name = f"{directory.name[:40]}-{hashlib.sha256(content).hexdigest()[:10]}.patch"
    file = settings.home / "patches" / name
    return file if content and _written(file, content) else None


def _written(file: Path, content: bytes) -> bool:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        warn(f"A patch was not written to {file}: {error.strerror}.")
        return False
    return True


def write_sheets(
    folder: Path | None, tool: Tool | None, findings: Sequence[Finding], scan: ScanResult | None = None
) -> list[Path]:
    """Write an evidence sheet for each finding, and return their paths. Other files stay as they are."""
    if not (folder and findings):
        return []
    from fixhunt.report.markdown.sheet import (  # Jinja is slow to import
        evidence_sheet,
        patch_name,
        sheet_name,
    )

    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for finding in findings:
            sheet = folder / sheet_name(finding)
            sheet.write_bytes(evidence_sheet(tool, finding, scan).encode())
            written.append(sheet.absolute())
            if finding.patch and not finding.reproducer:
                (folder / patch_name(finding)).write_bytes(finding.patch.encode(errors="surrogateescape"))
    except OSError as error:
        warn(f"The evidence was not all written to {folder}: {error.strerror}.")
    else:
        stderr().print(plain(f"Wrote {counted(len(written), 'evidence sheet')} to {folder}"), soft_wrap=True)
    return written
