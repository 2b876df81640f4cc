"""Runs the whole App on one machine: web server, workers and, if none is set, a queue server."""

import fcntl
import logging
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from pydantic import SecretStr
from redis import RedisError

from fixhunt.errors import FixhuntError
from fixhunt.sandbox import sandbox_problem
from fixhunt.settings import Settings
from ghapp.children import Children, StopSignal
from ghapp.private_redis import private_redis
from ghapp.readiness import credentials_problem
from ghapp.web_server import WebServer, listen
from jobs import queues
from jobs.recovery import close_all
from jobs.service import Service
from jobs.tables import open_service_database
from jobs.worker import Worker

log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int) -> None:
    """Return after SIGINT or SIGTERM, or raise if a part dies. Either way no process is left."""
    stop = StopSignal()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        database = open_service_database(settings)
        database.dispose()  # no connection may cross a fork
        queue_server = None
        if not settings.redis_url:
            stack.enter_context(_only_server(settings))
            url, queue_server = stack.enter_context(private_redis())
            settings = settings.model_copy(update={"redis_url": SecretStr(url)})
            # No other worker can reach this queue, so nobody else would finish what is in it.
            stack.callback(close_all, Service(settings, database, queues.connect(settings)))
        _check_queue(settings)
        children = stack.enter_context(Children())
        children.start("web server", lambda: WebServer(settings, listener).run())
        address = _address(listener)
        listener.close()
        for step in queues.STEPS:
            children.start(f"worker for {step.queue}", partial(work, settings, [step]))
        log.info("Listening on %s; GitHub delivers to /webhook. Ctrl-C stops it.", address)
        warn_of_problems(settings)
        _watch(
            stop,
            lambda: "Redis" if queue_server and queue_server.poll() is not None else children.first_dead(),
        )
        log.info("Stopping")


def work(settings: Settings, steps: Sequence[queues.Step]) -> None:
    _check_queue(settings)
    service = Service(settings, open_service_database(settings), queues.connect(settings))
    Worker(service, steps).work(logging_level="WARNING")


def warn_of_problems(settings: Settings) -> None:
    if problem := credentials_problem(settings.github):
        log.warning("%s\n%s", problem.cause, problem.remedy)
    if problem := sandbox_problem():
        log.warning("Scans will be refused. %s\n%s", problem.cause, problem.remedy)


def _watch(stop: StopSignal, first_dead: Callable[[], str | None]) -> None:
    while not stop.received:
        if (name := first_dead()) and not stop.received:
            raise FixhuntError(f"The {name} stopped unexpectedly.", "See the log above, and start again.")
        time.sleep(0.1)


def _check_queue(settings: Settings) -> None:
    try:
        with queues.connect(settings) as redis:
            redis.ping()
    except RedisError as error:
        raise FixhuntError(f"Cannot reach Redis: {error}", "Check REDIS_URL.") from error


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


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
