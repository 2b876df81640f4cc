"""The system-call filters: one for both back ends, and what Landlock needs on top of it."""

import errno
import os
import socket
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import pyseccomp

from fixhunt.sandbox.warden.kernel import ABI_WITH_SCOPES, ABI_WITH_TRUNCATE
from fixhunt.sandbox.warden.main import UNASKED
from fixhunt.sandbox.warden.processes import ADJUSTING, SIGNALLING

# The kernel's administration, and parts of it that tests don't need and attacks often use.
_FORBIDDEN = """
    acct add_key bpf chroot clock_adjtime clock_settime delete_module fanotify_init finit_module fsconfig
    fsmount fsopen fspick init_module ioperm iopl kexec_file_load kexec_load keyctl mount mount_setattr
    move_mount open_by_handle_at open_tree perf_event_open pidfd_getfd pivot_root quotactl quotactl_fd
    reboot request_key setns settimeofday swapoff swapon syslog umount2 uselib userfaultfd vhangup
"""
# A filter can't see what these are asked to do. Programs do without them, as on an older kernel.
_ABSENT = "clone3 io_uring_setup io_uring_enter io_uring_register"
# So does every call that came after Linux 6.4, or is still to come. All architectures number them alike.
_NEWER = range(451, 512)
# Without a namespace, these reach the objects of the whole host.
_SHARED_WITH_THE_HOST = """
    shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink
"""
_ATTRIBUTES = "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
_ALWAYS_ASKED = """
    chmod fchmod fchmodat chown lchown fchown fchownat utime utimes futimesat utimensat link linkat unlink
    socket bind listen connect getsockname getpeername setsid setpgid setpriority ioprio_set
"""

_CLONE_NEWUSER = 0x10000000
_NEW_LISTENER = 1 << 3
_F_SETOWN, _F_SETOWN_EX = 8, 15
_TYPING_INTO_A_TERMINAL = (0x5412, 0x541C)  # TIOCSTI, TIOCLINUX
_NAMING_WHO_GETS_SIGIO = (0x8901, 0x8902)  # FIOSETOWN, SIOCSPGRP
# The families of requests by which file systems change a file that is only open for reading.
_FILE_SYSTEM_REQUESTS = (ord("f"), ord("v"), ord("X"), ord("r"), 0x94, 0xF5)
_INT = 0xFFFFFFFF  # the kernel ignores the upper half of an int's register


@dataclass(frozen=True, slots=True)
class Filter:
    program: bytes
    names: Mapping[int, str]  # of the calls that it mentions, by their numbers on this machine


@dataclass(frozen=True, slots=True)
class _Rule:
    action: int
    call: str | int
    condition: pyseccomp.Arg | None = None


@cache
def common_filter() -> Filter:
    return _compiled(_common_rules())


@cache
def landlock_filter(abi: int) -> Filter:
    """The common filter, with rules for all that this version of Landlock leaves open."""
    return _compiled([*_common_rules(), *_file_rules(abi), *_socket_rules(), *_process_rules(abi)])


def _common_rules() -> Iterator[_Rule]:
    yield from (_refuse(call, errno.EPERM) for call in _FORBIDDEN.split())
    yield from (_refuse(call, errno.ENOSYS) for call in _ABSENT.split())
    yield from (_refuse(number, errno.ENOSYS) for number in _NEWER)
    yield from (_refuse(call, errno.EPERM, _has(0, _CLONE_NEWUSER)) for call in ("clone", "unshare"))
    yield from (_refuse("ioctl", errno.EPERM, _masked(1, _INT, each)) for each in _TYPING_INTO_A_TERMINAL)
    # A listener of the run's own would be asked in the warden's place.
    yield _refuse("seccomp", errno.EPERM, _has(1, _NEW_LISTENER))


def _file_rules(abi: int) -> Iterator[_Rule]:
    yield from map(_ask, _ALWAYS_ASKED.split())
    yield from (_refuse(call, errno.EOPNOTSUPP) for call in _ATTRIBUTES.split())
    for family in _FILE_SYSTEM_REQUESTS:
        yield _refuse("ioctl", errno.ENOTTY, _masked(1, 0xFF00, family << 8))
    for call, mode_at in (("access", 1), ("faccessat", 2), ("faccessat2", 2)):
        yield _ask(call, _has(mode_at, os.W_OK))
    # The C library opens shared memory and terminals with these flags, and few other files are.
    for call, flags_at in (("open", 1), ("openat", 2)):
        yield _ask(call, _masked(flags_at, os.O_ACCMODE, os.O_RDWR))
        yield _ask(call, _masked(flags_at, os.O_NOFOLLOW | os.O_DIRECTORY | os.O_TRUNC, os.O_NOFOLLOW))
        # Opening a file would empty it, without the right to write it.
        for access in (os.O_RDONLY, os.O_ACCMODE):
            emptying = _masked(flags_at, os.O_ACCMODE | os.O_TRUNC, access | os.O_TRUNC)
            yield _refuse(call, errno.EACCES, emptying)
    if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "unlink") < 0:
        yield _ask("unlinkat")
    if abi < ABI_WITH_TRUNCATE:
        yield _ask("truncate")
        yield _refuse("openat2", errno.ENOSYS)


def _socket_rules() -> Iterator[_Rule]:
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # a pair of these could send to any path
        yield _refuse("socketpair", errno.EAFNOSUPPORT, _masked(1, 0xF, kind))
    yield _refuse("socketpair", errno.EAFNOSUPPORT, pyseccomp.Arg(0, pyseccomp.NE, socket.AF_UNIX))
    for call, flags_at in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        yield _refuse(call, errno.EOPNOTSUPP, _has(flags_at, socket.MSG_FASTOPEN))  # it would connect
        yield _ask(call, _masked(flags_at, socket.MSG_FASTOPEN | UNASKED, 0))


def _process_rules(abi: int) -> Iterator[_Rule]:
    yield from (_refuse(call, errno.ENOSYS) for call in _SHARED_WITH_THE_HOST.split())
    yield from (_ask(call, pyseccomp.Arg(0, pyseccomp.NE, 0)) for call in ADJUSTING)
    if abi < ABI_WITH_SCOPES:
        yield from map(_ask, SIGNALLING)
        yield _ask("fcntl", _masked(1, _INT, _F_SETOWN))
        # These name their target in memory or by a descriptor, which could change after a check.
        yield _refuse("pidfd_send_signal", errno.ENOSYS)
        yield _refuse("fcntl", errno.EINVAL, _masked(1, _INT, _F_SETOWN_EX))
        yield from (_refuse("ioctl", errno.EPERM, _masked(1, _INT, each)) for each in _NAMING_WHO_GETS_SIGIO)


def _refuse(call: str | int, error: int, condition: pyseccomp.Arg | None = None) -> _Rule:
    return _Rule(pyseccomp.ERRNO(error), call, condition)


def _ask(call: str, condition: pyseccomp.Arg | None = None) -> _Rule:
    """Hand the call to the warden."""
    return _Rule(pyseccomp.NOTIFY, call, condition)


def _masked(argument: int, mask: int, value: int) -> pyseccomp.Arg:
    return pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value)


def _has(argument: int, flag: int) -> pyseccomp.Arg:
    return _masked(argument, flag, flag)


def _compiled(rules: Iterable[_Rule]) -> Filter:
    built, names = pyseccomp.SyscallFilter(pyseccomp.ALLOW), {}
    # Another architecture's calls have other numbers, and would pass every rule.
    built.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    for rule in rules:
        number = rule.call
        if isinstance(number, str):
            number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, number)
            names[number] = str(rule.call)
        if number >= 0:  # or this architecture lacks the call
            built.add_rule(rule.action, number, *filter(None, [rule.condition]))
    with tempfile.TemporaryFile() as file:
        built.export_bpf(file)
        file.seek(0)
        return Filter(file.read(), names)
