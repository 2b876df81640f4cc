"""The one error that reaches a user as a message instead of a traceback."""


class FixhuntError(Exception):
    """Something the user can mend. `detail` is untrusted program output that shows the cause."""

    def __init__(self, cause: str, remedy: str = "", detail: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.detail = detail


class BusyError(FixhuntError):
    """The machine has no room for the work now, and may have later."""
