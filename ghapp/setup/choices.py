"""Reads the set-up form: where this service and GitHub are, and who is to own the App."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from ghapp.credentials import path_problem

MAX_NAME_CHARACTERS = 34  # GitHub's
MAX_URL_CHARACTERS = 300

_TUNNEL = (
    "Give the address of a proxy or a tunnel that leads here. On a laptop, run `cloudflared tunnel --url "
    "http://127.0.0.1:PORT` or `ngrok http PORT` with this server's port, and enter what it prints."
)
_IS_FIXED = " This one is FIXHUNT_PUBLIC_URL: change that, and start again."


@dataclass(frozen=True, slots=True)
class Addresses:
    public_url: str
    server_url: str
    api_url: str


@dataclass(frozen=True, slots=True)
class Choices:
    site: Addresses
    organization: str  # "" for a personal account
    name: str  # "" for the one in app.yml


def fixed_fields(settings: Settings) -> dict[str, str]:
    """The form can't choose what a variable or fixhunt.toml sets, since that overrides what is stored."""
    fixed = {"public_url": settings.public_url} if settings.public_url else {}
    if "server_url" in settings.github.model_fields_set:
        fixed["server_url"] = settings.github.server_url
    return fixed


def read_choices(settings: Settings, form: Mapping[str, str]) -> Choices:
    fields = {name: value.strip() for name, value in {**form, **fixed_fields(settings)}.items()}
    server_url = _url(fields.get("server_url") or settings.github.server_url, "GitHub's address")
    server_url = _origin(server_url) if "server_url" not in fixed_fields(settings) else server_url
    public_url = _url(fields.get("public_url", ""), "The public URL").removesuffix("/webhook")
    if problem := path_problem(public_url) or _reach_problem(public_url, server_url):
        raise FixhuntError(problem.cause, problem.remedy + (_IS_FIXED if settings.public_url else ""))
    is_set = "api_url" in settings.github.model_fields_set
    site = Addresses(public_url, server_url, settings.github.api_url if is_set else _api_of(server_url))
    name = " ".join(fields.get("name", "").split())
    if len(name) > MAX_NAME_CHARACTERS:
        raise FixhuntError(f"GitHub takes a name of up to {MAX_NAME_CHARACTERS} characters.")
    return Choices(site, _organization(fields.get("organization", "")), name)


def is_local(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    address = _address(host)
    return address.is_loopback or address.is_unspecified if address else host.split(".")[-1] == "localhost"


def _url(text: str, what: str) -> str:
    fault = FixhuntError(
        f"{what} is not a web address.", "Write it as https://HOST, with no query or password."
    )
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
    except (httpx.InvalidURL, UnicodeError):
        raise fault from None
    is_host = re.fullmatch(rb"[\w.:-]+", url.raw_host) and (url.port or 0) < 2**16
    extras = url.userinfo or url.query or url.fragment
    if url.scheme not in {"http", "https"} or not is_host or extras or len(text) > MAX_URL_CHARACTERS:
        raise fault
    return str(url.copy_with(scheme=url.scheme)).rstrip("/?#")


def _origin(url: str) -> str:
    """People paste the address of whichever page they are on, or the API's."""
    parts = urlsplit(url)
    on_github_com = parts.hostname in {"github.com", "www.github.com", "api.github.com"}
    return "https://github.com" if on_github_com else f"{parts.scheme}://{parts.netloc}"


def _api_of(server_url: str) -> str:
    host = urlsplit(server_url).hostname or ""
    return f"https://api.{host}" if _is_hosted(server_url) else f"{server_url}/api/v3"


def _is_hosted(server_url: str) -> bool:
    host = urlsplit(server_url).hostname or ""
    return host == "github.com" or host.endswith(".ghe.com")


def _reach_problem(public_url: str, server_url: str) -> Problem | None:
    host = urlsplit(public_url).hostname or ""
    address = _address(host)
    is_private = (
        not address.is_global if address else "." not in host or host.endswith((".local", ".internal"))
    )
    # An Enterprise Server may well share a private network with this service.
    if is_local(public_url) or (is_private and _is_hosted(server_url)):
        return Problem(
            f"GitHub cannot reach {public_url}, and refuses an App whose webhook is on localhost "
            "or on a network that it cannot see.",
            _TUNNEL,
        )
    return None


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _organization(text: str) -> str:
    login = re.sub(r"(?i)^(https?://[^/]+|github\.com)/(orgs/|organizations/)?|^@", "", text).rstrip("/")
    if not re.fullmatch(r"[\w-]{0,39}", login, re.ASCII):
        raise FixhuntError(
            "That is not an organization's login.", "Give it as in its address: `acme` for github.com/acme."
        )
    return login
