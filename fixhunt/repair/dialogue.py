"""A conversation with the model about one step. It may read, search and run commands before it proposes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from fixhunt.domain.fix import Changes
from fixhunt.domain.repair import Rejection
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.llm.models import Models, Turn
from fixhunt.llm.prompting import render_prompt
from fixhunt.repair.edits import AnswerRejectedError, ModelAnswer, apply_edits
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.events.text import as_text
from fixhunt.repair.examples import ExampleTest
from fixhunt.repair.reported import Reported
from fixhunt.repair.showing import Excerpt, Reader, file_list
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import RunRejectedError
from fixhunt.repair.workbench import COMMAND_SECONDS, RepairWorkbench
from fixhunt.trial.patch import make_patch
from fixhunt.trial.progress import Progress

LOOKS = 8  # turns of reading, searching and running, for each try
REQUESTS_PER_LOOK = 4  # of each kind
MAX_LOOKED_CHARACTERS = 120_000  # in one conversation, so that it stays within a model's context
_KEPT_READS = 4  # from the first step, for the second
_SHOWN_FRAMES = 4
_LINES_AROUND = 40
_MAX_DETAIL = 8000
_MAX_COMMAND = 20_000
_TITLES = {"reproduce": "Write a regression test", "fix": "Fix the bug"}


class ModelIsOffError(FixhuntError):
    """The model's budget is spent, or it has failed too often."""


@dataclass(slots=True)
class Dialogue:
    """What the conversations of one repair share."""

    models: Models
    reported: Reported
    workbench: RepairWorkbench
    progress: Progress
    rejections: list[Rejection] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)  # that the model asked for


class Conversation:
    def __init__(
        self,
        dialogue: Dialogue,
        step: str,
        sources: Sources,
        examples: Sequence[ExampleTest] = (),
        **shown: object,
    ) -> None:
        """`step` names the opening prompt, which is given `shown`."""
        self.sources = sources  # what reads and edits start from
        self.applied: Changes = {}  # on top of those, for commands
        self._dialogue = dialogue
        self._step = step
        self._reader = Reader(sources, dialogue.reported.frames)
        self._near = dialogue.reported.place.file if dialogue.reported.place else ""
        self._turns: list[Turn] = []
        self._unanswered: ModelAnswer | None = None
        self._looked_characters = 0
        self._opening = self._render(
            step,
            error=as_text(dialogue.reported.event),
            command=scrub(dialogue.workbench.trials.command),
            files=file_list(sources, self._near),
            excerpts=list(self._first_excerpts(examples)),
            looks=LOOKS,
            can_run=dialogue.workbench.can_run,
            seconds=COMMAND_SECONDS,
            **shown,
        )

    def next_proposal(self) -> ModelAnswer:
        """Let the model look until it gives edits or accepts. Then `reply` or `turn_down` must follow."""
        looks = LOOKS
        while True:
            answer = self._unanswered = self._ask()
            # Edits that come with commands are only being tried.
            is_trying = answer.run and looks and self._dialogue.workbench.can_run
            if (answer.edits or answer.accept) and not is_trying:
                return answer
            if not looks:
                raise AnswerRejectedError("The model kept reading and proposed no edit.")
            has_room = self._looked_characters < MAX_LOOKED_CHARACTERS
            excerpts = list(self._look(answer)) if has_room else []
            looks = looks - 1 if has_room else 0
            self._looked_characters += sum(len(each.text) for each in excerpts)
            self.reply("looked", excerpts=excerpts, looks=looks, was_trying=bool(answer.edits))

    def reply(self, prompt: str, **shown: object) -> None:
        """Say what came of the model's last answer, if it gave one."""
        if self._unanswered:
            self._turns.append(Turn(self._unanswered, self._render(prompt, **shown)))
            self._unanswered = None

    def turn_down(self, fault: AnswerRejectedError, changes: Changes, **shown: object) -> None:
        """Record why these changes were rejected, and tell the model."""
        dialogue, hide = self._dialogue, self.sources.veil.hide
        detail = fault.detail
        if isinstance(fault, RunRejectedError):
            tested = {**self.sources.changes, **changes} if fault.changes is None else fault.changes
            detail = dialogue.workbench.output_of(detail, tested, fault.tests)
        patch = make_patch(dialogue.workbench.masked(changes), self.sources.read_masked)
        rejection = Rejection(self._step, scrub(hide(fault.reason)), patch, hide(detail)[:_MAX_DETAIL])
        dialogue.rejections.append(replace(rejection, detail=scrub(rejection.detail)))
        dialogue.progress.chose("rejected", rejection.reason, self._step)
        self.reply("rejected", rejection=rejection, **shown)

    def start_from(self, sources: Sources) -> None:
        """Go on with other sources, whose lines the model may need to read again."""
        self.sources = sources
        self._reader = Reader(sources, self._dialogue.reported.frames)

    def _render(self, prompt: str, **shown: object) -> str:
        text = render_prompt("fixhunt.repair", prompt, title=_TITLES[self._step], **shown)
        return self.sources.veil.hide(text)

    def _ask(self) -> ModelAnswer:
        models = self._dialogue.models
        calls = models.spend.total.calls
        answer = models.ask(Role.MID, self._opening, ModelAnswer, turns=self._turns, as_tool=True)
        if answer:
            return answer
        notes = "\n".join(models.notes)
        if models.is_unavailable(Role.MID):
            cause = "The model's provider is down, or limits the rate of requests."
            raise FixhuntError(cause, "Try again later, or check it with `fixhunt doctor`.", notes)
        if models.spend.total.calls == calls:
            cause = "Repair is off: the model can't be asked any more."
            raise ModelIsOffError(cause, "Raise its budget, or check it with `fixhunt doctor`.", notes)
        raise AnswerRejectedError("The model gave no usable answer.")

    def _look(self, answer: ModelAnswer) -> Iterator[Excerpt]:
        reads = answer.read[:REQUESTS_PER_LOOK]
        self._dialogue.reads += reads
        yield from map(self._reader.read, reads)
        yield from (self._reader.grep(words[:200], self._near) for words in answer.grep[:REQUESTS_PER_LOOK])
        if not answer.run:
            return
        try:
            tried = apply_edits(answer.edits, self.sources) if answer.edits else self.applied
        except AnswerRejectedError as fault:
            yield Excerpt("No command ran", f"{fault.reason}\n{fault.detail}")
            return
        for number, command in enumerate(answer.run[:REQUESTS_PER_LOOK], 1):
            self._dialogue.progress.stage("Running the model's command")
            output = self._dialogue.workbench.run(command[:_MAX_COMMAND], {**self.sources.changes, **tried})
            yield Excerpt(f"Command {number}", output)

    def _first_excerpts(self, examples: Sequence[ExampleTest]) -> Iterator[Excerpt]:
        by_file: dict[str, list[range]] = {}
        for frame in self._dialogue.reported.frames[:_SHOWN_FRAMES]:
            first = max((frame.line or 1) - _LINES_AROUND, 1)
            by_file.setdefault(frame.file, []).append(range(first, first + 2 * _LINES_AROUND))
        # One at a time and innermost first, so that an outer frame can't crowd out the failing line.
        excerpts = [self._reader.excerpt(file, lines) for file in by_file for lines in by_file[file]]
        for example in examples:
            excerpt = self._reader.excerpt(example.file, *example.lines)
            remark = "This test runs the failing code" if example.runs_the_code else "A test nearby"
            excerpts.append(Excerpt(f"{excerpt.heading}. {remark}.", excerpt.text))
        excerpts += map(self._reader.read, self._dialogue.reads[-_KEPT_READS:])
        return (each for each in excerpts if not each.text.startswith("("))
