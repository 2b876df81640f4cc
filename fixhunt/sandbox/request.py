"""Reads a request to the proxy, and rewrites it for the next hop."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from fixhunt.sandbox.dialer import Upstream
from fixhunt.sandbox.policy import Endpoint, endpoint_of

_MAX_HEAD = 64 * 1024
_HOP_HEADER = re.compile(rb"(proxy-[\w-]+|connection|keep-alive)\s*:", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    endpoint: Endpoint
    path: str
    version: str
    headers: Sequence[bytes]

    @property
    def is_tunnel(self) -> bool:
        return self.method == "CONNECT"

    def head_for(self, upstream: Upstream | None) -> bytes:
        """The target is rebuilt, so that the next hop cannot read another host in it than the checked one."""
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


def parse_request(head: bytes) -> Request:
    """Raises ValueError."""
    first, *headers = head.splitlines()
    method, target, version = first.decode("ascii").split()
    endpoint = endpoint_of(target)
    if endpoint.port is None or not (method == "CONNECT" or target.startswith("http://")):
        raise ValueError("not a proxy request")
    if method.upper() == "TRACE":  # its answer would quote the login for the user's own proxy
        raise ValueError("TRACE")
    parts = urlsplit(target)
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Request(method, endpoint, path, version, headers)


def read_head(connection: socket.socket) -> tuple[bytes, bytes]:
    """A message's head, and what has arrived after it. Raises ValueError."""
    received = b""
    while not (end := re.search(rb"\r?\n\r?\n", received)):
        if len(received) > _MAX_HEAD or not (chunk := connection.recv(_MAX_HEAD)):
            raise ValueError("no complete head")
        received += chunk
    return received[: end.start()], received[end.end() :]


def answer(status: str, reason: str) -> bytes:
    body = f"fixhunt's sandbox: {reason}\n".encode()
    return f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
