"""What `values`, `interface` and `calls` share: telling a deliberate exception, masking, and reporting."""

from __future__ import annotations

import os
import re
from dis import opmap
from hashlib import sha256
from json import dumps
from os import close, getpid, write  # held here because tests mock them
from os import open as open_file
from time import localtime, time

EXCHANGE = os.environ.get("FIXHUNT_EXCHANGE", "")
_LONGEST = 1500
_TODAY = localtime()
_UNSTEADY = re.compile(
    "|".join(
        [
            r" at 0x[0-9a-f]+",
            r"(?<=/tmp)\w{8}\b|(?<=/pytest-)\d+|(?<=/popen-gw)\d+",
            r"(?<=/copy-)\d{3}\b",  # in the path of a copy that is not mounted
            r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}",
            # The present, as seconds, as an object and as text.
            rf"\b{int(time()) // 10**6}\d{{6,}}(?:\.\d+)?",
            rf"(?<=\({_TODAY.tm_year}, {_TODAY.tm_mon}, )\d+(?:, \d+)+",
            rf"(?<={_TODAY.tm_year}-{_TODAY.tm_mon:02}-)\d\d[T ]\d\d:\d\d[\d:.,]*",
        ]
    )
)


def digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:12]


def steady(text: str, root: str) -> str:
    """The text without what differs from run to run, and no longer than is worth keeping."""
    text = _UNSTEADY.sub("", text.replace(root, ".") if len(root) > 1 else text)
    text = text.encode("utf-8", "backslashreplace").decode()
    if len(text) <= _LONGEST:
        return text
    # A witness is chosen by the kinds of line and of value that the outcome has.
    kinds = sorted(set(re.findall(r"(?m)^(?:raised|logged|warned|stderr) ", text)))
    return "\n".join([text[:_LONGEST], *kinds, f"<more {digest(text)}>"])


def is_in_project(path: str, root: str) -> bool:
    return path.startswith(root + "/") and "-packages/" not in path[len(root) :]


def is_on_purpose(error: BaseException, root: str) -> bool:
    """Whether a `raise` of the project's, or its call of `sys.exit`, made this exception."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or isinstance(error, NotImplementedError):
        return False
    code = last.tb_frame.f_code
    is_raised = code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]
    return isinstance(error, SystemExit) or (is_raised and is_in_project(code.co_filename, root))


def report(entry: object, kind: str = "cases") -> None:
    """The file is opened each time, since the project may close any descriptor."""
    try:
        file = open_file(f"{EXCHANGE}/{kind}-{getpid()}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        write(file, dumps(entry).encode() + b"\n")
        close(file)
    except OSError:
        pass
