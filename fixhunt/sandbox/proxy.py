"""The way out of a sandbox: an HTTP proxy on the host that serves sockets which listen inside."""

import re
import selectors
import shlex
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self
from urllib.parse import urlsplit

from fixhunt.sandbox.dialer import RefusedError, dial, upstream_for
from fixhunt.sandbox.policy import Endpoint, Policy, endpoint_of
from fixhunt.sandbox.variables import NO_PROXY_VARIABLES, PROXY_VARIABLES

PORT = 61080  # above the range that the kernel hands out
VARIABLES = {
    **dict.fromkeys(PROXY_VARIABLES, f"http://127.0.0.1:{PORT}"),
    **dict.fromkeys(NO_PROXY_VARIABLES, "localhost,127.0.0.1,::1,0.0.0.0,fixhunt"),
}
_MAX_CONNECTIONS = 128
_MAX_HEAD = 64 * 1024
_HOP_HEADER = re.compile(rb"(proxy-[\w-]+|connection|keep-alive)\s*:", re.IGNORECASE)

# A socket stays in the network namespace where it was made, whoever holds it.
_OPENER = """\
import _socket as s, sys
line = s.socket(fileno=0)
for port in sys.argv[1:]:
    door = s.socket()
    door.bind(("127.0.0.1", int(port)))
    door.listen(1024)
    line.sendmsg([b"L"], [(s.SOL_SOCKET, s.SCM_RIGHTS, door.fileno().to_bytes(4, sys.byteorder))])
"""


def opener(python: str, ports: Sequence[int]) -> str:
    """A shell command that listens on `ports` and hands the sockets over on its stdin."""
    return shlex.join([python, "-I", "-S", "-c", _OPENER, *map(str, ports)])


def ports(policy: Policy) -> list[int]:
    return [PORT, *_loopback_services(policy)]


def _loopback_services(policy: Policy) -> dict[int, Endpoint]:
    """Clients skip the proxy for loopback, so an allowed service there gets the same port inside."""
    return {
        endpoint.port: endpoint
        for endpoint in policy.allowed
        if endpoint.host in ("localhost", "127.0.0.1") and endpoint.port and 1024 <= endpoint.port != PORT
    }


class Proxy:
    """Serves one run, and drops its connections when the run ends."""

    def __init__(self, policy: Policy, listeners: Sequence[socket.socket]) -> None:
        self._policy = policy
        self._listeners = listeners
        self._slots = threading.Semaphore(_MAX_CONNECTIONS)
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._ended = False

    def __enter__(self) -> Self:
        for listener in self._listeners:
            threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._ended = True
            for connection in self._open:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def _owning(self, connection: socket.socket) -> Iterator[None]:
        with connection:
            with self._lock:
                if self._ended:
                    raise ConnectionAbortedError
                self._open.add(connection)
            try:
                yield
            finally:
                with self._lock:
                    self._open.remove(connection)

    def _accept(self, listener: socket.socket) -> None:
        service = _loopback_services(self._policy).get(listener.getsockname()[1])
        with suppress(OSError), self._owning(listener):
            while self._slots.acquire():
                threading.Thread(
                    target=self._serve, args=(listener.accept()[0], service), daemon=True
                ).start()

    def _serve(self, client: socket.socket, service: Endpoint | None) -> None:
        with suppress(OSError), self._owning(client):
            try:
                server, first = (dial(self._policy, service), b"") if service else self._connect(client)
            except RefusedError as error:
                _answer(client, "403 Forbidden", str(error))
            except ValueError:
                _answer(client, "400 Bad Request", "This is not a request for an HTTP proxy.")
            except OSError as error:
                _answer(client, "502 Bad Gateway", f"Cannot connect: {error}")
            else:
                with self._owning(server):
                    server.sendall(first)
                    _relay(client, server)
        self._slots.release()

    def _connect(self, client: socket.socket) -> tuple[socket.socket, bytes]:
        """Read one request. Return the connection for it, and what to send there first."""
        head, rest = _read_head(client)
        request, *headers = re.split(rb"\r?\n", head)
        method, target, version = request.decode("ascii").split()
        tunnel = method == "CONNECT"
        endpoint = endpoint_of(target)
        if endpoint.port is None or not (tunnel or target.startswith("http://")):
            raise ValueError(target)
        upstream = upstream_for(endpoint, "https" if tunnel else "http")
        server = dial(self._policy, endpoint, upstream)
        if tunnel and not upstream:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            return server, rest
        host = f"[{endpoint.host}]" if ":" in endpoint.host else endpoint.host
        if tunnel:
            # Rebuilt, so that the next proxy cannot read another host out of it than the checked one.
            target = f"{host}:{endpoint.port}"
            headers = [f"Host: {target}".encode()]
        else:
            parts = urlsplit(target)
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            target = f"http://{host}:{endpoint.port}{path}" if upstream else path
            # The next request may be for another host, and so needs a connection of its own.
            headers = [*(line for line in headers if not _HOP_HEADER.match(line)), b"Connection: close"]
        if upstream:
            headers += upstream.headers
        return server, b"\r\n".join([f"{method} {target} {version}".encode(), *headers, b"", rest])


def _read_head(client: socket.socket) -> tuple[bytes, bytes]:
    received = b""
    while not (end := re.search(rb"\r?\n\r?\n", received)):
        if len(received) > _MAX_HEAD or not (chunk := client.recv(_MAX_HEAD)):
            raise ValueError("no complete request")
        received += chunk
    return received[: end.start()], received[end.end() :]


def _answer(client: socket.socket, status: str, reason: str) -> None:
    body = f"fixhunt's sandbox: {reason}\n".encode()
    head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    client.sendall(head.encode() + body)


def _relay(client: socket.socket, server: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(client, selectors.EVENT_READ, (client, server))
        selector.register(server, selectors.EVENT_READ, (server, client))
        while selector.get_map():
            for key, _ in selector.select():
                source, sink = key.data
                if chunk := source.recv(1 << 16):
                    sink.sendall(chunk)
                else:
                    selector.unregister(source)
                    sink.shutdown(socket.SHUT_WR)
