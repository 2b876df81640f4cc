"""Gives a run a loopback of its own on the host's: it reaches only its own sockets, and has every port.

A port that the run asks for by number is really a free one. So two runs can both have port 8000, and
none can take a port from a service of the host.
"""

import errno
import socket
from collections.abc import Mapping
from contextlib import suppress

from .addresses import Address, on_loopback, receivers
from .calls import refusal
from .held import HeldSockets

_TRIES = 100
_NOBODYS_PORT = 1


class Loopback:
    def __init__(self, held: HeldSockets, doors: Mapping[int, tuple[int, int]]) -> None:
        self._held = held
        self._doors = {port: real for port, (real, _) in doors.items()}
        held.made.update(inode for _, inode in doors.values())
        self._real: dict[tuple[int, int], int] = {}  # by the kind of socket and the port that it asked for

    @property
    def has_moved_ports(self) -> bool:
        return bool(self._real)

    def confine(self, made: socket.socket) -> None:
        """Neither step can be undone without a capability."""
        made.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        if made.type == socket.SOCK_DGRAM:
            # A datagram names its address in memory, so only `send` below may send one.
            with suppress(OSError):  # it says that the socket is not connected, and takes effect
                made.shutdown(socket.SHUT_WR)

    def bind(self, own: socket.socket, address: Address) -> None:
        host, port = on_loopback(address[0]), address[1]
        if host is None:
            raise refusal(errno.EADDRNOTAVAIL)
        real = self._real_port(own.type, port)
        if port and self._is_taken_by_the_run(own.type, real):
            own.bind((host, real))  # the kernel decides whether the two can share it
            return
        real = self._free_port(own)
        own.bind((host, real))
        if port:
            self._real[own.type, port] = real

    def destination(self, kind: int, address: Address) -> Address:
        """Where a connection or a datagram really goes. Raises OSError unless that is the run's own."""
        host, real = self.peer(kind, address)
        if not self._receives(kind, real):
            raise refusal(errno.ECONNREFUSED)
        return host, real

    def peer(self, kind: int, address: Address) -> Address:
        host = on_loopback(address[0])
        if host is None:
            raise refusal(errno.ENETUNREACH)
        return host, self._real_port(kind, address[1])

    def as_asked(self, kind: int, address: Address) -> Address:
        """A real address as the run knows it."""
        host, real = address
        asked = (port for (each, port), moved in self._real.items() if (each, moved) == (kind, real))
        return host, next(asked, real)

    def send(self, own: socket.socket, datagram: bytes, address: Address | None) -> None:
        """Send a datagram from the socket's address, by default to its peer."""
        if not own.getsockname()[1]:
            own.bind(("", self._free_port(own)))
        try:
            host, port = self.destination(own.type, address or self.as_asked(own.type, own.getpeername()[:2]))
        except ConnectionRefusedError:
            if address:
                return  # as when nobody listens
            raise
        was_shared = own.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)
        with socket.socket(own.family, own.type) as twin:
            for each in (own, twin):
                each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                twin.bind(own.getsockname())
            finally:
                own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, was_shared)
            twin.connect((host, _NOBODYS_PORT))  # sends nothing, and keeps it from receiving in own's place
            twin.sendto(datagram, socket.MSG_DONTWAIT, (host, port))

    def _real_port(self, kind: int, port: int) -> int:
        door = self._doors.get(port) if kind == socket.SOCK_STREAM else None
        return door or self._real.get((kind, port), port)

    def _receives(self, kind: int, real: int) -> bool:
        found = receivers(kind, real)
        return bool(found) and found <= self._held.made

    def _is_taken_by_the_run(self, kind: int, real: int) -> bool:
        if self._holds(kind, real):
            self._held.drop_closed()
        return self._holds(kind, real) or self._receives(kind, real)

    def _holds(self, kind: int, real: int) -> bool:
        internet = (each for each in self._held.all() if each.family in (socket.AF_INET, socket.AF_INET6))
        return any(each.type == kind and each.getsockname()[1] == real for each in internet)

    def _free_port(self, own: socket.socket) -> int:
        """One that nobody has, and that stands for no other. The run's socket may be set to share one."""
        for _ in range(_TRIES):
            with socket.socket(own.family, own.type) as probe:
                probe.bind(("", 0))
                port: int = probe.getsockname()[1]
            if self._real_port(own.type, port) == port and port not in self._real.values():
                return port
        raise refusal(errno.EADDRINUSE)
