"""Runs the whole App on one machine: web server, workers and, if none is set, a queue server."""

import fcntl
import logging
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from subprocess import Popen

from pydantic import SecretStr

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from ghapp.dashboard.access import links
from ghapp.intake.broker import broker_address
from ghapp.intake.consumer import consume
from ghapp.processes.children import Children
from ghapp.processes.private_redis import private_redis
from ghapp.processes.start_warnings import warn_of_problems
from ghapp.processes.web_server import WebServer, listen
from ghapp.processes.workers import check_queue, start_workers
from ghapp.setup.store import newly_registered, reloaded
from ghapp.setup.token import offer_setup
from ghapp.signals import StopSignal
from jobs.queue.recovery import suspend_all
from jobs.service import Service, open_service_database

log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int) -> None:
    """Return after SIGINT or SIGTERM, or raise if the private Redis dies. Either way no process is left."""
    stop = StopSignal()
    if settings.amqp.url:
        broker_address(settings.amqp)  # a bad one is refused before anything starts
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        open_service_database(settings).dispose()  # no connection may cross a fork
        queue_server = None
        if not settings.redis_url:
            stack.enter_context(_only_server(settings))
            url, queue_server = stack.enter_context(private_redis())
            settings = settings.model_copy(update={"redis_url": SecretStr(url)})
            # No other worker can reach this queue, so nobody else will go on with what is in it.
            stack.callback(lambda: suspend_all(Service.open(settings)))
        check_queue(settings)
        address = _address(listener, for_browser=True)
        serve_link = links.announce(settings, address)
        stack.enter_context(offer_setup(settings, address))
        children = stack.enter_context(Children())
        children.start("web server", lambda: WebServer(settings, listener, serve_link).run())
        if settings.amqp.url:
            children.start("consumer", lambda: consume(settings))
        log.info("Listening on %s; GitHub delivers to /webhook. Ctrl-C stops it.", _address(listener))
        warn_of_problems(settings)
        while True:
            with Children() as workers:
                start_workers(workers, settings)
                _watch(stop, [children, workers], queue_server, settings)
                log.info("Stopping" if stop.received else "Starting the workers with the App's credentials")
            if stop.received:
                return
            settings = reloaded(settings)


def _watch(
    stop: StopSignal, groups: list[Children], queue_server: Popen[bytes] | None, settings: Settings
) -> None:
    """Until a signal comes, or the set-up page has stored credentials."""
    while not (stop.received or newly_registered(settings)):
        if queue_server and queue_server.poll() is not None and not stop.received:
            raise FixhuntError("The private Redis stopped unexpectedly.", "Start again: no job is lost.")
        for children in groups:
            children.restart_the_dead()
        time.sleep(0.1)


@contextmanager
def _only_server(settings: Settings) -> Iterator[None]:
    """Two private queues over one database would each take the other's scans for dead."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (settings.home / "serve.lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise FixhuntError(
                f"Another `fixhunt serve` is using {settings.home}.",
                "Stop it, or give this one its own FIXHUNT_HOME, or give both the same REDIS_URL.",
            ) from error
        yield


def _address(listener: socket.socket, *, for_browser: bool = False) -> str:
    host, port = listener.getsockname()[:2]
    if for_browser:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
