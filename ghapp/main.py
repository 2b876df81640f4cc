"""The `fixhunt` command: the command line, plus the service's commands."""

import atexit
import gc

from fixhunt.cli import app


def main() -> None:
    gc.set_threshold(20_000)  # at the default, a fifth of a start goes into collecting nothing
    atexit.register(gc.freeze)  # and a quarter of a short command into collecting what is about to go anyway
    app.main(
        {
            "serve": app.LazyCommand(target="ghapp.commands:serve", summary="Run the GitHub App."),
            "web": app.LazyCommand(target="ghapp.commands:web", summary="Run the App's web server alone."),
            "worker": app.LazyCommand(target="ghapp.commands:worker", summary="Run the App's queued scans."),
            "consume": app.LazyCommand(target="ghapp.commands:consume", summary="Read errors from AMQP."),
            "migrate": app.LazyCommand(target="ghapp.commands:migrate", summary="Update the App's tables."),
            "move-database": app.LazyCommand(
                target="ghapp.commands:move_database", summary="Copy SQLite's data into PostgreSQL."
            ),
            "login": app.LazyCommand(
                target="ghapp.dashboard.access.command:login", summary="Print a link to the dashboard."
            ),
            "render": app.LazyCommand(
                target="ghapp.dashboard.site.command:render", summary="Write the findings as a static site."
            ),
            "token": app.LazyCommand(
                target="ghapp.intake.command:token", summary="Manage error intake tokens."
            ),
        }
    )
