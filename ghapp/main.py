"""The `fixhunt` command: the command line, plus the service's commands."""

from fixhunt.cli import app


def main() -> None:
    app.main(
        {
            "serve": app.LazyCommand(target="ghapp.commands:serve", summary="Run the GitHub App."),
            "worker": app.LazyCommand(target="ghapp.commands:worker", summary="Run the App's queued scans."),
        }
    )
