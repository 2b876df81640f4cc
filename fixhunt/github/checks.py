"""Takes a check run from queued to completed, within GitHub's limits."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from fixhunt.github.repository import Repository

NAME = "fixhunt"
ANNOTATIONS_PER_REQUEST = 50
MAX_TEXT_BYTES = 65_535  # of a summary or a text; counting bytes also satisfies a count of characters
MAX_TITLE_CHARACTERS = 255


class CheckConclusion(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    NEUTRAL = "neutral"
    ACTION_REQUIRED = "action_required"


@dataclass(frozen=True, slots=True)
class Annotation:
    path: str
    start_line: int
    end_line: int
    title: str
    message: str  # plain text, like raw_details
    raw_details: str = ""
    annotation_level: str = "failure"


@dataclass(frozen=True, slots=True)
class CheckReport:
    conclusion: CheckConclusion
    title: str
    summary: str  # Markdown, like text
    text: str = ""
    annotations: tuple[Annotation, ...] = ()


@dataclass(frozen=True, slots=True)
class CheckRun:
    repository: Repository
    id: int

    @classmethod
    def queue(cls, repository: Repository, head_sha: str, *, external_id: str) -> "CheckRun":
        body = {"name": NAME, "head_sha": head_sha, "status": "queued", "external_id": external_id}
        return cls(repository, repository.api.post(f"{repository.path}/check-runs", body)["id"])

    def start(self) -> None:
        self._update(status="in_progress")

    def complete(self, report: CheckReport, *, details_url: str) -> None:
        """`details_url` is where GitHub's "Resolve" link leads when action is required."""
        output = _filled({"title": report.title, "summary": report.summary, "text": report.text})
        waiting = [_filled(asdict(annotation)) for annotation in report.annotations]
        # GitHub appends annotations, so whoever sees the run completed sees all of them.
        while len(waiting) > ANNOTATIONS_PER_REQUEST:
            self._update(output={**output, "annotations": waiting[:ANNOTATIONS_PER_REQUEST]})
            del waiting[:ANNOTATIONS_PER_REQUEST]
        self._update(
            status="completed",
            conclusion=report.conclusion.value,
            details_url=details_url,
            output=_filled({**output, "annotations": waiting}),
        )

    def _update(self, **fields: object) -> None:
        self.repository.api.patch(f"{self.repository.path}/check-runs/{self.id}", fields)


def _filled(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
