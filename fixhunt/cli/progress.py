"""Shows on stderr what a scan chose and how far it is."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner

from fixhunt.domain.finding import Finding
from fixhunt.report.phrases import brief, counted
from fixhunt.report.text import plain
from fixhunt.trial.progress import Progress

QUIET_SECONDS = 30  # in a pipe or in CI, the longest time without a line


@contextmanager
def show_progress(console: Console) -> Iterator[Progress]:
    if console.is_interactive:
        live = LiveProgress(console)
        with Live(console=console, get_renderable=live.status, refresh_per_second=8, transient=True):
            yield live
        return
    logged, done = LoggedProgress(console), threading.Event()
    reporter = threading.Thread(target=logged.report_until, args=[done], daemon=True)
    reporter.start()
    try:
        yield logged
    finally:
        done.set()
        reporter.join()


class LoggedProgress(Progress):
    """A line for each choice and finding, and one now and then on how far the work is."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._started = time.monotonic()
        self._stage = "Starting"
        self._stages_shown: set[str] = set()
        self._stage_ends: float | None = None
        self._runs = ""

    def chose(self, what: str, value: str, why: str) -> None:
        reason = plain(f"  ({why})" if why else "", "dim")
        self._console.print(plain(f"{what:<8} ", "bold") + plain(value) + reason, soft_wrap=True)

    def stage(self, text: str) -> None:
        self._stage, self._stage_ends = text, None
        # A person is watching, though nothing can be redrawn.
        is_watched = self._console.is_terminal and not self._console.is_interactive
        if is_watched and text not in self._stages_shown:
            self._stages_shown.add(text)
            self._console.print(plain(text), soft_wrap=True)

    def expects(self, seconds: float) -> None:
        self._stage_ends = time.monotonic() + seconds

    def ran(self, runs: int, budget: int | None) -> None:
        self._runs = counted(runs, "run") + (f" of at most {budget:,}, " if budget else ", ")

    def found(self, finding: Finding) -> None:
        self._console.print(plain(f"{'found':<8} ", "bold red") + plain(brief(finding)), soft_wrap=True)

    def report_until(self, done: threading.Event) -> None:
        while not done.wait(QUIET_SECONDS):
            self.chose("working", self._stage, self._figures())

    def _figures(self) -> str:
        now = time.monotonic()
        figures = f"{self._runs}{now - self._started:.0f} s"
        if self._stage_ends is None:
            return figures
        if self._stage_ends <= now:
            return f"{figures}; this step is taking longer than expected"
        return f"{figures}; about {_roughly(self._stage_ends - now)} left in this step"


class LiveProgress(LoggedProgress):
    """Stages and runs share one line that is redrawn."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self._spinner = Spinner("dots", style="cyan")

    def status(self) -> RenderableType:
        self._spinner.update(text=plain(self._stage) + plain(f"  {self._figures()}", "dim"))
        return self._spinner


def _roughly(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
