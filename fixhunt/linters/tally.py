"""Counting the fixes in a linter's raw output, which takes far less time and memory than reading it."""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from fixhunt.linters.rules import Selection

Tally = Counter[tuple[str, str]]  # how many fixes there are, by file and rule


def tally_fixes(
    pattern: re.Pattern[str], output: bytes, selection: Selection, locate: Callable[[str], str]
) -> Tally:
    """Count the fixes: each match of the group `fix` is one, of the `file` and `rule` matched last."""
    counts: Counter[tuple[bytes, bytes]] = Counter()
    places: set[tuple[bytes, bytes, bytes]] = set()
    file = rule = b""
    for match in re.finditer(pattern.pattern.encode(), output):
        found = match.groupdict()
        file, rule = found["file"] or file, found["rule"] or rule
        if not found["fix"] or (found.get("unsafe") and not selection.unsafe):
            continue
        if place := found.get("at"):
            if (file, rule, place) in places:
                continue
            places.add((file, rule, place))
        counts[file, rule] += 1
    tally: Tally = Counter()
    for (file, rule), count in counts.items():
        if selection.includes(_text(rule)):
            tally[locate(_text(file)), _text(rule)] += count
    return tally


def _text(name: bytes) -> str:
    """Without JSON's escapes, if it has any."""
    text = name.decode(errors="replace")
    with suppress(ValueError):
        return str(json.loads(f'"{text}"'))
    return text
