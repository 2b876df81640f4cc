"""Orders the versions that errors are reported with: PEP 440, gems, semver and Sentry's releases."""

import re
from collections.abc import Collection
from typing import NamedTuple

_VERSION = re.compile(r"(?:[a-z][\w.-]*?[-_/ ])??v?(\d{1,20}(?:\.\d{1,20})*)(?!\d)([^+]*)(?:\+(.*))?", re.A)
_COMMIT = re.compile(r"(?:^|[-_/ ])(?=\d*[a-f])[0-9a-f]{7,}(?:$|-)")
_AFTER_RELEASE = re.compile(r"[-._]?(?:post|patch|p)[-._]?\d.*|-\d+-g[0-9a-f]+.*")  # or from `git describe`
_HASH = re.compile(r"(?:^|[-_/@+. ]g?)([0-9a-f]{7,40})(?![0-9a-z])")
_TAG = re.compile(r"(?!.*\.\.)\w[\w.+@-]*", re.A)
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


def are_ordered(one: str, other: str) -> bool:
    """Whether their values tell which is newer. Two builds of one release may differ only by their commit."""
    ours, theirs = _rank(one), _rank(other)
    return bool(ours and theirs) and (ours != theirs or not commit_in(one))


def commit_in(version: str) -> str | None:
    """What may be a commit's hash, as in "shop@9f3c2ab", "1.2.3+9f3c2ab" or "v1.2.3-4-g9f3c2ab"."""
    found = _HASH.findall(version.lower())
    return found[-1] if found else None


def refs_of(version: str) -> list[str]:
    """The names that the version's code may have in git: its commit, else a tag."""
    if commit := commit_in(version):
        return [commit]
    tags = [f"v{version}", version] if version[:1].isdigit() else [version]
    return [tag for tag in tags if _TAG.fullmatch(tag)]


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
