"""Runs git in a new repository, with nobody's configuration and the token in no URL, argument or file."""

import base64
import math
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import git as gitpython

from fixhunt.errors import FixhuntError
from fixhunt.github.api import UNSTATED_WAIT_SECONDS, GitHubError, repeat
from fixhunt.github.repository import Repository
from fixhunt.github.size import MB, Limited, TooLargeError, check_stated_size, measure_tree

GIT_SECONDS = 600
STALL_SECONDS = 60

_AS_NOBODY = {"http.extraHeader": "Authorization:"}  # keeps curl from sending what ~/.netrc has
_GITLINK = "160000"
_BLOCK_BYTES = 512  # in which a POSIX shell counts the size of files
_UNAUTHORIZED = re.compile(r"could not read Username|Authentication failed|(?:error:|HTTP) 401")
_LIMITED = re.compile(r"(?:error:|HTTP) 429|^remote: .*rate limit", re.MULTILINE)
_OUT_OF_TIME = "Timeout: the command"  # GitPython's words
_PASSING = re.compile(
    r"(?:error:|HTTP) (?:5\d\d|408)|Internal Server Error|Could not resolve|Failed to connect"
    r"|Connection (?:reset|refused)|timed out|too slow"
    r"|Empty reply|early EOF|RPC failed; curl|unexpected disconnect|hung up unexpectedly|expected flush"
    r"|(?:Recv|Send) failure|transfer closed|bytes of body are still expected|Couldn't connect|HTTP/2 stream"
    r"|GnuTLS recv error|non-properly terminated|SSL_ERROR_SYSCALL|SSL_read|SSL connection timeout"
)


class GitError(FixhuntError):
    """git failed, in a way that trying again won't mend. `detail` has its words."""


@dataclass(frozen=True, slots=True)
class PlainGit:
    """Runs git in one folder. It has no credentials, and knows nothing of GitHub."""

    repository: Limited
    folder: Path
    max_download: int | None = None  # in bytes, where less than the whole limit is left

    def run(self, *arguments: str, stdin: bytes = b"", config: dict[str, str] | None = None) -> bytes:
        environment = _environment(config or {})
        # Held to one pack, a download is one file, whose size the kernel can cap.
        most = self.max_download or self.repository.max_mb * MB
        cap = _capping_files(most) if arguments[0] == "fetch" else []
        with tempfile.TemporaryFile(dir=self.folder) as given:
            given.write(stdin)
            given.seek(0)
            status, output, complaint = gitpython.Git(self.folder).execute(
                [*cap, *_unsetting(environment), "git", *arguments],
                istream=given,
                env=environment,
                kill_after_timeout=GIT_SECONDS,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            if cap and any(pack.stat().st_size >= most for pack in self.folder.glob(".git/objects/pack/*")):
                raise TooLargeError(self.repository, "the download of one commit takes")
            raise GitError(f"git {arguments[0]} failed.", detail=complaint.strip())
        return bytes(output)

    def line(self, *arguments: str, stdin: bytes = b"", config: dict[str, str] | None = None) -> str:
        return self.run(*arguments, stdin=stdin, config=config).decode(errors="replace").strip()

    def fetch_as_nobody(self, url: str, what: str) -> None:
        self.run("fetch", "--depth=1", "--no-tags", "--", url, what, config=_AS_NOBODY)

    def tracked(self, pathspec: str) -> list[str]:
        return os.fsdecode(self.run("ls-files", "-z", "--", pathspec)).split("\0")[:-1]

    def gitlinks(self) -> dict[str, str]:
        """The commit that each submodule is pinned to, by its path."""
        listed = os.fsdecode(self.run("ls-files", "-z", "--stage")).split("\0")
        entries = (entry.split("\t", 1) for entry in listed if entry.startswith(_GITLINK))
        return {path: fields.split()[1] for fields, path in entries}

    def own_path(self, path: str) -> Path | None:
        """A path's place in the checkout. None if it would leave it, or is or passes through a link."""
        place = self.folder.resolve() / path
        is_plain = os.path.realpath(place) == str(place) and not place.is_symlink()
        return place if is_plain and place.is_relative_to(self.folder.resolve()) else None

    def check_out(self, commit: str) -> None:
        self.measure(commit)
        self.run("checkout", "--detach", commit)

    def measure(self, commit: str) -> tuple[int, int]:
        """The bytes and the number of its files and folders. Refuses a commit that is past the limit."""
        environment = _environment({})
        listing = gitpython.Git(self.folder).execute(
            [*_unsetting(environment), "git", "ls-tree", "-rtl", commit],
            env=environment,
            as_process=True,
        )
        process = listing.proc
        assert process
        assert process.stdout
        with process:
            try:
                return measure_tree(self.repository, process.stdout)
            finally:
                process.kill()


@dataclass(frozen=True, slots=True)
class Git(PlainGit):
    repository: Repository

    @classmethod
    def create(cls, repository: Repository, folder: Path) -> "Git":
        check_stated_size(repository)
        folder.mkdir(mode=0o700, parents=True)
        git = cls(repository, folder.absolute())
        git.run("init", "--template=")
        return git

    @property
    def url(self) -> str:
        return f"{self.repository.web_url}.git"

    def fetch(self, what: str) -> str:
        """The commit that `what` names, at depth 1."""
        repeat(lambda: self.remote("fetch", "--depth=1", "--no-tags", "--", self.url, what))
        return self.line("rev-parse", "FETCH_HEAD^{commit}")

    def remote(self, *arguments: str, renew: bool = True) -> str:
        """Run a command that talks to GitHub. A failure that may pass is a GitHubError."""
        credentials = base64.b64encode(f"x-access-token:{self.repository.token.value()}".encode()).decode()
        header = {f"http.{self.url}.extraHeader": f"Authorization: Basic {credentials}"}
        try:
            return self.line(*arguments, config=header)
        except GitError as error:
            if renew and _UNAUTHORIZED.search(error.detail) and self.repository.token.discard():
                return self.remote(*arguments, renew=False)
            raise_if_passing(error, arguments[0])
            raise


def raise_if_passing(error: GitError, command: str) -> None:
    """Turns a failure of git's talk with GitHub into a GitHubError, if trying again may mend it."""
    said, cause = error.detail, f"GitHub did not complete git {command}."
    if _LIMITED.search(said):
        raise GitHubError(cause, 429, retry_after=UNSTATED_WAIT_SECONDS, detail=said) from None
    if said.startswith(_OUT_OF_TIME):
        late = GitHubError(f"GitHub did not complete git {command} in {GIT_SECONDS} seconds.")
        late.repeated = True  # a killed git leaves its locks, so the next try needs a new folder
        raise late from None
    if _PASSING.search(said):
        raise GitHubError(cause, detail=said) from None


def _capping_files(size: int) -> list[str]:
    """What goes before a command to cap each file that it writes. `ulimit` fails only below a lower cap."""
    blocks = math.ceil(size / _BLOCK_BYTES)
    return ["sh", "-c", f'ulimit -c 0; ulimit -f {blocks} 2>/dev/null; exec "$@"', "sh"]


def _unsetting(ours: dict[str, str]) -> list[str]:
    """What goes before git to drop the operator's variables, which GitPython passes on.

    They could name another repository or author, or trace the token.
    """
    names = [name for name in os.environ if name.startswith("GIT_") and not name.startswith("GIT_SSL_")]
    flags = [word for name in names if name not in ours for word in ["-u", name]]
    return ["env", *flags] if flags else []


def _environment(config: dict[str, str]) -> dict[str, str]:
    config = {
        "core.attributesFile": os.devnull,
        "core.hooksPath": os.devnull,
        "fetch.unpackLimit": "1",
        "maintenance.auto": "false",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(STALL_SECONDS),
        **config,
    }
    return {
        "LC_ALL": "C",
        # A repository's .gitattributes could otherwise call the filters that the operator has configured.
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        # Unlike `-c` or a URL, the environment shows in no process list and no file.
        "GIT_CONFIG_COUNT": str(len(config)),
        **{f"GIT_CONFIG_KEY_{index}": key for index, key in enumerate(config)},
        **{f"GIT_CONFIG_VALUE_{index}": value for index, value in enumerate(config.values())},
    }
