"""The warden's copies of a run's sockets.

A container does not let one process borrow another's descriptor. So the warden makes every socket itself,
and keeps a copy until the socket listens or is connected.
"""

import errno
import os
import socket
import stat

from .calls import Call, refusal
from .processes import open_files

_USUAL_COUNT = 128


class HeldSockets:
    def __init__(self) -> None:
        self.made: set[int] = set()  # the inodes of all of the run's sockets, held or not
        self._held: dict[int, socket.socket] = {}
        self._next_sweep = _USUAL_COUNT

    def add(self, made: socket.socket) -> None:
        if len(self._held) >= self._next_sweep:
            self.drop_closed()
            self._next_sweep = len(self._held) + _USUAL_COUNT
        inode = os.fstat(made.fileno()).st_ino
        self.made.add(inode)
        self._held[inode] = made

    def of(self, call: Call) -> socket.socket | None:
        """The copy of the socket in the call's first argument."""
        return self._held.get(inode_of(call))

    def all(self) -> list[socket.socket]:
        return list(self._held.values())

    def release(self, held: socket.socket) -> None:
        """Leave the socket to the run, so that it closes when the run closes it.

        The copy closes with its last reference, so no thread is left with a number that was used again.
        """
        self._held.pop(os.fstat(held.fileno()).st_ino, None)

    def drop_closed(self) -> None:
        """Let go of the sockets that the run has closed, which frees their addresses."""
        still_open = {target for _, _, target in open_files()}
        for inode in list(self._held):
            if f"socket:[{inode}]" not in still_open:
                self._held.pop(inode, None)


def inode_of(call: Call) -> int:
    try:
        status = os.stat(call.proc + b"/fd/%d" % call.integer(0))
    except FileNotFoundError:
        raise refusal(errno.EBADF) from None
    if not stat.S_ISSOCK(status.st_mode):
        raise refusal(errno.ENOTSOCK)
    return status.st_ino
