"""The exit statuses."""

from enum import IntEnum


class ExitStatus(IntEnum):
    NOTHING_FOUND = 0
    FINDING = 1
    UNDECIDED = 2
    INTERRUPTED = 130
