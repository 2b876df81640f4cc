"""Small helpers for text that is stored, sent or shown."""

from collections.abc import Sequence


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names and a count of the rest, such as "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def encodable(text: str) -> str:
    """The text without NUL and halves of surrogate pairs, which JSON can hold, but PostgreSQL cannot."""
    return text.replace("\0", "").encode(errors="replace").decode()
