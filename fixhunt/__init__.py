"""Proves an automatic fix by running the program before and after it.

`scan`, `adopt`, `check` and `hunt` do what the commands of those names do.
Only the names in `__all__` are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fixhunt.errors import FixhuntError

__all__ = [
    "CheckResult",
    "Finding",
    "FixhuntError",
    "HuntResult",
    "ScanResult",
    "adopt",
    "check",
    "hunt",
    "scan",
]

if TYPE_CHECKING:
    from fixhunt.api import CheckResult, Finding, HuntResult, ScanResult, adopt, check, hunt, scan
else:
    # Every command imports this module, and the engine takes most of a second to load.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'fixhunt' has no attribute {name!r}")
        return getattr(import_module("fixhunt.api"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
