"""The exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    NOTHING_FOUND = 0
    FINDING = 1
    UNDECIDED = 2
    INTERRUPTED = 130
