"""Connects to an address that the policy accepts, directly or through the user's own proxy."""

import base64
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from fixhunt.sandbox.policy import Endpoint, Policy, endpoint_of

_CONNECT_SECONDS = 15


class RefusedError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Upstream:
    endpoint: Endpoint
    headers: Sequence[bytes] = field(repr=False)


def upstream_for(endpoint: Endpoint, scheme: str) -> Upstream | None:
    url = getproxies_environment().get(scheme)
    if not url or proxy_bypass(f"{endpoint.host}:{endpoint.port}"):
        return None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme != "http":
        raise OSError(f"{scheme}_proxy must start with http://")
    login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode())
    headers = [b"Proxy-Authorization: Basic " + login] if parts.username else []
    return Upstream(endpoint_of(parts.geturl()), headers)


def dial(policy: Policy, endpoint: Endpoint, upstream: Upstream | None = None) -> socket.socket:
    """The name is resolved once, so it cannot pass the check with one address and lead to another."""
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
