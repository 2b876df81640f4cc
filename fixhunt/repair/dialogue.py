"""Asking the model for edits: it may look around first, and hears why an answer was turned down."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from fixhunt.domain.fix import Changes
from fixhunt.domain.repair import Rejection
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.llm.models import Models
from fixhunt.llm.prompting import render_prompt
from fixhunt.repair.edits import AnswerRejectedError, ModelAnswer, apply_edits
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.events.text import as_text
from fixhunt.repair.reported import Reported
from fixhunt.repair.sources import Excerpt, Sources
from fixhunt.trial.patch import make_patch
from fixhunt.trial.progress import Progress

LOOKS = 4  # turns of reading and searching, for each try
REQUESTS_PER_LOOK = 4
KEPT_EXCERPTS = 8
_SHOWN_FRAMES = 4
_LINES_AROUND = 40
_LISTED_FILES = 200
_MAX_DETAIL = 8000
_STAGES = {"reproduce": "Writing a test that reproduces the error", "fix": "Writing a fix"}

Accepted = TypeVar("Accepted")


@dataclass(slots=True)
class Dialogue:
    models: Models
    reported: Reported
    command: str
    tries: int
    progress: Progress
    rejections: list[Rejection] = field(default_factory=list)
    fixes: int = 0  # that were proposed
    looked_up: list[Excerpt] = field(default_factory=list)

    def until_accepted(
        self, step: str, sources: Sources, accept: Callable[[Changes], Accepted], **shown: object
    ) -> tuple[Accepted, ModelAnswer] | None:
        """`step` names the prompt, which is given `shown`. `accept` raises AnswerRejectedError."""
        for attempt in range(1, self.tries + 1):
            self.progress.stage(f"{_STAGES[step]} (try {attempt} of {self.tries})")
            changes: Changes = {}
            try:
                answer = self._ask_for_edits(step, sources, attempt=attempt, **shown)
                self.fixes += step == "fix"
                changes = apply_edits(answer.edits, sources)
                return accept(changes), answer
            except AnswerRejectedError as fault:
                patch, detail = make_patch(changes, sources.read), scrub(fault.detail[:_MAX_DETAIL])
                self.rejections.append(Rejection(step, scrub(fault.reason), patch, detail))
                self.progress.chose("rejected", scrub(fault.reason), step)
        return None

    def _ask_for_edits(self, step: str, sources: Sources, **shown: object) -> ModelAnswer:
        place = self.reported.place
        near = place.file if place else ""
        shown |= {
            "error": as_text(self.reported.event),
            "command": scrub(self.command),
            "files": "\n".join(sorted(sources.nearest(near)[:_LISTED_FILES])),
            "unlisted": max(len(sources.files) - _LISTED_FILES, 0),
            "rejections": [each for each in self.rejections if each.step == step],
        }
        given = list(self._around_frames(sources))
        neighbour = sources.neighbouring_test(near) if step == "reproduce" else None
        if neighbour:
            given.append(sources.excerpt(neighbour, count=2 * _LINES_AROUND))
        for looks in range(LOOKS, -1, -1):
            excerpts = dict.fromkeys([*given, *self.looked_up[-KEPT_EXCERPTS:]])
            answer = self._ask(render_prompt("fixhunt.repair", step, excerpts=excerpts, looks=looks, **shown))
            if answer.edits:
                return answer
            self.looked_up += [_read(request, sources) for request in answer.read[:REQUESTS_PER_LOOK]]
            self.looked_up += [sources.grep(words[:200]) for words in answer.grep[:REQUESTS_PER_LOOK]]
        raise AnswerRejectedError("The model kept reading and proposed no edit.")

    def _ask(self, prompt: str) -> ModelAnswer:
        calls = self.models.spend.total.calls
        if answer := self.models.ask(Role.MID, prompt, ModelAnswer):
            return answer
        if self.models.spend.total.calls == calls:
            raise FixhuntError(
                "Repair is off: the model can't be asked any more.",
                "Raise its budget, or check it with `fixhunt doctor`.",
                "\n".join(self.models.notes),
            )
        raise AnswerRejectedError("The model gave no usable answer.")

    def _around_frames(self, sources: Sources) -> Iterator[Excerpt]:
        shown: list[tuple[str, int]] = []
        for frame in self.reported.frames:
            first = max((frame.line or 1) - _LINES_AROUND, 1)
            is_shown = any(file == frame.file and abs(first - at) < _LINES_AROUND for file, at in shown)
            if not is_shown and len(shown) < _SHOWN_FRAMES:
                shown.append((frame.file, first))
                yield sources.excerpt(frame.file, first, 2 * _LINES_AROUND)


def _read(request: str, sources: Sources) -> Excerpt:
    path, *line = re.split(r":(\d{1,9})(?:-\d+)?$", request.strip()[:1000])
    return sources.excerpt(path.removeprefix("./"), int(line[0]) if line else 1)
