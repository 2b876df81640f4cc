"""The kernel's ways for a process to give up rights: capabilities, Landlock and seccomp."""

import ctypes
import os
import stat
import struct
from collections.abc import Iterable

libc = ctypes.CDLL(None, use_errno=True)

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_SET_MODE_FILTER = 1
_NEW_LISTENER, _WAIT_KILLABLE_RECV = 1 << 3, 1 << 5

# Landlock's rights on files.
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
MAKE_SOCK, REFER, TRUNCATE = 1 << 9, 1 << 13, 1 << 14
EVERY_RIGHT = (1 << 15) - 1
_OF_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
_BIND_AND_CONNECT_TCP = _SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

# The first version of Landlock that has each of these.
ABI_WITH_TRUNCATE, ABI_WITH_TCP, ABI_WITH_SCOPES = 3, 4, 6


def checked(result: int) -> int:
    """The result of a C function, which raises OSError if it tells of a failure."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _syscall(number: int, *arguments: int | bytes | None) -> int:
    passed = (ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments))
    return checked(libc.syscall(*passed))


def landlock_abi() -> int:
    """The kernel's version of Landlock. Raises OSError if it has none, or if a container forbids it."""
    return _syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)


def drop_privileges() -> None:
    """Give up every capability, and the means to gain one by starting a program."""
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    checked(libc.capset(ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0)), bytes(24)))


def restrict(handled: int, grants: Iterable[tuple[bytes, int]], abi: int, *, isolate: bool) -> None:
    """Give up the `handled` rights, except for those granted below each path.

    `isolate` also gives up TCP, and signals to other processes, as far as this version of Landlock can.
    """
    if abi < ABI_WITH_TRUNCATE:
        handled &= ~TRUNCATE
    network = _BIND_AND_CONNECT_TCP if isolate and abi >= ABI_WITH_TCP else 0
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if isolate and abi >= ABI_WITH_SCOPES else 0
    attributes = struct.pack("QQQ", handled, network, scopes)
    ruleset = _syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in grants:
        _grant(ruleset, path, rights & handled)
    _syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _grant(ruleset: int, path: bytes, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)  # a link must not grant what it leads to
    except OSError:
        return
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= _OF_A_FILE
    if rights:
        _syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)


def install_filter(program: bytes, seccomp_number: int) -> int:
    """Put this process under a system-call filter. Gives the descriptor on which its questions arrive."""
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    # Once the warden has begun a call, no signal may interrupt it, or the call would be made twice.
    return _syscall(seccomp_number, _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE_RECV, header)
