"""A repository that a checkout's submodules or LFS files come from, and the room that is left for them."""

import base64
from dataclasses import dataclass

from fixhunt.github.git import PlainGit
from fixhunt.github.repository import Repository

TOO_LARGE = "the size limit leaves no room"


class MissingError(Exception):
    """A submodule or an LFS file stays unfetched. Its text is the reason, for a note."""


@dataclass(frozen=True, slots=True)
class Remote:
    """A repository on the configured GitHub host."""

    server_url: str
    full_name: str
    opened: Repository | None = None  # None if it is read as nobody

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.full_name}.git"

    def headers(self) -> dict[str, str]:
        if not self.opened:
            return {}
        credentials = base64.b64encode(f"x-access-token:{self.opened.token.value()}".encode()).decode()
        return {"Authorization": f"Basic {credentials}"}


@dataclass(slots=True)
class Room:
    """What the size limit leaves, for all parts of a checkout together."""

    download_bytes: int
    file_bytes: int
    entries: int

    def count_download(self, git: PlainGit) -> None:
        self.download_bytes -= sum(pack.stat().st_size for pack in git.folder.glob(".git/objects/pack/*"))

    def take_files(self, size: int, entries: int) -> None:
        if size > self.file_bytes or entries > self.entries:
            raise MissingError(TOO_LARGE)
        self.file_bytes -= size
        self.entries -= entries

    def take_download(self, size: int, copies: int) -> None:
        if size > self.download_bytes:
            raise MissingError(TOO_LARGE)
        self.take_files(size * copies, 0)
        self.download_bytes -= size
