"""The tables of the App's installations and of the repositories that they open, and looking one up."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import BigInteger, ColumnElement, Engine, ForeignKey, Index, Text, func, select
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.github.repository import RepositoryRef
from fixhunt.store.database import Base
from jobs.columns import Moment, now


class InstallationRow(Base):
    __tablename__ = "installations"

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)  # GitHub's
    app_id: Mapped[str] = mapped_column(Text, default="")
    account: Mapped[str] = mapped_column(Text)
    suspended: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(Moment, default=now)
    surveyed_at: Mapped[datetime] = mapped_column(Moment, default=now)  # when GitHub was last asked
    paced_until: Mapped[datetime] = mapped_column(Moment, default=now)  # see jobs.installations.welcome


class RepositoryRow(Base):
    __tablename__ = "repositories"
    __table_args__ = (Index(None, "risk_due", "installation_id"),)

    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)  # GitHub's
    installation_id: Mapped[int] = mapped_column(
        BigInteger, ForeignKey(InstallationRow.id, ondelete="CASCADE"), index=True
    )
    full_name: Mapped[str] = mapped_column(Text)  # in its own letter case
    private: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime] = mapped_column(Moment, default=now)
    # Whether its one look at known findings is still to come; None if nothing has asked for one.
    risk_due: Mapped[bool | None]


@dataclass(frozen=True, slots=True)
class Installed:
    """A repository that has the App, as it stood when GitHub was last asked."""

    ref: RepositoryRef
    suspended: bool
    surveyed_at: datetime


def installed_by_id(database: Engine, repository_id: int) -> Installed | None:
    return _installed(database, RepositoryRow.id == repository_id)


def installed_by_name(database: Engine, full_name: str) -> Installed | None:
    return _installed(database, func.lower(RepositoryRow.full_name) == full_name.lower())


def _installed(database: Engine, condition: ColumnElement[bool]) -> Installed | None:
    columns = RepositoryRow.installation_id, RepositoryRow.id, RepositoryRow.full_name
    query = (
        select(*columns, InstallationRow.suspended, InstallationRow.surveyed_at)
        .join(InstallationRow)
        .where(condition)
        # While a name passes from one repository to another, both may be listed under it.
        .order_by(InstallationRow.suspended, RepositoryRow.created_at.desc())
    )
    with database.connect() as connection:
        row = connection.execute(query.limit(1)).first()
    if not row:
        return None
    return Installed(
        RepositoryRef(row.installation_id, row.id, row.full_name), row.suspended, row.surveyed_at
    )
