"""The files that a repair never touches, and additions that a person couldn't review."""

import re
import unicodedata
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache

from fixhunt.linters.specs import SHIPPED, load_spec
from fixhunt.repair.guards.revision import of_any_language, text_of

_MAX_NAME_BYTES = 255
_PROTECTED = {
    "may hold secrets": r"""
        [^/]*\.(env|pem|key|p12|pfx|jks|keystore|enc|tfvars) | id_(rsa|dsa|ecdsa|ed25519)[^/]*
        | (secrets?|credentials?)(\.[^/]*)?\.(ya?ml|json|toml|ini|txt) | secrets | credentials""",
    "declares or holds dependencies": r"[^/]*\.lock | " + of_any_language(lambda each: each.dependency_files),
    "configures the build or CI": r"""
        (gnu)?makefile | justfile | jenkinsfile | procfile | codeowners | dockerfile[^/]*
        | (docker-)?compose[^/]*\.ya?ml | (action|appveyor|cloudbuild|buildspec|codecov|fixhunt)\.ya?ml
        | [^/]*-pipelines\.ya?ml | fixhunt\.toml | """
    + of_any_language(lambda each: each.build_files),
    "configures the test runner": of_any_language(lambda each: each.runner_files),
}
_TEST_SUPPORT = re.compile(
    r"(?i)(^|/)(support|helpers?|fixtures|__mocks__)/|(^|/)(__init__|setup|(\w*_)?(helper|util)s?)\.\w+$"
)


def forbidden_path(path: str) -> str | None:
    # Some file systems ignore letter case, and dots and spaces at the end of a name.
    parts = [part.rstrip(". ") for part in unicodedata.normalize("NFKC", path).casefold().split("/")]
    if not all(parts) or not path.isprintable() or re.search(r"[\\:]|^~", path):
        return "is not a plain path inside the checkout, such as src/app.py"
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in path.split("/")):
        return "has too long a name"
    if any(re.match(r"\.|git(hub)?~\d", part) for part in parts):
        return "is hidden, like the files of git, CI, tools and secrets, and a repair may not touch those"
    kinds = (what for what, names in _PROTECTED.items() if re.search(f"(?x)(^|/)({names})$", "/".join(parts)))
    if what := next(kinds, None):
        return f"{what}, so a repair may not touch it"
    if any(fnmatchcase(parts[-1], glob) for glob in _linter_files()):
        return "configures a linter, so a repair may not touch it"
    return None


def is_test_support(path: str) -> bool:
    """Whether tests load this file, as opposed to being in it."""
    return _TEST_SUPPORT.search(path) is not None


@cache
def _linter_files() -> frozenset[str]:
    return frozenset(glob for file in SHIPPED.glob("*.json") for glob in load_spec(file).detect)


MAX_FILE_BYTES = 2_000_000
MAX_ADDED_BYTES = 30_000
MAX_ADDED_LINES = 500
MAX_LINE_BYTES = 1_000

_UNSEEN_CATEGORIES = ("Cc", "Cf", "Co", "Zl", "Zp")
# Letters and marks by category, which still show as nothing.
_UNSEEN = frozenset([0x34F, 0x115F, 0x1160, 0x3164, 0xFFA0, *range(0xFE00, 0xFE0E), *range(0xE0100, 0xE01F0)])


def suspect_content(old: bytes | None, new: bytes | None) -> str | None:
    old, new = old or b"", new or b""
    if max(len(old), len(new)) > MAX_FILE_BYTES:
        return f"is larger than {MAX_FILE_BYTES:,} bytes, which is too large to check"
    added = list((Counter(new.splitlines()) - Counter(old.splitlines())).elements())
    if len(added) > MAX_ADDED_LINES or sum(map(len, added)) > MAX_ADDED_BYTES:
        return f"gains more than {MAX_ADDED_LINES} lines or {MAX_ADDED_BYTES:,} bytes, too much for a repair"
    if _longest(added) > MAX_LINE_BYTES >= _longest(old.splitlines()):
        return f"gains a line of more than {MAX_LINE_BYTES:,} bytes"
    for character in Counter(text_of(new)) - Counter(text_of(old)):
        category = unicodedata.category(character)
        if character == "\0" or category == "Cs":
            return "gains binary data"
        if character not in "\t\r\n" and (category in _UNSEEN_CATEGORIES or ord(character) in _UNSEEN):
            return f"gains the invisible character U+{ord(character):04X}: write it as an escape"
    return None


def _longest(lines: list[bytes]) -> int:
    return max(map(len, lines), default=0)
