"""What to scan, and how."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from fixhunt.sandbox.command import Network

DEFAULT_BUDGET = 200


@dataclass(frozen=True, slots=True)
class ScanOptions:
    """A field left at None comes from the repository's fixhunt.yml, else from what is detected."""

    directory: Path
    tool: str | None = None
    tool_file: Path | None = None
    tool_version: str | None = None
    run: str | None = None
    setup: str | None = None
    rules: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    unsafe: bool | None = None
    network: Network | None = None
    timeout: float | None = None
    limit: int | None = None
    base: str | None = None
    isolated: bool = False
    each: bool = False
    minimize: bool = True
    exercised_only: bool = False
    judge: bool = True
    upstream: bool = True
    budget: int = DEFAULT_BUDGET
    jobs: int | None = None
    env: tuple[str, ...] = ()  # names of variables to pass in
    no_sandbox: bool = False
    fresh: bool = False  # run set-up even if its result is cached
    only_files: frozenset[str] | None = None
    faulty_rules: Callable[[str], Collection[str]] | None = None  # by linter; a search suspects them first
    service: "ServiceScan | None" = None


@dataclass(frozen=True, slots=True)
class ServiceScan:
    """Marks the checkout as a stranger's: it needs a sandbox and gets nothing of the operator's own."""

    config: str | None  # the text of fixhunt.yml on the default branch; the checkout's own is never read
    cache_scope: str  # prepared environments are shared only within one scope, such as "12345/pull/7"
