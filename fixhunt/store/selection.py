"""Which findings a reader may see, and which of them are asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, bindparam

from fixhunt.store.findings import Audience


@dataclass(frozen=True, slots=True)
class FindingReader:
    repositories: Collection[int] | None  # None for one who sees everything

    @property
    def audiences(self) -> list[int]:
        """Of a reader who does not see everything."""
        return [Audience.BANK.value, *(each for each in self.repositories or () if each > 0)]

    def sees(self, audience: SQLColumnExpression[int]) -> ColumnElement[bool]:
        # The sum keeps SQLite from trying an index once for each repository.
        if self.repositories is None:
            return audience + 0 != Audience.RETIRED.value
        return self._among(audience + 0)

    def sums(self, audience: SQLColumnExpression[int]) -> ColumnElement[bool]:
        """The rows to add up, in a summary that has rows for `Audience.ANY`."""
        return audience == Audience.ANY.value if self.repositories is None else self._among(audience)

    def _among(self, audience: SQLColumnExpression[int]) -> ColumnElement[bool]:
        # Quoted into the statement, which takes only so many parameters.
        return audience.in_(bindparam(None, self.audiences, expanding=True, literal_execute=True))


@dataclass(frozen=True, slots=True)
class FindingFilter:
    """Which findings are asked for. What is empty selects all."""

    tool: str = ""
    release: str = ""
    kind: str = ""
    grade: str = ""
    rule: str = ""
    cause: str = ""

    @property
    def given(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__ if getattr(self, name)}

    def conditions(self, table: Any) -> list[ColumnElement[bool]]:
        return [getattr(table, name) == value for name, value in self.given.items()]
