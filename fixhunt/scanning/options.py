"""What to scan, and how."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from fixhunt.checkout.options import CheckoutOptions

DEFAULT_BUDGET = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanOptions(CheckoutOptions):
    rules: tuple[str, ...] | None = None
    exclude: tuple[str, ...] | None = None
    unsafe: bool | None = None
    limit: int | None = None
    base: str | None = None
    isolated: bool = False
    each: bool = False
    minimize: bool = True
    exercised_only: bool = False
    judge: bool = True
    upstream: bool = True
    budget: int = DEFAULT_BUDGET
    max_time: float | None = None
    jobs: int | None = None
    only_files: frozenset[str] | None = None
    faulty_rules: Callable[[str], Collection[str]] | None = None  # by linter; a search suspects them first
