"""The service's commands. What they need is imported late, to keep --help quick."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixhunt.errors import FixhuntError
from ghapp.processes import children

if TYPE_CHECKING:
    from fixhunt.settings import Settings

_PORTS = click.IntRange(0, 65535)
_host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")

log = logging.getLogger(__name__)


@click.command()
@_host
@click.option("--port", type=_PORTS, default=8731, show_default=True, help="The port; 0 takes a free one.")
def serve(host: str, port: int) -> None:
    """Run the GitHub App: its web server, its workers and, unless REDIS_URL is set, a private Redis."""
    from ghapp.processes import serve as service

    service.serve(_start(), host, port)


@click.command()
@_host
@click.option(
    "--port",
    type=_PORTS,
    default=8731,
    show_default=True,
    envvar="PORT",
    show_envvar=True,
    help="The port; 0 takes a free one.",
)
def web(host: str, port: int) -> None:
    """Run the web server for the queue at REDIS_URL. It only stores and queues."""
    from ghapp.processes.web_server import run_alone

    run_alone(_start(), host, port)


@click.command()
def worker() -> None:
    """Run workers for the queue at REDIS_URL: FIXHUNT_WORKERS scans, hunts or repairs at a time."""
    from ghapp.processes.start_warnings import warn_of_problems
    from ghapp.processes.workers import work

    settings = _start()
    warn_of_problems(settings)
    work(settings)


@click.command()
def consume() -> None:
    """Read error events from the broker at AMQP_URL, and store them. It needs no Redis."""
    settings = _start()
    if not settings.amqp.url and children.has_company():
        log.info("AMQP_URL is not set, so the consumer has nothing to do")
        children.wait_to_be_stopped()
        return
    from ghapp.intake import consumer

    consumer.consume(settings)


@click.command()
def migrate() -> None:
    """Create the tables, or bring them up to date. Every other command does too, if it has to."""
    from fixhunt.store.database import describe
    from jobs.service import open_service_database

    database = open_service_database(_start())
    log.info("The database %s is up to date", describe(database))
    database.dispose()
    if children.has_company():
        children.wait_to_be_stopped()


@click.command("move-database")
@click.argument("file", type=click.Path(path_type=Path), required=False)
def move_database(file: Path | None) -> None:
    """Copy a SQLite database into the empty PostgreSQL database at DATABASE_URL. Stop the service first.

    FILE is by default the one in FIXHUNT_HOME. It keeps its data.
    """
    from fixhunt.store import FILE_NAME
    from jobs.moving import move_to_postgresql

    settings = _start()
    file = file or settings.home / FILE_NAME
    counts = move_to_postgresql(file, settings)
    click.echo(f"Copied {sum(counts.values()):,} rows in {len(counts)} tables from {file}.")
    click.echo("Start the service with this DATABASE_URL. Unfinished jobs will go on.")


def _start() -> "Settings":
    from fixhunt.settings import load_settings
    from jobs.logs.output import start_logging
    from jobs.logs.secrets import hide_secrets_of

    start_logging()
    settings = load_settings(working_directory=True)
    hide_secrets_of(settings)
    click.get_current_context().with_resource(_crash_to_the_log())
    return settings


@contextmanager
def _crash_to_the_log() -> Iterator[None]:
    """The command line would print the error's text as it is, and that may quote a secret."""
    try:
        yield
    except (FixhuntError, OSError, click.exceptions.Exit):
        raise
    except Exception as error:
        log.critical("Crashed", exc_info=error)
        cause = f"fixhunt itself failed, with {type(error).__name__}."
        raise FixhuntError(cause, "Please report it, with the lines above.") from None
