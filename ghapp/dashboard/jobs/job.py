"""A job as the pages show it, and who may see it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, case, func, select

from ghapp.dashboard.viewer import Viewer
from jobs.columns import now
from jobs.kinds import KINDS
from jobs.queue.memo import Memo
from jobs.queue.outbox import COLUMNS, Job
from jobs.queue.view import UNFINISHED, JobState, JobView
from jobs.repositories import RepositoryRow
from jobs.scans.table import RepositoryScanRow

# The jobs on errors know their repository only by name, as does the scan of a URL elsewhere.
_NAMELESS = JobView.repository_id.is_(None)
NAME = case((_NAMELESS, func.lower(JobView.spec["repository", "full_name"].as_string())))
URL_NAME = case((_NAMELESS, func.lower(JobView.spec["name"].as_string())))

JOBS = select(
    *COLUMNS,
    JobView.repository_id,
    JobView.created_at,
    JobView.due_at,
    JobView.started_at,
    JobView.finished_at,
    JobView.last_error,
    RepositoryScanRow.scan_id,
    RepositoryScanRow.pull_number,
    RepositoryScanRow.head_sha,
    RepositoryScanRow.check_run_id,
    RepositoryScanRow.command,
    select(RepositoryRow.full_name).where(RepositoryRow.id == JobView.repository_id).scalar_subquery(),
).outerjoin(RepositoryScanRow, RepositoryScanRow.job_id == JobView.id)

_COMMAND_LABELS = {"verify": "Verify a pull request", "adopt": "Adopt rules"}  # both are jobs of a scan
_TONES = {JobState.RUNNING: "info", JobState.DONE: "good", JobState.FAILED: "bad"}


def seen_by(viewer: Viewer) -> ColumnElement[bool]:
    return viewer.where(JobView.repository_id) | viewer.where_named(NAME)


@dataclass(frozen=True, slots=True)
class JobStage:
    text: str
    took: timedelta


@dataclass(frozen=True, slots=True)
class ShownJob:
    stored: Job
    repository_id: int | None
    created_at: datetime
    due_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    last_error: str | None
    scan_id: int | None
    pull_number: int | None
    head_sha: str | None
    check_run_id: int | None
    command: dict[str, Any] | None
    listed_name: str | None  # its repository's, today

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "ShownJob":
        return cls(Job(*row[: len(COLUMNS)]), *row[len(COLUMNS) :])

    def may_be_changed_by(self, viewer: Viewer) -> bool:
        named = (key for key, name in viewer.repositories.items() if name.lower() == self.repository.lower())
        return viewer.may_write(self.repository_id or next(named, None))

    @property
    def repository(self) -> str:
        """Its name on the GitHub server; empty if the job has no repository there."""
        return self.listed_name or str((self.stored.spec.get("repository") or {}).get("full_name", ""))

    @property
    def place(self) -> str:
        return self.repository or str(self.stored.spec.get("name", ""))

    @property
    def number(self) -> int | None:
        """Of the pull request or issue that it is about, or that it answers in."""
        spec = self.stored.spec
        return self.pull_number or spec.get("number") or (spec.get("status") or {}).get("number")

    @property
    def title(self) -> str:
        if label := _COMMAND_LABELS.get((self.command or {}).get("name", "")):
            return label
        kind = KINDS.get(self.stored.kind)
        return f"{kind.label if kind else self.stored.kind} {self.stored.spec.get('rule', '')}".strip()

    @property
    def is_live(self) -> bool:
        return self.stored.state in UNFINISHED

    @property
    def state(self) -> str:
        if self.is_live and self.stored.ending:
            return "cancelling" if self.stored.cancelled else "failing"
        return "waiting" if self.stored.state == JobState.QUEUED else self.stored.state

    @property
    def tone(self) -> str:
        return (
            "warn"
            if self.is_live and self.stored.ending
            else _TONES.get(JobState(self.stored.state), "neutral")
        )

    @property
    def is_put_off(self) -> bool:
        return self.state == "waiting" and self.due_at > now()

    @property
    def took(self) -> timedelta | None:
        """From being asked for, since saying that a job stopped is an attempt of its own."""
        return self.finished_at - self.created_at if self.finished_at else None

    @property
    def stages(self) -> list[JobStage]:
        noted = self.stored.recall(Memo).stages
        moments = [*(stage.at for stage in noted), self.finished_at or now()]
        return [JobStage(stage.text, moments[at + 1] - moments[at]) for at, stage in enumerate(noted)]
