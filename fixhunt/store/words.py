"""Turns text into the words that both databases index, so that a search finds the same in each.

A run of letters, a run of digits and any other single sign is a word. What a database's own tokenizer
might drop or fold is spelled in hex, so `%` and `_` are found like any letter.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from fixhunt.domain.finding import Finding

PART_LENGTH = 2000  # how much of each part of the evidence can be searched
FACETS = ("tool", "release", "rule", "kind", "grade")

_WORD = re.compile(r"[^\W\d_]+|\d+|\S")
_WORD_LENGTH = 64


def words(text: str) -> list[str]:
    return [_spelled(word) for word in _WORD.findall(unicodedata.normalize("NFC", text).casefold())]


def searched_parts(finding: Finding) -> list[str]:
    parts = [
        finding.rule,
        " ".join(re.findall(r"[A-Z][a-z]+", finding.rule)),  # the later words of a name in camel case
        finding.effect,
        finding.reproducer.program if finding.reproducer else "",
        "\n".join(line[1:] for line in finding.patch.splitlines()[2:] if line.startswith(("+", "-"))),
        " ".join(dict.fromkeys(f"{site.file} {site.message}" for site in finding.sites)),
        " ".join(finding.tests),
    ]
    return [part[:PART_LENGTH] for part in parts if part]


def indexed_words(labels: Mapping[str, str], finding: Finding) -> str:
    text = " ".join([labels["tool"], labels["cause"], *searched_parts(finding)])
    return " ".join([*(facet_word(name, labels[name]) for name in FACETS), *words(text)])


def facet_word(name: str, value: str) -> str:
    """The word by which the index applies a filter too. No word of a text is spelled like it."""
    return f"3{hashlib.sha256(f'{name} {value}'.encode()).hexdigest()[:10]}"


@lru_cache(maxsize=4096)
def _spelled(word: str) -> str:
    """The digit in front keeps signs (0), numbers (1) and filters (3) apart, also as prefixes."""
    spelled = re.sub(
        "[^a-z0-9]", lambda sign: "0" + sign[0].encode(errors="surrogatepass").hex(), word[:_WORD_LENGTH]
    )
    return f"1{spelled}" if word.isdecimal() else spelled
