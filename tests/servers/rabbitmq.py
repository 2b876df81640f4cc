"""A real RabbitMQ on loopback, with folders and ports of its own."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pika
from pika.adapters.blocking_connection import BlockingChannel
from pika.adapters.utils.connection_workflow import AMQPConnectorException

from jobs.queue.processes import end_with_parent

INSTALLED = Path(__file__).parents[2] / ".cache" / "rabbitmq"  # by script/bootstrap --test
PASSWORD = "carrot-and-clover"
NO_SPINNING = "+sbwt none +sbwtdcpu none +sbwtdio none"
# With one thread of each kind and small tables, Erlang starts on a quarter less CPU time.
LIGHT = f"{NO_SPINNING} +S 1:1 +SDcpu 1:1 +SDio 1 +stbt u +P 8192 +Q 1024"


class RabbitMQ:
    def __init__(self, folder: Path, tuning: str = LIGHT) -> None:
        self._folder = folder
        self._tuning = tuning
        with ExitStack() as stack:
            held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
            self.port, self._epmd_port, self._node_port = (each.getsockname()[1] for each in held)
        self.url = f"amqp://fixhunt:{PASSWORD}@127.0.0.1:{self.port}/%2F"
        self._path = os.pathsep.join(
            [
                f"{INSTALLED}/lib/rabbitmq/sbin",
                f"{INSTALLED}/bin",
                "/usr/lib/rabbitmq/bin",
                os.environ["PATH"],
            ]
        )

    def __enter__(self) -> "RabbitMQ":
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / "plugins").write_text("[].\n")
        (self._folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.default = 127.0.0.1:{self.port}\n"
            "distribution.listener.interface = 127.0.0.1\n"
            f"default_user = fixhunt\ndefault_pass = {PASSWORD}\n"
        )
        # Left to Erlang, epmd would become a daemon that outlives the tests.
        self._epmd = self._run("epmd", "-address", "127.0.0.1", "-port", str(self._epmd_port))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_exception: object) -> None:
        self._epmd.terminate()
        self._epmd.wait()
        if hasattr(self, "_server"):
            self.stop()

    def start(self) -> None:
        self._server = self._run("rabbitmq-server")
        deadline = time.monotonic() + 180
        while self._server.poll() is None and time.monotonic() < deadline:
            try:
                pika.BlockingConnection(pika.URLParameters(self.url)).close()
                return
            except (pika.exceptions.AMQPError, AMQPConnectorException):
                time.sleep(0.2)
        raise ChildProcessError(f"RabbitMQ did not start:\n{(self._folder / 'output').read_text()[-3000:]}")

    def stop(self) -> None:
        self._server.terminate()
        self._server.wait(90)

    def _run(self, name: str, *arguments: str) -> "subprocess.Popen[bytes]":
        program = shutil.which(name, path=self._path)
        assert program, f"{name} is missing: run script/bootstrap --test"
        loopback = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
        environment = {
            "PATH": self._path,
            "HOME": str(self._folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(self._epmd_port),
            "ERL_FLAGS": loopback,
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": self._tuning,
            "RABBITMQ_NODENAME": "fixhunt@localhost",
            "RABBITMQ_DIST_PORT": str(self._node_port),
            "RABBITMQ_CONF_ENV_FILE": str(self._folder / "none.conf"),
            "RABBITMQ_CONFIG_FILE": str(self._folder / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self._folder / "none.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self._folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self._folder / "data"),
            "RABBITMQ_LOG_BASE": str(self._folder / "log"),
        }
        with (self._folder / "output").open("ab") as output:
            return subprocess.Popen(
                [program, *arguments],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=end_with_parent,
            )


class Topic:
    """An exchange and a queue on a broker, with names that nobody else uses."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.exchange = f"logging-{secrets.token_hex(4)}"
        self.queue = f"{self.exchange}.ingest"
        self.environment = {
            "AMQP_URL": url,
            "FIXHUNT_AMQP_EXCHANGE": self.exchange,
            "FIXHUNT_AMQP_QUEUE": self.queue,
        }

    @contextmanager
    def channel(self) -> Iterator[BlockingChannel]:
        with pika.BlockingConnection(pika.URLParameters(self.url)) as connection:
            yield connection.channel()

    def declare(self, arguments: dict[str, Any] | None = None) -> None:
        """As the broker's owner might have, so that events can be published before a consumer runs."""
        with self.channel() as channel:
            channel.exchange_declare(self.exchange, "topic", durable=True)
            channel.queue_declare(self.queue, durable=True, arguments=arguments)
            channel.queue_bind(self.queue, self.exchange, "legion.logging.exception.error.#")

    def publish(self, events: Iterable[object], key: str = "legion.logging.exception.error.app") -> None:
        """Each is bytes, or a value to send as JSON. Returns once the broker has them all."""
        persistent = pika.BasicProperties(delivery_mode=2)
        with self.channel() as channel:
            channel.tx_select()
            for event in events:
                body = event if isinstance(event, bytes) else json.dumps(event).encode()
                channel.basic_publish(self.exchange, key, body, persistent)
            channel.tx_commit()

    def waiting(self, queue: str | None = None) -> int:
        """How many messages are ready, which leaves out those that a consumer holds."""
        with self.channel() as channel:
            return channel.queue_declare(queue or self.queue, passive=True).method.message_count or 0
