"""Keeps sessions in the database. Every key of a session comes from its cookie, so none is configured."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import flask
from cryptography.fernet import Fernet
from sqlalchemy import Engine, delete, insert, select, update
from werkzeug.wrappers import Response

from fixhunt.github.users import Grant
from ghapp.dashboard.access.keys import derived, digest, new_secret
from ghapp.dashboard.viewer import current_service
from jobs.columns import now
from jobs.sign_ins import SessionRow

LIFETIME = timedelta(hours=8)  # that of GitHub's token for a user, so no refresh token need be kept


@dataclass(frozen=True, slots=True)
class Session:
    secret: str = field(repr=False)
    login: str
    github_token: str | None = field(repr=False)  # None for the operator
    grants: Sequence[Grant]
    checked_at: datetime


def csrf_token(secret: str) -> str:
    return derived(secret, "csrf")


def begin(database: Engine, login: str, github_token: str | None, grants: Sequence[Grant] = ()) -> str:
    """Returns the cookie's value. A session without a token of GitHub's is the operator's."""
    secret = new_secret()
    row = insert(SessionRow).values(
        digest=digest(secret),
        login=login,
        sealed_token=None if github_token is None else _seal(secret).encrypt(github_token.encode()).decode(),
        grants=grants,
        checked_at=now(),
        expires_at=now() + LIFETIME,
    )
    with database.begin() as connection:
        connection.execute(delete(SessionRow).where(SessionRow.expires_at <= now()))
        connection.execute(row)
    return secret


def find(database: Engine, secret: str) -> Session | None:
    query = select(SessionRow).where(SessionRow.digest == digest(secret), SessionRow.expires_at > now())
    with database.connect() as connection:
        row = connection.execute(query).first()
    if row is None:
        return None
    token = None if row.sealed_token is None else _seal(secret).decrypt(row.sealed_token).decode()
    return Session(secret, row.login, token, [Grant(*each) for each in row.grants], row.checked_at)


def record_check(database: Engine, session: Session) -> None:
    """Of two checks at once, the one that began later stands."""
    older = SessionRow.digest == digest(session.secret), SessionRow.checked_at < session.checked_at
    with database.begin() as connection:
        connection.execute(
            update(SessionRow).where(*older).values(grants=session.grants, checked_at=session.checked_at)
        )


def end(database: Engine, secret: str) -> None:
    with database.begin() as connection:
        connection.execute(delete(SessionRow).filter_by(digest=digest(secret)))


def end_all(database: Engine) -> int:
    with database.begin() as connection:
        return connection.execute(delete(SessionRow)).rowcount


def _seal(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(derived(secret, "seal"))))


def over_https() -> bool:
    """A proxy may have ended TLS. A client that lies about that only loses its own cookie."""
    request, public = flask.request, urlsplit(current_service().settings.public_url or "")
    forwarded = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    by_public_name = request.host.lower() == public.netloc.lower().removesuffix(":443")
    return request.is_secure or forwarded == "https" or (public.scheme == "https" and by_public_name)


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    lifetime: timedelta

    def read(self) -> str:
        return flask.request.cookies.get(self._full_name(), "")

    def set(self, response: Response, value: str) -> None:
        # Lax, not Strict: a link in a check run, and GitHub's redirect, must bring it along.
        response.set_cookie(
            self._full_name(), value, self.lifetime, secure=over_https(), httponly=True, samesite="Lax"
        )

    def clear(self, response: Response) -> None:
        response.delete_cookie(self._full_name(), secure=over_https(), httponly=True, samesite="Lax")

    def _full_name(self) -> str:
        """With the prefix, a browser lets no neighbouring subdomain plant one."""
        return f"__Host-{self.name}" if over_https() else self.name


SESSION = Cookie("fixhunt_session", LIFETIME)
ATTEMPT = Cookie("fixhunt_sign_in", timedelta(minutes=15))
