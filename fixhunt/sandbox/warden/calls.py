"""A system call that waits for the warden, and the loop that serves such calls."""

import ctypes
import errno
import fcntl
import os
import struct
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

_RECEIVE, _SEND, _IS_VALID, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103
_SET_FLAGS, _WAKE_ON_THIS_CPU = 0x40082104, 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")
_CONTINUE = 1
_AND_RETURN_IT = 2
_PATH_MAX = 4096


def refusal(number: int) -> OSError:
    """The error that makes a call fail with this errno."""
    return OSError(number, os.strerror(number))


class Call:
    def __init__(self, listener: int, notification: bytes, names: Mapping[int, str]) -> None:
        self._listener = listener
        self._id, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(notification)
        self.name = names[number]
        self.arguments: list[int] = arguments
        self.proc = b"/proc/%d" % thread

    def integer(self, index: int) -> int:
        """An argument of C's type int. The kernel ignores the upper half of its register."""
        return ctypes.c_int(self.arguments[index]).value

    def read(self, address: int, size: int) -> bytes:
        content = self._read_at_most(address, size) if size else b""
        if len(content) < size:
            raise refusal(errno.EFAULT)
        return content

    def path(self, index: int) -> bytes:
        """An argument that is a C string."""
        path, end, _ = self._read_at_most(self.arguments[index], _PATH_MAX).partition(b"\0")
        if not end:
            raise refusal(errno.ENAMETOOLONG)
        return path

    def write(self, address: int, content: bytes) -> None:
        memory = os.open(self.proc + b"/mem", os.O_WRONLY)
        try:
            # If the caller has died meanwhile, its id may be another process's by now.
            fcntl.ioctl(self._listener, _IS_VALID, struct.pack("Q", self._id))
            os.pwrite(memory, content, address)
        finally:
            os.close(memory)

    def _read_at_most(self, address: int, size: int) -> bytes:
        memory = os.open(self.proc + b"/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        except (OSError, OverflowError):
            raise refusal(errno.EFAULT) from None
        finally:
            os.close(memory)

    def proceed(self) -> None:
        """Let the kernel make the call, with whatever its arguments point to by then."""
        self._send(0, 0, _CONTINUE)

    def succeed(self, result: int = 0) -> None:
        self._send(result, 0, 0)

    def give(self, descriptor: int, *, close_on_exec: bool) -> None:
        """Succeed with a copy of one of the warden's descriptors."""
        flags = os.O_CLOEXEC if close_on_exec else 0
        request = struct.pack("QIIII", self._id, _AND_RETURN_IT, descriptor, 0, flags)
        fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request)

    def answer_by(self, handler: "Handler") -> None:
        """Have the handler answer. If it raises an error, the call fails."""
        try:
            handler(self)
        except OSError as error:
            self._send(0, error.errno or errno.EINVAL, 0)
        except (ValueError, OverflowError, struct.error):  # arguments that make no sense
            self._send(0, errno.EINVAL, 0)

    def _send(self, result: int, error: int, flags: int) -> None:
        with suppress(OSError):  # the caller was killed
            fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", self._id, result, -error, flags))


Handler = Callable[[Call], None]


def serve(
    listener: int, names: Mapping[int, str], handlers: Mapping[str, Handler], ended: threading.Event
) -> None:
    """Answer calls, one after another, until the run has ended."""
    with suppress(OSError):  # it saves a few microseconds a call, from Linux 6.6 on
        fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THIS_CPU)
    while not ended.is_set():
        try:
            notification = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
        except (FileNotFoundError, InterruptedError):  # the caller has given up
            continue
        call = Call(listener, notification, names)
        call.answer_by(handlers[call.name])
