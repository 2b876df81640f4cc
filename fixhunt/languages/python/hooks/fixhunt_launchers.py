"""Keeps what starts the tests from hiding them: tox's clean environments, and Django's worker processes."""

import os
import sys
from typing import Any


def hook(module: Any, exchange: str, only: str) -> None:
    if hasattr(module, "DiscoverRunner"):
        in_one_process(module.DiscoverRunner)
    elif "_pytest" not in sys.modules:  # or tox is what is being tested
        pass_variables_on()


def in_one_process(runner: Any) -> None:
    """Django's workers can't send a failure's traceback, so the first failure would end the whole run."""
    build_suite = runner.build_suite

    def build_serial_suite(self: Any, *arguments: Any, **named: Any) -> Any:
        self.parallel = 1
        return build_suite(self, *arguments, **named)

    runner.build_suite = build_serial_suite


def pass_variables_on() -> None:
    import subprocess

    own = {name: value for name, value in os.environ.items() if name.startswith("FIXHUNT_")}
    hooks = os.path.dirname(hook.__code__.co_filename)
    options = os.environ.get("PYTEST_ADDOPTS", "")
    start: Any = subprocess.Popen.__init__

    def start_with_variables(self: object, *arguments: Any, **named: Any) -> None:
        if named.get("env") is not None:
            env = named["env"] = dict(named["env"], **own)
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [hooks, env.get("PYTHONPATH")]))
            env["PYTHONHASHSEED"] = os.environ.get("PYTHONHASHSEED", "0")  # tox draws one for each run
            if options not in env.get("PYTEST_ADDOPTS", ""):
                env["PYTEST_ADDOPTS"] = env.get("PYTEST_ADDOPTS", "") + " " + options
        start(self, *arguments, **named)

    subprocess.Popen.__init__ = start_with_variables  # type: ignore[method-assign]
