"""What issues, comments and pull requests share: an author, a marker, and limits on their text."""

from urllib.parse import quote

from pydantic import AliasPath, Field, field_validator

from fixhunt.domain.text import encodable
from fixhunt.github.api import GitHubObject

MAX_BODY_CHARACTERS = 65_535
MAX_TITLE_CHARACTERS = 255


class Post(GitHubObject):
    url: str = Field(validation_alias="html_url")
    author: str = Field(default="ghost", validation_alias=AliasPath("user", "login"))
    body: str = ""

    @field_validator("body", mode="before")
    @classmethod
    def _never_null(cls, body: object) -> object:
        return body or ""

    def bears(self, marker: str) -> bool:
        """Whether its first line has the marker. The rest may quote an error, which anyone can write."""
        return self.body.lstrip().startswith(_hidden(marker))


def body_text(markdown: str, marker: str | None = None) -> str:
    """A post's body, cut to size. `marker` names what the post is about, and readers don't see it."""
    return _clipped(f"{_hidden(marker)}\n{markdown}" if marker else markdown, MAX_BODY_CHARACTERS)


def title_text(title: str) -> str:
    return _clipped(" ".join(title.split()), MAX_TITLE_CHARACTERS)


def _hidden(marker: str) -> str:
    return f"<!-- fixhunt:{quote(marker, safe=':/', errors='backslashreplace')} -->"


def _clipped(text: str, limit: int) -> str:
    text = encodable(text)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
