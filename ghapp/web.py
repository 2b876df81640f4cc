"""The Flask application and its routes."""

from functools import partial
from http import HTTPStatus

import flask
from structlog.contextvars import clear_contextvars

from fixhunt.settings import Settings, load_settings
from ghapp import monitoring
from ghapp.credentials import credentials_problem
from ghapp.dashboard import add_dashboard
from ghapp.intake.routes import intake_routes
from ghapp.patches import patch_routes
from ghapp.setup.routes import setup_routes
from ghapp.webhook.receiving import MAX_BODY_BYTES, GroupCommit, receive_delivery
from jobs.service import Service


def create_app(settings: Settings | None = None, serve_link: str | None = None) -> flask.Flask:
    """`serve_link` is the digest of the token in the link that `serve` printed."""
    settings = settings or load_settings(working_directory=True)
    service = Service.open(settings)
    problem = credentials_problem(settings.github)
    store = GroupCommit(service)
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES)
    app.register_blueprint(setup_routes(settings, partial(create_app, serve_link=serve_link)))
    app.register_blueprint(intake_routes(service))
    app.register_blueprint(patch_routes(service))

    @app.post("/webhook")
    def receive() -> tuple[dict[str, bool], HTTPStatus]:
        return receive_delivery(service, store)

    @app.get("/healthz")
    def health() -> tuple[dict[str, object], HTTPStatus]:
        return monitoring.health(service, credentials=problem is None)

    @app.get("/metrics")
    def metrics() -> flask.Response:
        return monitoring.metrics(service)

    @app.teardown_request
    def forget_delivery(_error: BaseException | None) -> None:
        clear_contextvars()

    add_dashboard(app, service, serve_link)
    return app
