"""Changes to files that Landlock does not cover: modes, owners, times and, before Linux 6.2, sizes."""

import errno
import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from .calls import Call, Handler, refusal
from .kernel import checked, libc

AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH = 0x100, 0x1000
_OWN_PROC = {b"/proc/self/": b"/", b"/proc/thread-self/": b"/", b"/dev/fd/": b"/fd/"}

# How each call names its file: the arguments that hold a descriptor, a path and flags.
_SHAPES: dict[str, tuple[int | None, int | None, int | None]] = {
    **dict.fromkeys(("chmod", "chown", "lchown", "utime", "utimes", "truncate", "access"), (None, 0, None)),
    **dict.fromkeys(("fchmod", "fchown"), (0, None, None)),
    **dict.fromkeys(("fchmodat", "futimesat", "faccessat"), (0, 1, None)),
    "fchownat": (0, 1, 4),
    "utimensat": (0, 1, 3),
    "faccessat2": (0, 1, 3),
}


class Files:
    def __init__(self, writable: Sequence[bytes]) -> None:
        self._writable = tuple(folder + b"/" for folder in writable)

    def handlers(self) -> dict[str, Handler]:
        return {
            **dict.fromkeys(("chmod", "fchmod", "fchmodat"), self._change_mode),
            **dict.fromkeys(("chown", "lchown", "fchown", "fchownat"), self._change_owner),
            **dict.fromkeys(("utime", "utimes", "futimesat", "utimensat"), self._change_times),
            **dict.fromkeys(("access", "faccessat", "faccessat2"), self._tell_if_writable),
            "truncate": self._truncate,
        }

    def is_own(self, pinned: bytes) -> bool:
        """Whether a file that `pin` gave is the run's. Landlock lets it move and link none in or out."""
        return (os.readlink(pinned) + b"/").startswith(self._writable)

    def _change_mode(self, call: Call) -> None:
        with self._own_file(call) as file:
            os.chmod(file, call.integer(_first_value(call)) & 0o7777)
        call.succeed()

    def _change_owner(self, call: Call) -> None:
        first = _first_value(call)
        with self._own_file(call) as file:
            os.chown(file, call.integer(first), call.integer(first + 1))
        call.succeed()

    def _change_times(self, call: Call) -> None:
        with self._own_file(call) as file:
            checked(libc.utimensat(AT_FDCWD, file, _times(call), 0))
        call.succeed()

    def _truncate(self, call: Call) -> None:
        with self._own_file(call) as file:
            os.truncate(file, call.arguments[1])
        call.succeed()

    def _tell_if_writable(self, call: Call) -> None:
        """The kernel would answer by the file's mode alone. pip, for one, chooses where to install by it."""
        is_read_only = False
        with suppress(OSError), _named_file(call) as file:
            mode = os.stat(file).st_mode
            is_shared_memory = os.readlink(file) == b"/dev/shm"
            is_stored = stat.S_ISREG(mode) or stat.S_ISDIR(mode)
            is_read_only = is_stored and not is_shared_memory and not self.is_own(file)
        if is_read_only:
            raise refusal(errno.EROFS)
        call.proceed()

    @contextmanager
    def _own_file(self, call: Call) -> Iterator[bytes]:
        with _named_file(call) as file:
            if not self.is_own(file):
                raise refusal(errno.EROFS)
            yield file


@contextmanager
def pin(call: Call, path: bytes, folder: int = AT_FDCWD, *, follow: bool = True) -> Iterator[bytes]:
    """A name for the file that the caller means, which leads to the same file whatever is renamed.

    An empty path means the descriptor `folder` itself.
    """
    for prefix, inside in _OWN_PROC.items():
        if path.startswith(prefix):
            path = call.proc + inside + path.removeprefix(prefix)
    if not path.startswith(b"/"):
        start = call.proc + (b"/cwd" if folder == AT_FDCWD else b"/fd/%d" % folder)
        if not os.path.lexists(start):
            raise refusal(errno.EBADF)
        path, follow = (start + b"/" + path, follow) if path else (start, True)
    descriptor = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
    try:
        yield b"/proc/self/fd/%d" % descriptor
    finally:
        os.close(descriptor)


def _named_file(call: Call) -> AbstractContextManager[bytes]:
    folder_at, path_at, flags_at = _SHAPES[call.name]
    folder = AT_FDCWD if folder_at is None else call.integer(folder_at)
    flags = 0 if flags_at is None else call.integer(flags_at)
    if path_at is None or (folder != AT_FDCWD and not call.arguments[path_at]):
        return pin(call, b"", folder)
    path = call.path(path_at)
    if not path and not flags & _AT_EMPTY_PATH:
        raise refusal(errno.ENOENT)
    return pin(call, path, folder, follow=call.name != "lchown" and not flags & _AT_SYMLINK_NOFOLLOW)


def _first_value(call: Call) -> int:
    """The argument after those that name the file."""
    return 1 if None in _SHAPES[call.name][:2] else 2


def _times(call: Call) -> bytes | None:
    """The call's two times as utimensat takes them. None is the present."""
    address = call.arguments[_first_value(call)]
    if not address:
        return None
    if call.name == "utimensat":
        return call.read(address, 32)
    if call.name == "utime":
        accessed, modified = struct.unpack("2q", call.read(address, 16))
        return struct.pack("4q", accessed, 0, modified, 0)
    accessed, accessed_micro, modified, modified_micro = struct.unpack("4q", call.read(address, 32))
    return struct.pack("4q", accessed, 1000 * accessed_micro, modified, 1000 * modified_micro)
