"""What the model layer is lent to remember with. Both are thread-safe, and never raise."""

from datetime import timedelta
from typing import Protocol

from fixhunt.domain.spend import Role, Usage


class Cache(Protocol):
    def get(self, question: str) -> str | None: ...

    def put(self, question: str, answer: str, lifetime: timedelta) -> None: ...


class Ledger(Protocol):
    """One job's."""

    def enter(self, role: Role, model: str, usage: Usage) -> None: ...
