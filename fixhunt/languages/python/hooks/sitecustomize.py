"""Loaded by every Python that the scanned command starts, so written for any Python 3."""

import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any

FOLDER = os.path.dirname(__file__)
HOOKS = {"unittest.runner": ["fixhunt_unittest.py"], "_pytest.config": ["fixhunt_pytest.py"]}
HOOKS["tox.config"] = HOOKS["django.test.runner"] = ["fixhunt_launchers.py"]
if os.environ.get("FIXHUNT_RAISED"):
    HOOKS["unittest.runner"].append("fixhunt_raised.py")
    HOOKS["_pytest.reports"] = ["fixhunt_raised.py"]


class OnRunnerImport:
    """Waits for the program to import a test runner, which is too slow to import for nothing."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in HOOKS:
            return None
        from importlib.machinery import PathFinder

        return hooked(PathFinder.find_spec(name, path))


def hooked(spec: "Any") -> "Any":
    execute = spec.loader.exec_module

    def execute_and_hook(module: object) -> None:
        execute(module)
        for hook in HOOKS[spec.name]:
            names: dict[str, Any] = {}
            with open(os.path.join(FOLDER, hook)) as file:
                exec(compile(file.read(), file.name, "exec"), names)
            names["hook"](module, EXCHANGE, ONLY)

    spec.loader.exec_module = execute_and_hook
    return spec


def run_the_shadowed_sitecustomize() -> None:
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = own


if os.environ.get("FIXHUNT_CALLS"):
    __import__("fixhunt_calls")  # now, while this folder is on the path
sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
EXCHANGE, ONLY = os.environ.get("FIXHUNT_EXCHANGE"), os.environ.get("FIXHUNT_ONLY", "[]")
if EXCHANGE:
    sys.meta_path.insert(0, OnRunnerImport())
    exec(os.environ.get("FIXHUNT_PROBE", ""), {})
run_the_shadowed_sitecustomize()
