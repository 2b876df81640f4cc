"""Serves the Flask application under gunicorn."""

import socket
from typing import Any

from gunicorn.app.base import BaseApplication

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from ghapp.web import create_app


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything else starts, so that a taken port is a plain error."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise FixhuntError(
            f"Cannot listen on port {port} of {host}: {reason}.", "Choose another with --port or --host."
        ) from error


class WebServer(BaseApplication):
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._settings = settings
        self._options = {
            "bind": f"fd://{listener.detach()}",
            "workers": 2,
            "threads": 4,
            "keepalive": 0,  # an idle connection would hold up a stop
            "graceful_timeout": 5,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:  # the stubs' type of an application is too narrow for Flask
        return create_app(self._settings)
