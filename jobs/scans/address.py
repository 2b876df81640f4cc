"""Reads a repository's address as people paste it, and holds it to the allowed hosts. No I/O."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote, urlsplit

from fixhunt.errors import FixhuntError

MAX_CHARACTERS = 2000
BLANKS = " \t\r\n\xa0\ufeff\u200b"  # that come along when text is pasted

_PORTS = {"https": 443, "http": 80}
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_SSH = re.compile(r"ssh://(?:git@)?([\w.-]+)(?::\d+)?/(.*)|git@([\w.-]+):/?(.*)", re.ASCII | re.IGNORECASE)
_OWNER_AND_NAME = re.compile(r"[\w-]+/[\w.-]+/?", re.ASCII)
_SEGMENT = re.compile(r"(?!\.+$)[\w.~+-]{1,200}", re.ASCII)
_NOT_IN_A_REF = re.compile(r"[ ~^:?*\[\\]|\.\.|@\{|^\.|\.$|\.lock$")
_EXAMPLE = "Write it like https://github.com/OWNER/NAME."


@dataclass(frozen=True, slots=True)
class HostOrigin:
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "HostOrigin":
        """Raises ValueError."""
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            raise ValueError(url)
        return cls(parts.scheme, parts.hostname, _PORTS[parts.scheme] if parts.port is None else parts.port)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}{'' if self.port == _PORTS[self.scheme] else f':{self.port}'}"


@dataclass(frozen=True, slots=True)
class Address:
    """Built from an allowed origin and checked names, so git never parses what was typed."""

    url: str
    name: str  # "owner/name" on the GitHub server; elsewhere the host comes first
    on_github: bool
    tree: str = ""  # what followed /tree/ in a page's address: a branch, and perhaps a folder in it


def allowed_origins(hosts: Sequence[str], server_url: str) -> list[HostOrigin]:
    """A bare host stands for HTTPS. Plain HTTP is only for loopback, or where a setting spells it out."""
    server, origins = HostOrigin.of(server_url), list[HostOrigin]()
    for entry in hosts or [server_url]:
        try:
            if "://" in entry:
                origins.append(HostOrigin.of(entry))
                continue
            secure, plain = HostOrigin.of(f"https://{entry}"), HostOrigin.of(f"http://{entry}")
        except ValueError:
            raise FixhuntError(
                f"FIXHUNT_ALLOWED_HOSTS has {entry}, which is not a host.",
                "Write each as HOST, HOST:PORT or http://HOST:PORT.",
            ) from None
        origins += [plain, secure] if plain == server or plain.host in _LOOPBACK else [secure]
    return origins


def read_address(typed: str, hosts: Sequence[str], server_url: str) -> Address:
    origins = allowed_origins(hosts, server_url)
    text = re.sub(r"^(?:\$ )?git clone +", "", typed.strip(BLANKS)).strip("<>\"'`")
    if not text:
        raise FixhuntError("Give the repository's address.", _EXAMPLE)
    if len(text) > MAX_CHARACTERS or re.search(r"[\s\\]", text) or not text.isprintable():
        raise FixhuntError("That is not one repository's address.", _EXAMPLE)
    if _OWNER_AND_NAME.fullmatch(text):
        text = f"{server_url}/{text}"
    elif ssh := _SSH.fullmatch(text):
        host = (ssh[1] or ssh[3]).lower()
        base = next((str(each) for each in origins if each.host == host), f"https://{host}")
        text = f"{base}/{ssh[2] or ssh[4] or ''}"
    origin, path = _allowed(text, origins)
    prefix = f"{urlsplit(server_url).path}/"
    if origin == HostOrigin.of(server_url) and path.startswith(prefix):
        return _on_github(server_url, path.removeprefix(prefix))
    # GitLab puts a repository's pages after /-/.
    path, _, page = path.partition("/-/")
    names = "/".join(_checked([each for each in path.split("/") if each]))
    name = f"{str(origin).partition('://')[2]}/{names.removesuffix('.git')}"
    return Address(f"{origin}/{names}", name, False, _tree(page.split("/")))


def read_branch(typed: str) -> str:
    """By git's rules, which also keep a name from being read as a refspec."""
    branch = typed.strip().removeprefix("refs/heads/")
    if branch and not all(map(_is_ref_part, branch.split("/"))):
        raise FixhuntError(f"No branch can be named {branch[:200]}.", "Write it like main or release/2.x.")
    return branch


def _is_ref_part(name: str) -> bool:
    return 0 < len(name) < 256 and name.isprintable() and not _NOT_IN_A_REF.search(name)


def _allowed(text: str, origins: Sequence[HostOrigin]) -> tuple[HostOrigin, str]:
    urls = [text] if "://" in text else [f"https://{text}", f"http://{text}"]
    try:
        parts = urlsplit(urls[0])
        if "@" in parts.netloc:
            raise FixhuntError(
                "The address holds a user name or a token.",
                "Leave it out. A private repository needs the App installed on it.",
            )
        asked = [HostOrigin.of(url) for url in urls]
    except ValueError:
        raise FixhuntError("That is not an HTTP or HTTPS address.", _EXAMPLE) from None
    # What is fetched is always an allowed origin, so it is safe to be lenient here.
    if asked[0].scheme == "http" and parts.port is None:
        asked.append(HostOrigin("https", asked[0].host, _PORTS["https"]))
    asked += [HostOrigin(each.scheme, each.host.removeprefix("www."), each.port) for each in asked]
    if origin := next((each for each in asked if each in origins), None):
        return origin, parts.path
    raise FixhuntError(
        f"{str(asked[0])[:200]} is not an allowed host.",
        f"This service clones from {', '.join(map(str, origins))}. FIXHUNT_ALLOWED_HOSTS sets that.",
    )


def _on_github(server_url: str, path: str) -> Address:
    segments = [each for each in path.split("/") if each]
    if len(segments) < 2:
        raise FixhuntError("The address names no repository.", _EXAMPLE)
    name = "/".join(_checked([segments[0], segments[1].removesuffix(".git")]))
    return Address(f"{server_url}/{name}", name, True, _tree([each for each in segments[2:] if each != "-"]))


def _checked(segments: list[str]) -> list[str]:
    if not (segments and all(map(_SEGMENT.fullmatch, segments))):
        raise FixhuntError("The address names no repository.", _EXAMPLE)
    return segments


def _tree(page: list[str]) -> str:
    match page:
        case ["pull" | "merge_requests" | "commit" | "compare", _, *_]:
            # Scanning the default branch in its place would answer another question.
            raise FixhuntError(
                "That is the address of a pull request or a commit.",
                "Give the repository's address and a branch, or comment /fixhunt scan on the pull request.",
            )
        case ["tree" | "blob", *rest]:
            names = [name for name in unquote("/".join(rest)).split("/") if name]
            # A folder may have a name that no branch could. The first is the branch's for certain.
            return read_branch("/".join([*names[:1], *takewhile(_is_ref_part, names[1:])]))
    return ""
