"""Gives a job its models, the judge and the upstream search, and enters what they spend in the ledger."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fixhunt.domain.spend import Role, Spend
from fixhunt.hunting.options import ProgramWriter
from fixhunt.hunting.writer import ModelWriter
from fixhunt.llm.models import Models
from fixhunt.review.reviewer import Reviewer
from fixhunt.settings import Settings
from fixhunt.store.ledger import JobLedger, command_ledger


class Assistant:
    def __init__(self, settings: Settings, ledger: JobLedger, *, judge: bool, upstream: bool) -> None:
        self._ledger = ledger
        self._lock = threading.Lock()
        self._runs = 0
        self.models = Models(settings.llm, ledger.cache, ledger)
        self.writer: ProgramWriter | None = ModelWriter(self.models) if self.models.has(Role.GEN) else None
        upstream = upstream and settings.upstream
        self.review = Reviewer(self.models, settings.github, ledger.cache, judge=judge, upstream=upstream)

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.review.notes, *self._ledger.notes

    @property
    def spend(self) -> Spend:
        return replace(self.models.spend, sandbox_runs=self._runs)

    def count_runs(self, runs: int) -> None:
        with self._lock:
            self._runs += runs


@contextmanager
def open_assistant(
    settings: Settings, ledger: JobLedger, *, judge: bool, upstream: bool
) -> Iterator[Assistant]:
    """An assistant for one job. However that ends, no model is still being asked and its runs are entered."""
    assistant = Assistant(settings, ledger, judge=judge, upstream=upstream)
    try:
        yield assistant
    finally:
        assistant.models.stop()
        ledger.enter_runs(assistant.spend.sandbox_runs)


@contextmanager
def assistant_for_command(
    settings: Settings, *, judge: bool, upstream: bool, job: str
) -> Iterator[Assistant]:
    """An assistant with a ledger of its own. `job` says what is being done, such as "hunt ruff SIM300"."""
    with (
        command_ledger(settings, job) as ledger,
        open_assistant(settings, ledger, judge=judge, upstream=upstream) as assistant,
    ):
        yield assistant
