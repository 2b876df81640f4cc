"""Internet addresses as the kernel writes them, and which of them a run may use."""

import errno
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

from .calls import refusal

Address = tuple[str, int]

_MAPPED = "::ffff:"
_LISTENING = b"0A"


def decoded(family: int, raw: bytes) -> Address:
    """The host and port in a `struct sockaddr` that was given to a socket of this family."""
    if struct.unpack_from("H", raw)[0] != family:
        raise refusal(errno.EAFNOSUPPORT)
    host = raw[4:8] if family == socket.AF_INET else raw[8:24]
    return socket.inet_ntop(family, host), struct.unpack_from("!H", raw, 2)[0]


def encoded(address: Address) -> bytes:
    host, port = address
    family = _family_of(host)
    start, packed = struct.pack("H", family) + struct.pack("!H", port), socket.inet_pton(family, host)
    return start + (packed + bytes(8) if family == socket.AF_INET else bytes(4) + packed + bytes(4))


def is_local(host: str) -> bool:
    """Whether it is a loopback address, or the wildcard. A run uses no other."""
    host = host.removeprefix(_MAPPED)
    return host in ("::", "::1", "0.0.0.0") or (host.startswith("127.") and ":" not in host)


def on_loopback(host: str) -> str | None:
    """The address to use for `host`, or None if it is another machine's.

    The machine's own name often has a network card's address, which loopback stands in for.
    """
    if is_local(host):
        return host
    with suppress(OSError), socket.socket(_family_of(host)) as probe:
        probe.bind((host, 0))  # which sends nothing
        if host.startswith(_MAPPED):
            return f"{_MAPPED}127.0.0.1"
        return "::1" if ":" in host else "127.0.0.1"
    return None


def receivers(kind: int, port: int) -> set[int]:
    """The inodes of the host's sockets that would get a connection or a datagram for this port."""
    suffix, found = b":%04X" % port, set()
    for table in ("tcp", "tcp6") if kind == socket.SOCK_STREAM else ("udp", "udp6"):
        for row in _rows(table):
            if kind == socket.SOCK_STREAM and row[3] != _LISTENING:
                break  # the listeners come first
            if row[1].endswith(suffix):
                found.add(int(row[9]))
    return found


def ends_of(inode: int) -> tuple[Address, Address] | None:
    """The local and the remote address of a TCP socket that listens or is connected."""
    wanted = b"%d" % inode
    for table in ("tcp", "tcp6"):
        for row in _rows(table):
            if row[9] == wanted:
                return _from_table(row[1]), _from_table(row[2])
    return None


def user_at(client: Address, server_port: int) -> int | None:
    """Who owns the near end of a connection on this machine. None if it is gone."""
    near, far = b":%04X" % client[1], b":%04X" % server_port
    rows = (row for table in ("tcp", "tcp6") for row in _rows(table))
    return next((int(row[7]) for row in rows if row[1].endswith(near) and row[2].endswith(far)), None)


def _rows(table: str) -> Iterator[list[bytes]]:
    with suppress(FileNotFoundError), open(f"/proc/self/net/{table}", "rb", buffering=512) as lines:
        next(lines)
        yield from map(bytes.split, lines)


def _from_table(field: bytes) -> Address:
    host, port = field.split(b":")
    packed = b"".join(struct.pack("I", int(host[at : at + 8], 16)) for at in range(0, len(host), 8))
    return socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed), int(port, 16)


def _family_of(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET
