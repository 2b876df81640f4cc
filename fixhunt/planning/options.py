"""What was asked for, by flags, the API or a job. Only the making of a plan reads what is left open here."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Network

DEFAULT_BUDGET = 200


@dataclass(frozen=True, slots=True)
class ServiceScan:
    """Marks the checkout as a stranger's: it needs a sandbox and gets nothing of the operator's own."""

    config: str | None  # the text of fixhunt.yml on the default branch; the checkout's own is never read
    cache_scope: str  # prepared environments are shared only within one scope, such as "12345/pull/7"
    # By path, the id of each submodule's commit and each LFS file's content; empty if it is missing.
    stored_elsewhere: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class CheckoutOptions:
    """Which checkout to work on, and how its commands are run.

    A field left at None comes from the repository's fixhunt.yml, else from what is detected.
    """

    directory: Path
    run: str | None = None
    setup: str | None = None
    _: KW_ONLY
    tool: str | None = None
    tool_file: Path | None = None
    tool_version: str | None = None
    tool_path: Path | None = None  # a build of one's own
    network: Network | None = None
    timeout: float | None = None
    env: tuple[str, ...] = ()  # names of variables to pass in
    no_sandbox: bool = False
    fresh: bool = False  # run set-up even if its result is cached
    service: ServiceScan | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanOptions(CheckoutOptions):
    """What to scan, and how."""

    rules: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    unsafe: bool | None = None
    limit: int | None = None
    base: str | None = None
    fixer: str | None = None
    isolated: bool = False
    each: bool = False
    minimize: bool = True
    exercised_only: bool = False
    tests_only: bool | None = None
    include_unproven: bool | None = None
    judge: bool = True
    upstream: bool = True
    budget: int = DEFAULT_BUDGET
    max_time: float | None = None
    jobs: int | None = None
    only_files: frozenset[str] | None = None
    faulty_rules: Callable[[str], Collection[str]] | None = None  # by linter; a search suspects them first

    def in_scope(self, file: str) -> bool:
        return self.only_files is None or file in self.only_files


def scan_options(
    *, no_net: bool, host_net: bool, no_minimize: bool, no_judge: bool, no_upstream: bool, **same_name: Any
) -> ScanOptions:
    """From a scan's flags, or the API's arguments of the same names."""
    if no_net and host_net:
        raise FixhuntError("--no-net and --host-net contradict each other.")
    given = [f"--{name}" for name in ("rules", "exclude", "limit") if same_name[name] is not None]
    sources = [f"--{name}" for name in ("base", "fixer") if same_name[name]]
    if len(sources) > 1:
        raise FixhuntError("--base and --fixer each name the changes to try: leave one out.")
    if sources and given:
        raise FixhuntError(f"{sources[0]} tries hunks, which have no rules: leave out {' and '.join(given)}.")
    network = Network.OFF if no_net else Network.HOST if host_net else None
    return ScanOptions(
        network=network, minimize=not no_minimize, judge=not no_judge, upstream=not no_upstream, **same_name
    )
