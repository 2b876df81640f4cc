"""Serves the Flask application under gunicorn."""

import gc
import logging
import socket
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.config import Config
from gunicorn.glogging import Logger

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from ghapp.processes.start_warnings import warn_of_credentials
from ghapp.web import create_app
from jobs.service import connect_redis, open_service_database

PROCESSES, THREADS = 2, 8  # a thread mostly waits for a commit, which it shares with the others

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything else starts, so that a taken port is a plain error."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise FixhuntError(
            f"Cannot listen on port {port} of {host}: {reason}.", "Choose another with --port or --host."
        ) from error


class _SharedLog(Logger):
    """Leaves gunicorn's lines to the service's own handler, which keeps secrets out."""

    def setup(self, cfg: Config) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class WebServer(BaseApplication):
    def __init__(self, settings: Settings, listener: socket.socket, serve_link: str | None = None) -> None:
        self._settings = settings
        self._serve_link = serve_link
        self._options = {
            "bind": f"fd://{listener.detach()}",
            "workers": PROCESSES,
            "threads": THREADS,
            "keepalive": 0,  # an idle connection would hold up a stop
            "graceful_timeout": 5,
            "loglevel": "warning",
            "logger_class": _SharedLog,
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:  # the stubs' type of an application is too narrow for Flask
        app = create_app(self._settings, self._serve_link)
        gc.freeze()  # a large scan's page sets off a full collection, which would walk through every module
        return app


def run_alone(settings: Settings, host: str, port: int) -> None:
    """Redis may be down, since a delivery needs only the database. Exits after SIGINT or SIGTERM."""
    connect_redis(settings)  # a missing or bad URL is refused before anything starts
    open_service_database(settings).dispose()  # no connection may cross a fork
    warn_of_credentials(settings)
    listener = listen(host, port)
    log.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
    log.info("To sign in to the dashboard, get a link with `fixhunt login`")
    WebServer(settings, listener).run()
