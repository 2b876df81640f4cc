"""The dashboard: a blueprint for each group of pages, all behind one sign-in."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import flask

    from jobs.service import Service

# Modules of this package with a blueprint named `routes`. By name, so that `render` need not load them.
PAGES = [
    "access.sign_in",
    "findings.pages",
    "findings.releases",
    "scans.pages",
    "jobs.job_list",
    "jobs.job_page",
    "jobs.starting",
    "overview",
    "errors.pages",
    "installations",
    "models",
]


def add_dashboard(app: "flask.Flask", service: "Service", serve_link: str | None = None) -> None:
    from ghapp.dashboard.application import prepare

    prepare(app, service, serve_link)
    for name in PAGES:
        app.register_blueprint(import_module(f"{__name__}.{name}").routes)
