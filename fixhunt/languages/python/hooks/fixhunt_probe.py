"""Records which marks run under which test, and which modules came from elsewhere. For any Python 3.6+."""

import atexit
import builtins
import os
import sys
from json.encoder import encode_basestring_ascii as quote
from os import getpid, write  # held here because tests mock them
from os import open as open_file

FOLDER = os.environ["FIXHUNT_EXCHANGE"]
variables = getattr(os.environ, "_data", {})  # many times faster to read than os.environ
seen: "set[object]" = set()
own_files: "set[object]" = set()
files: "dict[int, int]" = {}  # by process
state: "dict[str, object]" = {"unittest": None, "recorded": None}


def record(line: str, test: object = None) -> None:
    try:
        if getpid() not in files:
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
            files[getpid()] = open_file(f"{FOLDER}/marks-{getpid()}", flags, 0o644)
            state["recorded"] = ()
        if state["recorded"] != test:
            state["recorded"] = test
            # pytest adds the phase, as in "test_a (call)".
            name = test.decode("utf-8", "replace").rpartition(" (")[0] if isinstance(test, bytes) else test
            line = quote(str(name or "")) + "\n" + line
        write(files[getpid()], line.encode() + b"\n")
    except OSError:
        files.clear()


def mark(number: int, loading: bool = False) -> None:
    if loading:
        own_files.add(sys._getframe(1).f_globals.get("__file__"))
    key = number, variables.get(b"PYTEST_CURRENT_TEST") or state["unittest"]
    if key not in seen:
        seen.add(key)
        record(str(number), key[1])


def record_at_exit() -> None:
    if not (
        "_pytest" in sys.modules or b"PYTEST_CURRENT_TEST" in variables or b"FIXHUNT_UNITTEST" in variables
    ):
        record("null")
    library = os.path.dirname(os.__file__)
    for name, module in list(sys.modules.items()):
        try:
            path = object.__getattribute__(module, "__dict__")["__file__"]  # wakes no lazy module
            if path not in own_files and ("-packages" in path or not path.startswith(library)):
                record(f"[{quote(name)}, {quote(path)}, {os.path.getsize(path)}]")
        except (AttributeError, KeyError, OSError, TypeError):
            pass


def record_values() -> None:
    """The recorder is loaded by its path, since the hooks' folder is no longer on the import path."""
    from importlib import import_module

    package = sys.modules["fixhunt_evidence"] = type(sys)("fixhunt_evidence")
    package.__path__ = [os.environ["FIXHUNT_PYTHON_HOOKS"] + "/fixhunt_evidence"]
    recording = import_module("fixhunt_evidence.recording")
    recording.install(lambda: variables.get(b"PYTEST_CURRENT_TEST") or state["unittest"])


vars(builtins).update(
    _fixhunt_=mark, _fixhunt_pass_=lambda *given: given[-1], _fixhunt_watch_=lambda *_: memoryview(b"")
)
if "FIXHUNT_RECORD" in os.environ and sys.version_info[:2] > (3, 7):
    record_values()
atexit.register(record_at_exit)
