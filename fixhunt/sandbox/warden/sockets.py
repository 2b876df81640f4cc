"""Makes, binds and connects a run's sockets for it."""

import errno
import os
import socket
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from . import addresses
from .calls import Call, Handler, refusal
from .files import Files, pin
from .held import HeldSockets, inode_of
from .kernel import checked, libc
from .loopback import Loopback
from .plan import Plan

_INTERNET = (socket.AF_INET, socket.AF_INET6)
# With the protocol that each may name besides 0. A unix datagram socket could send to any path.
_KINDS: dict[tuple[int, int], int] = {
    **{(family, socket.SOCK_STREAM): socket.IPPROTO_TCP for family in _INTERNET},
    **{(family, socket.SOCK_DGRAM): socket.IPPROTO_UDP for family in _INTERNET},
    **{(socket.AF_UNIX, kind): 0 for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)},
    **{(socket.AF_NETLINK, kind): 0 for kind in (socket.SOCK_RAW, socket.SOCK_DGRAM)},  # lists interfaces
}
_KIND_BITS = 0xF
_LONGEST_ADDRESS = 128
_LONGEST_UNIX_NAME = 108
_LONGEST_DATAGRAM = 65535
_MOST_PARTS = 1024
_MESSAGE = struct.Struct("PIPN")  # how a `struct msghdr` begins: an address and a list of parts
_SENT_LENGTH_AT = 56  # in a `struct mmsghdr`


class Sockets:
    def __init__(self, plan: Plan, files: Files) -> None:
        self._files = files
        self._held = HeldSockets()
        self._loopback = None if plan.has_host_network else Loopback(self._held, plan.doors)
        self._abstract_prefix = b"\0" if plan.has_host_network else b"\0" + os.urandom(8).hex().encode()
        self._has_datagrams = False

    def handlers(self) -> dict[str, Handler]:
        return {
            "socket": self._make,
            "bind": self._bind,
            "listen": self._listen,
            "connect": self._connect,
            **dict.fromkeys(("getsockname", "getpeername"), self._tell_address),
            **dict.fromkeys(("sendto", "sendmsg", "sendmmsg"), self._send),
        }

    def _make(self, call: Call) -> None:
        family, flags, protocol = map(call.integer, range(3))
        kind = flags & _KIND_BITS
        if (family, kind) not in _KINDS or protocol not in (0, _KINDS[family, kind]):
            raise refusal(errno.EAFNOSUPPORT)
        made = socket.socket(family, kind)
        os.set_blocking(made.fileno(), not flags & socket.SOCK_NONBLOCK)
        if self._loopback and family in _INTERNET:
            self._loopback.confine(made)
            self._has_datagrams |= kind == socket.SOCK_DGRAM
        self._held.add(made)
        call.give(made.fileno(), close_on_exec=bool(flags & socket.SOCK_CLOEXEC))

    def _bind(self, call: Call) -> None:
        own, raw = self._held.of(call), _address(call, call.arguments[1], call.integer(2))
        if own is None:
            raise refusal(errno.EINVAL)
        try:
            self._bind_to(call, own, raw)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            self._held.drop_closed()  # only the warden's copy of a socket may have been in the way
            self._bind_to(call, own, raw)
        call.succeed()

    def _bind_to(self, call: Call, own: socket.socket, raw: bytes) -> None:
        if own.family == socket.AF_UNIX:
            # The warden's own Landlock rules let it make a socket only where the run may write.
            os.chdir(call.proc + b"/cwd")
            own.bind(self._unix_name(raw) or self._abstract_prefix + os.urandom(4).hex().encode())
        elif self._loopback and own.family in _INTERNET:
            self._loopback.bind(own, addresses.decoded(own.family, raw))
        else:
            checked(libc.bind(own.fileno(), raw, len(raw)))

    def _listen(self, call: Call) -> None:
        own = self._held.of(call)
        if own is None:
            return call.proceed()  # at worst, a socket then listens on a free port of loopback
        checked(libc.listen(own.fileno(), call.integer(1)))
        self._held.release(own)
        return call.succeed()

    def _connect(self, call: Call) -> None:
        own, raw = self._held.of(call), _address(call, call.arguments[1], call.integer(2))
        if own is None:
            raise refusal(errno.EISCONN)
        if self._loopback and own.family in _INTERNET and raw[:2] != bytes(2):  # that one disconnects
            # Connecting a datagram socket sends nothing, and each datagram is checked.
            find = self._loopback.peer if own.type == socket.SOCK_DGRAM else self._loopback.destination
            raw = addresses.encoded(find(own.type, addresses.decoded(own.family, raw)))

        def finish(call: Call) -> None:
            with self._reachable(call, own, raw) as address:
                try:
                    checked(libc.connect(own.fileno(), address, len(address)))
                except BlockingIOError as error:
                    if error.errno == errno.EINPROGRESS:
                        self._held.release(own)
                    raise
            if own.type != socket.SOCK_DGRAM:
                self._held.release(own)
            call.succeed()

        # A server with a full queue keeps it waiting, and may need the warden before it takes the next.
        try:
            threading.Thread(target=call.answer_by, args=(finish,), daemon=True).start()
        except RuntimeError:
            raise refusal(errno.EAGAIN) from None

    @contextmanager
    def _reachable(self, call: Call, own: socket.socket, raw: bytes) -> Iterator[bytes]:
        """The address to connect to. A unix socket must be one of the run's."""
        if own.family != socket.AF_UNIX:
            yield raw
            return
        family, name = struct.pack("H", socket.AF_UNIX), self._unix_name(raw)
        if name.startswith(b"\0"):
            yield family + name
            return
        with pin(call, name) as file:
            if not self._files.is_own(file):
                raise refusal(errno.ECONNREFUSED)
            yield family + file

    def _unix_name(self, raw: bytes) -> bytes:
        """A path, or an abstract name, which gets a prefix that only this run has."""
        name = raw[2:]
        if not name.startswith(b"\0"):
            return name.partition(b"\0")[0]
        if name.startswith(self._abstract_prefix):
            return name
        own = self._abstract_prefix + name[1:]
        return own if len(own) <= _LONGEST_UNIX_NAME else own[:96] + b"%x" % zlib.crc32(name)

    def _tell_address(self, call: Call) -> None:
        """Answer with the port that the run asked for, where it got another."""
        found = self._loopback and self._loopback.has_moved_ports and self._real_address(call)
        if not (self._loopback and found):
            return call.proceed()
        asked = self._loopback.as_asked(*found)
        if asked == found[1]:
            return call.proceed()
        raw = addresses.encoded(asked)
        (room,) = struct.unpack("I", call.read(call.arguments[2], 4))
        call.write(call.arguments[1], raw[:room])
        call.write(call.arguments[2], struct.pack("I", len(raw)))
        return call.succeed()

    def _real_address(self, call: Call) -> tuple[int, addresses.Address] | None:
        """The kind of the call's socket, and the address that it asks for."""
        own, is_remote = self._held.of(call), call.name == "getpeername"
        if own is None:
            ends = addresses.ends_of(inode_of(call))
            return (socket.SOCK_STREAM, ends[is_remote]) if ends else None
        if own.family not in _INTERNET:
            return None
        return own.type, (own.getpeername() if is_remote else own.getsockname())[:2]

    def _send(self, call: Call) -> None:
        """Send a datagram for the run. Other sockets ignore an address, so their calls proceed."""
        own = self._held.of(call) if self._has_datagrams else None
        if not (self._loopback and own and own.family in _INTERNET and own.type == socket.SOCK_DGRAM):
            return call.proceed()
        datagram, raw = _message(call)
        self._loopback.send(own, datagram, addresses.decoded(own.family, raw) if raw else None)
        if call.name != "sendmmsg":
            return call.succeed(len(datagram))
        call.write(call.arguments[1] + _SENT_LENGTH_AT, struct.pack("I", len(datagram)))
        return call.succeed(1)  # the caller comes back with the rest


def _address(call: Call, pointer: int, size: int) -> bytes:
    if not 0 <= size <= _LONGEST_ADDRESS:
        raise refusal(errno.EINVAL)
    return call.read(pointer, size)


def _message(call: Call) -> tuple[bytes, bytes]:
    """What a call wants to send, and to which address, if it names one."""
    if call.name == "sendto":
        parts, pointer, size = [(call.arguments[1], call.arguments[2])], call.arguments[4], call.integer(5)
    else:
        pointer, size, listed, count = _MESSAGE.unpack(call.read(call.arguments[1], _MESSAGE.size))
        if count > _MOST_PARTS:
            raise refusal(errno.EMSGSIZE)
        parts = list(struct.iter_unpack("PN", call.read(listed, 16 * count)))
    if sum(length for _, length in parts) > _LONGEST_DATAGRAM:
        raise refusal(errno.EMSGSIZE)
    return b"".join(call.read(*part) for part in parts), _address(call, pointer, size) if pointer else b""
