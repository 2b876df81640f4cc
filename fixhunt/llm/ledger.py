"""Keeps a job within its budget for models. The cache and the ledger are thread-safe, and never raise."""

import threading
from datetime import timedelta
from typing import Protocol

from fixhunt.domain.spend import Role, Spend, Usage
from fixhunt.settings import ModelSettings


class LlmCache(Protocol):
    def get(self, question: str) -> str | None: ...

    def put(self, question: str, answer: str, lifetime: timedelta) -> None: ...


class Ledger(Protocol):
    """Records what one job spends."""

    def enter(self, role: Role, model: str, usage: Usage) -> None: ...


class Budget:
    """Limits a job's calls and dollars. Calls under way can pass the dollars: only an answer has a price."""

    def __init__(self, settings: ModelSettings, ledger: Ledger) -> None:
        self._settings = settings
        self._ledger = ledger
        self._lock = threading.Lock()
        self._begun = 0
        self._by_role: dict[Role, Usage] = {}

    @property
    def spend(self) -> Spend:
        with self._lock:
            return Spend(dict(self._by_role))

    def begin_call(self) -> str | None:
        """Claim one call, or name the limit that forbids it."""
        calls, dollars = self._settings.budget_calls, self._settings.budget_dollars
        with self._lock:
            if self._begun >= calls:
                return f"FIXHUNT_MODEL_BUDGET_CALLS is {calls}"
            if Spend(self._by_role).total.dollars >= dollars:
                return f"FIXHUNT_MODEL_BUDGET_DOLLARS is {dollars:g}"
            self._begun += 1
            return None

    def charge(self, role: Role, model: str, usage: Usage) -> None:
        with self._lock:
            self._by_role[role] = self._by_role.get(role, Usage()) + usage
        self._ledger.enter(role, model, usage)
