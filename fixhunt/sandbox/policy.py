"""Decides which addresses the proxy may connect to. It makes no connection and no look-up."""

import base64
import socket
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from fixhunt.errors import FixhuntError

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_THIS_NETWORK = ip_network("0.0.0.0/8")
# Clouds' metadata services that lie outside the link-local ranges.
_METADATA = frozenset(
    map(ip_address, ("fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "100.100.100.200", "168.63.129.16"))
)


@dataclass(frozen=True, slots=True)
class Endpoint:
    host: str  # in lower case, without brackets
    port: int | None = None  # None is every port


@dataclass(frozen=True, slots=True)
class Policy:
    allowed: Collection[Endpoint] = ()
    refuse_private: bool = False

    def allows(self, endpoint: Endpoint) -> bool:
        return endpoint in self.allowed or Endpoint(endpoint.host) in self.allowed

    def refusal(self, endpoint: Endpoint, address: Address, *, own: bool = False) -> str | None:
        """Why `endpoint` may not be reached at `address`. `own` says that this host has the address."""
        if self.allows(endpoint):
            return None
        address = _unwrapped(address)
        if own or address.is_loopback or address.is_unspecified or address in _THIS_NETWORK:
            return "an address of this host"
        if address.is_link_local or address in _METADATA:
            return "a link-local or metadata address"
        if address.is_multicast or address.is_reserved:
            return "a reserved address"
        site_local = isinstance(address, IPv6Address) and address.is_site_local
        if self.refuse_private and (site_local or not address.is_global):
            return "a private address"
        return None


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 address stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def endpoint_of(url: str) -> Endpoint:
    """A URL's host and port, by default the scheme's usual one. Raises ValueError."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    if not parts.hostname or parts.hostname.split() != [parts.hostname] or parts.port == 0:
        raise ValueError("no host")
    return Endpoint(parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme))


def parse_host(text: str) -> Endpoint:
    try:
        if "*" in text or ("/" in text and "://" not in text):
            raise ValueError("a pattern or a range")
        return endpoint_of(text.strip())
    except ValueError:
        raise FixhuntError(
            f"Bad host {text!r} in FIXHUNT_SANDBOX_HOSTS.", "Write NAME, NAME:PORT or [IPv6]:PORT."
        ) from None


_CONNECT_SECONDS = 15


class RefusedError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class UpstreamProxy:
    endpoint: Endpoint
    headers: Sequence[bytes] = field(repr=False)


def upstream_for(endpoint: Endpoint, scheme: str) -> UpstreamProxy | None:
    url = getproxies_environment().get(scheme)
    if not url or proxy_bypass(f"{endpoint.host}:{endpoint.port}"):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme != "http":
        raise OSError(f"{scheme}_proxy must start with http://")
    login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
    headers = [b"Proxy-Authorization: Basic " + login] if parts.username else []
    return UpstreamProxy(endpoint_of(parts.geturl()), headers)


def dial(policy: Policy, endpoint: Endpoint, upstream: UpstreamProxy | None = None) -> socket.socket:
    """Connect if the policy allows it. The name is resolved once, so it can't pass and lead elsewhere."""
    try:
        found = socket.getaddrinfo(endpoint.host, endpoint.port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        if not upstream:
            raise
        found = []  # behind some proxies, only they can resolve outside names
    addresses = [(family, str(address[0])) for family, _, _, _, address in found]
    for family, address in () if policy.allows(endpoint) else addresses:
        if reason := policy.refusal(endpoint, ip_address(address), own=_is_own(family, address)):
            raise RefusedError(f"{endpoint.host} has {reason}. To allow it, add it to FIXHUNT_SANDBOX_HOSTS.")
    if upstream:
        return _connect([upstream.endpoint.host], upstream.endpoint.port)
    return _connect([address for _, address in addresses], endpoint.port)


def _is_own(family: int, address: str) -> bool:
    """Only an address of this host can be a socket's source. Nothing is sent."""
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((address, 0))
            probe.connect(probe.getsockname())  # with ip_nonlocal_bind, any address can be bound
    except OSError:
        return False
    return True


def _connect(hosts: Sequence[str], port: int | None) -> socket.socket:
    failure = OSError("no address")
    for host in hosts:
        try:
            connection = socket.create_connection((host, port or 0), _CONNECT_SECONDS)
        except OSError as error:
            failure = error
        else:
            connection.settimeout(None)
            return connection
    raise failure
