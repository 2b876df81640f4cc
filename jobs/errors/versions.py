"""Orders the versions that errors are reported with: PEP 440, gems, semver and Sentry's releases."""

import re
from collections.abc import Collection
from typing import NamedTuple

_VERSION = re.compile(r"(?:[a-z][\w.-]*?[-_/ ])??v?(\d{1,20}(?:\.\d{1,20})*)(?!\d)([^+]*)(?:\+(.*))?", re.A)
_COMMIT = re.compile(r"(?:^|[-_/ ])(?=\d*[a-f])[0-9a-f]{7,}(?:$|-)")
_AFTER_RELEASE = re.compile(r"[-._]?(?:post|patch|p)[-._]?\d.*|-\d+-g[0-9a-f]+.*")  # or from `git describe`
_LONGEST = 200


class _Rank(NamedTuple):
    release: tuple[int, ...]
    phase: int
    suffix: tuple[tuple[str, int], ...]
    build: int


def is_newer(version: str, than: str, *, earlier: Collection[str] = ()) -> bool:
    """Commit hashes have no order, so any other one is newer, unless it is among the `earlier`."""
    if not version or version == than:
        return False
    ours, theirs = _rank(version), _rank(than)
    return ours > theirs if ours and theirs else version not in earlier


def _rank(version: str) -> _Rank | None:
    text = version.rpartition("@")[2].strip().lower()[:_LONGEST]
    match = _VERSION.fullmatch(text)
    if not match or ("." not in match[1] and _COMMIT.search(text)):
        return None
    release, suffix, build = [int(number) for number in match[1].split(".")], match[2], match[3] or ""
    while release and not release[-1]:
        release.pop()
    parts = tuple((word, int(number or 0)) for word, number in re.findall(r"([a-z]+)|(\d+)", suffix))
    if not parts:
        phase = 0
    elif _AFTER_RELEASE.fullmatch(suffix):
        phase = 1
    else:
        phase = -2 if parts[0][0] == "dev" else -1
    return _Rank(tuple(release), phase, parts, int(build) if build.isdecimal() else 0)
