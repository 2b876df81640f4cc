"""Makes pytest run every test of behaviour, whatever changed or failed before. For any Python 3.6+."""

import os
import re
from builtins import open  # noqa: UP029  (held here because tests mock it)
from hashlib import sha256
from json import dumps
from typing import Any

# Options that stop at a failure, or that choose tests by what changed, and the value that turns each off.
EVERY_TEST = {
    "maxfail": 0,
    "stepwise": False,
    "stepwise_skip": False,
    "lf": False,
    "no-testmon": True,
    "testmon": False,
    "picked": None,
    "incremental": False,
    "skippy": False,
}
# Their checks are about the text of a file, which a fix changes by definition.
LINTING_PLUGINS = re.compile(
    r"pytest_(?:ruff|flake8|flakes|pylint|black|isort|pycodestyle|codestyle|pep8|pydocstyle|docstyle"
    r"|mccabe|yapf3?)\b|pylama\b"
)


def hook(config_module: Any, exchange: str, only: str) -> None:
    get_config = config_module.get_config

    def get_config_with_plugin(*arguments: Any, **named: Any) -> Any:
        config = get_config(*arguments, **named)
        # A pytest that a test starts is under test itself.
        if "PYTEST_CURRENT_TEST" not in os.environ:
            config.pluginmanager.register(make_plugin(exchange))
        return config

    config_module.get_config = get_config_with_plugin


def make_plugin(exchange: str) -> object:
    from pluggy import HookimplMarker

    implements = HookimplMarker("pytest")

    class Plugin:
        @implements(tryfirst=True)
        def pytest_cmdline_main(self, config: Any) -> None:
            options = vars(config.option)
            options.update({name: off for name, off in EVERY_TEST.items() if name in options})

        @implements(trylast=True)
        def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
            items[:] = [item for item in items if not LINTING_PLUGINS.match(type(item).__module__)]

        @implements(trylast=True)
        def pytest_sessionfinish(self, session: Any) -> None:
            report_cases(getattr(session, "items", []), exchange)

    return Plugin()


def report_cases(items: "list[Any]", exchange: str) -> None:
    """A digest of each test's distinct parameters. It comes last, since looking at a value can change it."""
    cases: dict[str, set[bytes]] = {}
    for item in items:
        if hasattr(item, "callspec"):
            cases.setdefault(item.nodeid.partition("[")[0], set()).add(describe(item))
    with open(exchange + "/cases.jsonl", "a") as file:
        for test, described in cases.items():
            file.write(dumps([test, sha256(b"".join(sorted(described))).hexdigest()[:16]]) + "\n")
            file.flush()  # whole lines, since workers share the file


def describe(item: Any) -> bytes:
    try:
        text = repr(item.callspec.params) + repr([mark.name for mark in item.callspec.marks])
    except BaseException:  # such as pytest-django's refusal of a query
        text = item.nodeid
    return sha256(re.sub(r" at 0x[0-9a-f]+|(?<=/copy-)\d{3}\b", "", text).encode("utf-8", "replace")).digest()
