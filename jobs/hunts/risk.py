"""Answers `/fixhunt risk`."""

from fixhunt.domain.result import Problem
from fixhunt.github.repository import RepositoryRef, open_repository
from jobs.hunts.risk_text import risk_markdown
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.status_comment import StatusComment, ending, progress, say, tell


class RiskMemo(Memo):
    answer: str = ""  # in Markdown


class RiskSpec(JobSpec):
    kind = "risk"
    label = "Risk report"
    routine = False
    lane = Lane.CHORES  # a checkout would hold up other answers, and it need not wait for a scan
    seconds = 20 * 60

    repository: RepositoryRef
    status: StatusComment
    set_up: bool = False  # the linter's configuration needs the project's packages

    def limits(self) -> tuple[Lane, int]:
        return (Lane.RUNS, 60 * 60) if self.set_up else super().limits()

    def perform(self, attempt: Attempt) -> None:
        from jobs.hunts.linted import NeedsSetUpError, fetch_linted, risk_of

        settings = attempt.service.settings
        with open_repository(settings.github, self.repository) as repository:
            if not attempt.recall(RiskMemo).answer:
                if self.set_up:
                    tell(repository, self.status, progress(attempt, "risk", "running"))
                try:
                    with interruptible():
                        risk = risk_of(fetch_linted(attempt, repository), settings, set_up=self.set_up)
                except NeedsSetUpError:
                    attempt.then(self.model_copy(update={"set_up": True}))
                    return
                attempt.remember(RiskMemo(answer=risk_markdown(risk)))
            tell(repository, self.status, attempt.recall(RiskMemo).answer)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        markdown = attempt.recall(RiskMemo).answer or ending(attempt, "risk", problem)
        say(attempt, self.repository, self.status, markdown)

    def suspend(self, attempt: Attempt) -> None:
        markdown = attempt.recall(RiskMemo).answer or progress(attempt, "risk", "paused")
        say(attempt, self.repository, self.status, markdown)
