"""Makes text from outside fit to store and to send."""


def encodable(text: str) -> str:
    """The text without NUL and halves of surrogate pairs, which JSON can hold, but PostgreSQL cannot."""
    return text.replace("\0", "").encode(errors="replace").decode()
