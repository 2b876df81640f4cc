"""The set-up page. It answers only to the one-time token, and only until the App is registered."""

import logging
import re
from collections.abc import Callable
from functools import cache
from http import HTTPStatus

import flask
from werkzeug.wrappers import Response

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.manifest import read_manifest
from fixhunt.settings import Settings
from ghapp.dashboard.access.headers import allow_form_to
from ghapp.setup import manifest_flow
from ghapp.setup.choices import fixed_fields, is_local, read_choices
from ghapp.setup.receipt import Receipt, keep_receipt, receipt_for
from ghapp.setup.store import is_unregistered, newly_registered, registration_file, reloaded, store
from ghapp.setup.token import current_token, matches, spend_token

MAX_FORM_BYTES = 8192

log = logging.getLogger(__name__)


def setup_routes(settings: Settings, create_app: Callable[[Settings], flask.Flask]) -> flask.Blueprint:
    routes = flask.Blueprint("setup", __name__)
    routes.add_url_rule("/setup", "form", lambda: _form(settings), methods=["GET", "POST"])
    routes.add_url_rule("/setup/callback", "callback", lambda: _finish(settings))
    successor = cache(lambda: create_app(reloaded(settings)))

    @routes.before_app_request
    def hand_over() -> Response | None:
        # A restart of the web server would drop the deliveries that follow the registration at once.
        if newly_registered(settings):
            return Response.from_app(successor(), flask.request.environ, buffered=True)
        return None

    return routes


def _form(settings: Settings) -> Response:
    request, token = flask.request, _token(settings)
    request.max_content_length = MAX_FORM_BYTES
    if not matches(given := request.form.get("token") or request.args.get("token", ""), token):
        return _page("token", HTTPStatus.FORBIDDEN, is_wrong=bool(given))
    fixed = fixed_fields(settings)
    fields = {"server_url": settings.github.server_url, **request.form, **fixed}
    shown = {"token": token, "fields": fields, "fixed": fixed}
    if request.method != "POST":
        return _page("form", HTTPStatus.OK, **shown)
    try:
        choices = read_choices(settings, request.form)
    except FixhuntError as error:
        return _page("form", HTTPStatus.BAD_REQUEST, problem=error, **shown)
    allow_form_to(choices.site.server_url)
    return _page(
        "register",
        HTTPStatus.OK,
        choices=choices,
        needs=read_manifest(),
        action=manifest_flow.registration_url(choices, token),
        manifest=manifest_flow.manifest_json(choices, _local_origin() or choices.site.public_url),
    )


def _local_origin() -> str | None:
    """A browser that came by localhost goes back there, so a mistyped public URL can't take the code."""
    origin = flask.request.origin or ""
    return origin if re.fullmatch(r"https?://([\w.-]+|\[::1\])(:\d+)?", origin) and is_local(origin) else None


def _finish(settings: Settings) -> Response:
    query = flask.request.args
    state = query.get("state", "")
    if receipt := receipt_for(settings, state):
        return _done(settings, receipt)
    if not (site := manifest_flow.site_in(state, _token(settings))):
        problem = FixhuntError(
            "This registration did not begin here, or the server has been restarted since.",
            "If GitHub made an App, delete it there. Then start again from the link in the terminal.",
        )
        return _page("refused", HTTPStatus.FORBIDDEN, problem=problem)
    try:
        app = manifest_flow.exchange(site, query.get("code", ""))
    except FixhuntError as error:
        return _page("refused", HTTPStatus.BAD_REQUEST, problem=error)
    try:
        store(settings, site, app)
    except OSError as error:
        problem = FixhuntError(
            f"Cannot store the credentials in {registration_file(settings)}: {error.strerror}.",
            f"Delete the App {app.slug} on GitHub, or set it up by hand with a new key and secret.",
        )
        return _page("refused", HTTPStatus.CONFLICT, problem=problem)
    spend_token(settings)
    log.info("The App is registered. Install it at %s", app.install_url(site))
    secret = settings.github.webhook_secret
    warning = manifest_flow.hand_on_secret(reloaded(settings).github, secret) if secret else None
    receipt = keep_receipt(settings, state, app.install_url(site), Problem.of(warning) if warning else None)
    return _done(settings, receipt)


def _done(settings: Settings, receipt: Receipt) -> Response:
    shown = {"install_url": receipt.install_url, "file": registration_file(settings)}
    return _page("done", HTTPStatus.OK, problem=receipt.problem, **shown)


def _token(settings: Settings) -> str:
    if not (token := current_token(settings)):
        why = "only `fixhunt serve` offers it" if is_unregistered(settings) else "this server has credentials"
        problem = FixhuntError(f"The set-up page is off, since {why}.")
        flask.abort(_page("refused", HTTPStatus.NOT_FOUND, problem=problem))
    return token


def _page(name: str, status: HTTPStatus, **values: object) -> Response:
    return flask.make_response(flask.render_template(f"setup/{name}.html", **values), status)
