"""The way out of a sandbox: an HTTP proxy on the host that serves sockets which listen inside."""

import re
import shlex
import socket
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from fixhunt.sandbox.command import Network
from fixhunt.sandbox.etc import HOSTNAME
from fixhunt.sandbox.policy import (
    Endpoint,
    Policy,
    RefusedError,
    UpstreamProxy,
    dial,
    endpoint_of,
    upstream_for,
)
from fixhunt.sandbox.variables import NO_PROXY_VARIABLES, PROXY_VARIABLES, host_proxy_variables

_MAX_HEAD = 64 * 1024
_HOP_HEADER = re.compile(rb"(proxy-[\w-]+|connection|keep-alive)\s*:", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ProxyRequest:
    method: str
    endpoint: Endpoint
    path: str
    version: str
    headers: Sequence[bytes]

    @property
    def is_tunnel(self) -> bool:
        return self.method == "CONNECT"

    def head_for(self, upstream: UpstreamProxy | None) -> bytes:
        """The head to send on. Its target is rebuilt, so the next hop reads only the checked host in it."""
        host, port = self.endpoint.host, self.endpoint.port
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        if self.is_tunnel:
            target, headers = authority, [f"Host: {authority}".encode()]
        else:
            target = f"http://{authority}{self.path}" if upstream else self.path
            # The next request may be for another host, and so needs a connection of its own.
            headers = [*(line for line in self.headers if not _HOP_HEADER.match(line)), b"Connection: close"]
        login = upstream.headers if upstream else ()
        return b"\r\n".join([f"{self.method} {target} {self.version}".encode(), *headers, *login, b"", b""])


def parse_request(head: bytes) -> ProxyRequest:
    """Read the head of a request to the proxy. Raises ValueError."""
    first, *headers = head.splitlines()
    method, target, version = first.decode("ascii").split()
    endpoint = endpoint_of(target)
    if endpoint.port is None or not (method == "CONNECT" or target.startswith("http://")):
        raise ValueError("not a proxy request")
    if method.upper() == "TRACE":  # its answer would quote the login for the user's own proxy
        raise ValueError("TRACE")
    parts = urlsplit(target)
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return ProxyRequest(method, endpoint, path, version, headers)


def read_head(connection: socket.socket) -> tuple[bytes, bytes]:
    """A message's head, and what has arrived after it. Raises ValueError."""
    received = b""
    while not (end := re.search(rb"\r?\n\r?\n", received)):
        chunk = connection.recv(_MAX_HEAD) if len(received) <= _MAX_HEAD else b""
        if not chunk:
            raise ValueError("no complete head")
        received += chunk
    return received[: end.start()], received[end.end() :]


def answer(status: str, reason: str) -> bytes:
    body = f"fixhunt's sandbox: {reason}\n".encode()
    return f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body


PORT = 61080  # above the range that the kernel hands out
_VARIABLES = {
    **dict.fromkeys(PROXY_VARIABLES, f"http://127.0.0.1:{PORT}"),
    **dict.fromkeys(NO_PROXY_VARIABLES, f"localhost,127.0.0.1,::1,0.0.0.0,{HOSTNAME}"),
}
_OFFLINE = {"NODE_EXTRA_CA_CERTS": ""}  # Node.js would parse them at every start, which doubles its time
_MAX_CONNECTIONS = 128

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


def variables_for(network: Network) -> dict[str, str]:
    """What tells a command how to reach the network."""
    return {Network.OUTBOUND: _VARIABLES, Network.HOST: host_proxy_variables()}.get(network, _OFFLINE)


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

    def __init__(self, policy: Policy, listeners: Mapping[int, socket.socket]) -> None:
        """`listeners` are by the port at which the run reaches each."""
        self._policy = policy
        self._listeners = listeners
        self._slots = threading.Semaphore(_MAX_CONNECTIONS)
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._ended = False

    def __enter__(self) -> Self:
        for port, listener in self._listeners.items():
            threading.Thread(target=self._accept, args=(port, listener), daemon=True).start()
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

    def _accept(self, port: int, listener: socket.socket) -> None:
        service = _loopback_services(self._policy).get(port)
        with suppress(OSError), self._owning(listener):
            while self._slots.acquire():
                threading.Thread(
                    target=self._serve, args=(listener.accept()[0], service), daemon=True
                ).start()

    def _serve(self, client: socket.socket, service: Endpoint | None) -> None:
        with suppress(OSError), self._owning(client):
            try:
                if service:
                    server = dial(self._policy, service)
                    with self._owning(server):
                        _relay(client, server)
                else:
                    self._forward(client)
            except RefusedError as error:
                client.sendall(answer("403 Forbidden", str(error)))
            except ValueError:
                client.sendall(answer("400 Bad Request", "This is not a request for an HTTP proxy."))
            except OSError as error:
                client.sendall(answer("502 Bad Gateway", f"Cannot connect: {error}"))
        self._slots.release()

    def _forward(self, client: socket.socket) -> None:
        head, early = read_head(client)
        request = parse_request(head)
        upstream = upstream_for(request.endpoint, "https" if request.is_tunnel else "http")
        server = dial(self._policy, request.endpoint, upstream)
        with self._owning(server):
            if upstream or not request.is_tunnel:
                server.sendall(request.head_for(upstream))
            if request.is_tunnel:
                reply, rest = read_head(server) if upstream else (b"HTTP/1.1 200 OK", b"")
                # After a refusal, the client would be talking to the user's proxy itself.
                if reply.split()[1:2] != [b"200"]:
                    raise OSError("the host's own proxy refused the connection")
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n" + rest)
            server.sendall(early)
            _relay(client, server)


def _relay(client: socket.socket, server: socket.socket) -> None:
    upload = threading.Thread(target=_pump, args=(client, server), daemon=True)
    upload.start()
    _pump(server, client)
    upload.join()


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
