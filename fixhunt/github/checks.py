"""Takes a check run from queued to completed, within GitHub's limits."""

from dataclasses import asdict, dataclass
from enum import StrEnum

from pydantic import AliasPath, BaseModel, ConfigDict, Field

from fixhunt.github.api import GitHubObject, find_or_create, repeat
from fixhunt.github.repository import Repository

NAME = "fixhunt"
VERIFY_NAME = "fixhunt verify"
ADOPT_NAME = "fixhunt adopt"
ANNOTATIONS_PER_REQUEST = 50
MAX_TEXT_BYTES = 65_535  # of a summary or a text; counting bytes also satisfies a count of characters
MAX_TITLE_CHARACTERS = 255
MAX_ACTIONS = 3
APPLY = "apply"  # the identifier of the button that asks for the safe patch


class CheckConclusion(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    NEUTRAL = "neutral"
    ACTION_REQUIRED = "action_required"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Annotation:
    path: str
    start_line: int
    end_line: int
    title: str
    message: str  # plain text, like raw_details
    raw_details: str = ""
    annotation_level: str = "failure"


class Action(BaseModel):
    """A button on a completed run."""

    model_config = ConfigDict(frozen=True)

    label: str = Field(max_length=20)
    description: str = Field(max_length=40)
    identifier: str = Field(max_length=20)


@dataclass(frozen=True, slots=True)
class CheckReport:
    conclusion: CheckConclusion
    title: str
    summary: str  # Markdown, like text
    text: str = ""
    annotations: tuple[Annotation, ...] = ()
    actions: tuple[Action, ...] = ()


class _Run(GitHubObject):
    id: int
    external_id: str | None = None
    conclusion: str | None = None
    annotations_count: int = Field(default=0, validation_alias=AliasPath("output", "annotations_count"))


@dataclass(frozen=True, slots=True)
class CheckRun:
    repository: Repository
    id: int

    @classmethod
    def queue(
        cls,
        repository: Repository,
        head_sha: str,
        *,
        external_id: str,
        name: str = NAME,
        details_url: str | None = None,
    ) -> "CheckRun":
        """The commit's run with this `external_id`, which is made unless an earlier try made it."""
        api, path = repository.api, repository.path

        def find() -> _Run | None:
            listed = api.get_all(
                f"{path}/commits/{head_sha}/check-runs", within="check_runs", check_name=name, filter="all"
            )
            return next((run for run in map(_Run.of, listed) if run.external_id == external_id), None)

        body = {"name": name, "head_sha": head_sha, "status": "queued", "external_id": external_id}
        body |= {"details_url": details_url} if details_url else {}
        return cls(repository, find_or_create(find, lambda: _Run.of(api.post(f"{path}/check-runs", body))).id)

    @property
    def url(self) -> str:
        return f"{self.repository.web_url}/runs/{self.id}"

    def start(self, title: str, summary: str) -> None:
        """Mark the run as in progress. GitHub never reopens a completed one, so that gets only the words."""
        api = self.repository.api
        status = {} if _Run.of(api.get(self._path)).conclusion else {"status": "in_progress"}
        api.patch(self._path, {**status, "output": {"title": title, "summary": summary}})

    def complete(self, report: CheckReport, *, details_url: str) -> bool:
        """Send the report. False if GitHub kept an earlier conclusion. "Resolve" leads to `details_url`."""
        run = repeat(lambda: self._send_the_rest(report, details_url))
        return run.conclusion in {None, report.conclusion.value}

    def _send_the_rest(self, report: CheckReport, details_url: str) -> _Run:
        # GitHub appends annotations: a retry skips those that it has, and the run is completed by the last.
        present = _Run.of(self.repository.api.get(self._path)).annotations_count
        title = report.title[:MAX_TITLE_CHARACTERS]
        output = _filled({"title": title, "summary": report.summary, "text": report.text})
        waiting = [_filled(asdict(annotation)) for annotation in report.annotations[present:]]
        while len(waiting) > ANNOTATIONS_PER_REQUEST:
            self._append(output={**output, "annotations": waiting[:ANNOTATIONS_PER_REQUEST]})
            del waiting[:ANNOTATIONS_PER_REQUEST]
        return self._append(
            status="completed",
            conclusion=report.conclusion.value,
            details_url=details_url,
            output=_filled({**output, "annotations": waiting}),
            **_filled({"actions": [action.model_dump() for action in report.actions[:MAX_ACTIONS]]}),
        )

    def _append(self, **fields: object) -> _Run:
        return _Run.of(self.repository.api.patch(self._path, fields, repeatable=False))

    @property
    def _path(self) -> str:
        return f"{self.repository.path}/check-runs/{self.id}"


def _filled(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}
