"""Signs the operator in by a link and everybody else through GitHub, and signs them out."""

import base64
import hashlib
import logging
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self
from urllib.parse import urlencode, urlsplit

import flask
from werkzeug.wrappers import Response

from fixhunt.errors import FixhuntError
from fixhunt.github import users
from fixhunt.github.api import GitHubError
from ghapp.dashboard.access import links, sessions
from ghapp.dashboard.access.github_calls import turn_at_github
from ghapp.dashboard.access.guard import MAX_FORM_BYTES, check_csrf, identify
from ghapp.dashboard.access.keys import derived, new_secret, same
from ghapp.dashboard.access.page import offers_github, own_path, sign_in_page
from ghapp.dashboard.access.sessions import ATTEMPT, SESSION, over_https
from ghapp.dashboard.viewer import OPERATOR, current_service


@dataclass(frozen=True, slots=True)
class SignInAttempt:
    wanted: str
    secret: str = field(default_factory=new_secret, repr=False)

    @classmethod
    def from_cookie(cls, cookie: str) -> Self | None:
        secret, _, wanted = cookie.partition(":")
        return cls(own_path(wanted), secret) if secret else None

    @property
    def cookie(self) -> str:
        return f"{self.secret}:{self.wanted}"

    @property
    def state(self) -> str:
        return derived(self.secret, "state")

    @property
    def verifier(self) -> str:
        """PKCE's: a code that was overheard is of no use in another browser."""
        return derived(self.secret, "verifier")

    @property
    def challenge(self) -> str:
        return base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")


routes = flask.Blueprint("sign_in", __name__)

log = logging.getLogger(__name__)


@routes.get("/login")
def login() -> Response:
    query = flask.request.args
    wanted = own_path(query.get("next"))
    if "token" in query:
        response = _by_link(query["token"], wanted)
        response.headers["Referrer-Policy"] = "no-referrer"
        return response
    return flask.redirect(wanted) if identify() else sign_in_page(wanted=wanted)


@routes.get("/login/github")
def to_github() -> Response:
    request, settings = flask.request, current_service().settings
    wanted = own_path(request.args.get("next"))
    if not offers_github(settings.github):
        return sign_in_page(HTTPStatus.NOT_FOUND, wanted=wanted)
    if urlsplit(_public_url()).netloc.lower() != request.host.lower() and "moved" not in request.args:
        # The cookie must be set where GitHub sends the browser back. Only once: a proxy may rename the host.
        return flask.redirect(f"{_public_url()}/login/github?{urlencode({'next': wanted, 'moved': 1})}")
    attempt = SignInAttempt(wanted)
    url = users.authorize_url(settings.github, _callback_url(), attempt.state, attempt.challenge)
    response = flask.redirect(url)
    ATTEMPT.set(response, attempt.cookie)
    return response


@routes.get("/login/callback")
def from_github() -> Response:
    attempt = SignInAttempt.from_cookie(ATTEMPT.read())
    if not (attempt and same(flask.request.args.get("state", ""), attempt.state)):
        refusal = FixhuntError("This sign-in did not begin in this browser, or too long ago.", "Start again.")
        response = sign_in_page(HTTPStatus.FORBIDDEN, refusal)
    else:
        try:
            response = _enter(_begin_as_member(attempt), attempt.wanted)
        except FixhuntError as error:
            status = HTTPStatus.BAD_GATEWAY if isinstance(error, GitHubError) else HTTPStatus.FORBIDDEN
            response = sign_in_page(status, error, attempt.wanted)
        ATTEMPT.clear(response)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@routes.post("/logout")
def logout() -> Response:
    """Not behind the guard, so that it works while GitHub is down."""
    flask.request.max_content_length = MAX_FORM_BYTES
    response = flask.redirect("/", HTTPStatus.SEE_OTHER)
    if secret := SESSION.read():
        check_csrf()
        sessions.end(current_service().database, secret)
        SESSION.clear(response)
    return response


def _by_link(token: str, wanted: str) -> Response:
    database = current_service().database
    if flask.request.method == "HEAD":  # a link checker must not spend it
        return flask.redirect(wanted)
    if not links.redeem(database, token, flask.current_app.config["SERVE_LINK"]):
        refusal = FixhuntError(
            "This sign-in link is wrong, used up or from an earlier start.",
            "Use the one that `fixhunt serve` printed last, or get a new one with `fixhunt login`.",
        )
        return sign_in_page(HTTPStatus.FORBIDDEN, refusal, wanted)
    log.info("The operator signed in")
    return _enter(sessions.begin(database, OPERATOR.login, None), wanted)


def _begin_as_member(attempt: SignInAttempt) -> str:
    service, code = current_service(), flask.request.args.get("code")
    if not (code and offers_github(service.settings.github)):
        raise FixhuntError("GitHub did not sign you in.", "If you cancelled by mistake, start again.")
    with turn_at_github():
        token = users.exchange(service.settings.github, _callback_url(), code, attempt.verifier)
        with users.open_user(service.settings.github, token) as user:
            login, grants = user.login(), user.grants()
    if not grants:  # anybody on GitHub can get this far
        raise FixhuntError(
            f"GitHub gives {login} access to no repository where this App is installed.",
            "Ask for access to one, or install the App on one of yours. If it is suspended there,"
            " unsuspend it. Then sign in again.",
        )
    log.info("%s signed in through GitHub", login)
    return sessions.begin(service.database, login, token, grants)


def _enter(secret: str, wanted: str) -> Response:
    if earlier := SESSION.read():
        sessions.end(current_service().database, earlier)
    response = flask.redirect(wanted, HTTPStatus.SEE_OTHER)
    SESSION.set(response, secret)
    return response


def _public_url() -> str:
    return current_service().settings.public_url or f"http{'s' * over_https()}://{flask.request.host}"


def _callback_url() -> str:
    return f"{_public_url()}/login/callback"
