"""Gives a run its own shared memory and terminals, since those under /dev are the whole host's.

Any other path proceeds, and Landlock judges it.
"""

import os
from contextlib import suppress

from .calls import Call, Handler
from .processes import open_files

_SHARED_MEMORY = b"/dev/shm/"
_TERMINALS = b"/dev/pts/"


class Devices:
    def __init__(self, shared_memory: bytes) -> None:
        """The run can't write to the folder `shared_memory` itself, so it holds only plain files."""
        self._shared_memory = shared_memory

    def handlers(self) -> dict[str, Handler]:
        return {
            "open": lambda call: self._open(call, 0),
            "openat": lambda call: self._open(call, 1),
            "link": lambda call: self._link(call, 0, 1),
            "linkat": lambda call: self._link(call, 1, 3),
            "unlink": lambda call: self._unlink(call, 0),
            "unlinkat": lambda call: self._unlink(call, 1),
        }

    def _open(self, call: Call, path_at: int) -> None:
        path, flags = _path(call, path_at), call.integer(path_at + 1)
        if path == b"/tmp" and flags & os.O_TMPFILE == os.O_TMPFILE:  # C's tmpfile() ignores TMPDIR
            own: bytes | None = self._shared_memory
        else:
            own = self._in_shared_memory(path) or _own_terminal(path)
        if not own:
            return call.proceed()
        descriptor = os.open(own, flags | os.O_NOCTTY, call.integer(path_at + 2) & 0o700)
        try:
            if own.startswith(_TERMINALS) and not _own_terminal(own):  # its number changed hands meanwhile
                return call.proceed()
            return call.give(descriptor, close_on_exec=bool(flags & os.O_CLOEXEC))
        finally:
            os.close(descriptor)

    def _link(self, call: Call, old_at: int, new_at: int) -> None:
        old, new = (self._in_shared_memory(_path(call, at)) for at in (old_at, new_at))
        if not (old and new):
            return call.proceed()
        os.link(old, new)
        return call.succeed()

    def _unlink(self, call: Call, path_at: int) -> None:
        own = self._in_shared_memory(_path(call, path_at))
        if not own:
            return call.proceed()
        os.unlink(own)
        return call.succeed()

    def _in_shared_memory(self, path: bytes) -> bytes | None:
        name = path.removeprefix(_SHARED_MEMORY)
        if name == path or b"/" in name or name in (b"", b".", b".."):
            return None
        return self._shared_memory + b"/" + name


def _path(call: Call, index: int) -> bytes:
    try:
        return call.path(index)
    except OSError:  # the kernel says what is wrong with it
        return b""


def _own_terminal(path: bytes) -> bytes | None:
    """The path, if it names a terminal whose other end the run holds."""
    if not path.startswith(_TERMINALS):
        return None
    wanted = b"tty-index:\t%b\n" % path.removeprefix(_TERMINALS)
    for pid, number, target in open_files():
        if target in ("/dev/ptmx", "/dev/pts/ptmx"):
            with suppress(OSError), open(f"/proc/{pid}/fdinfo/{number}", "rb") as details:
                if wanted in details.readlines():
                    return path
    return None
