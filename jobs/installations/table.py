"""The tables of the App's installations and of the repositories that they open."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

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
