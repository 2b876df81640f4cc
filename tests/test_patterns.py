import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as on Debian 12, Python matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same."""
    sources = [file for package in ("fixhunt", "ghapp", "jobs") for file in (ROOT / package).rglob("*.py")]
    assert sources
    assert [file for file in sources if POSSESSIVE_GROUP.search(file.read_text(encoding="utf-8"))] == []
