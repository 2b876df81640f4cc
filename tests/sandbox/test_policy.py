"""The proxy's policy, as a function. No connection is made."""

from ipaddress import ip_address

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.policy import Endpoint, Policy, parse_host
from fixhunt.sandbox.warden.addresses import is_local
from fixhunt.settings import load_settings

NAME = Endpoint("name.example", 443)
TERMINAL, SERVICE = Policy(), Policy(refuse_private=True)


def accepted(address, **facts):
    return [policy.refusal(NAME, ip_address(address), **facts) is None for policy in (TERMINAL, SERVICE)]


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "::1", "::", "::ffff:127.0.0.1", "::127.0.0.1"),
        *("169.254.0.7", "::ffff:169.254.0.7", "64:ff9b::a9fe:7", "2002:7f00:1::", "fe80::1"),
        *("fd00:ec2::254", "168.63.129.16", "224.0.0.1", "255.255.255.255"),
    ],
)
def test_local_addresses_are_always_refused(address):
    assert accepted(address) == [False, False]


@pytest.mark.parametrize(
    "address",
    ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd12::1", "fec0::1", "::ffff:10.0.0.1"],
)
def test_private_addresses_are_refused_in_the_service(address):
    assert accepted(address) == [True, False]


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:4700::1", "::ffff:93.184.215.14"])
def test_public_addresses_are_accepted_unless_they_are_the_hosts_own(address):
    assert accepted(address) == [True, True]
    assert accepted(address, own=True) == [False, False]


def test_an_exception_is_for_its_host_and_port():
    policy = Policy({parse_host("Mirror.example:8080"), parse_host("git.example")}, refuse_private=True)

    def accepts(host, port):
        return policy.refusal(Endpoint(host, port), ip_address("10.0.0.1")) is None

    assert accepts("mirror.example", 8080)
    assert accepts("git.example", 22)
    assert not accepts("mirror.example", 6379)
    assert not accepts("sub.git.example", 22)


def test_the_setting_as_people_type_it(monkeypatch):
    monkeypatch.setenv("FIXHUNT_SANDBOX_HOSTS", " A.example, [::1]:81 https://b.example/simple/,")
    hosts = [parse_host(host) for host in load_settings().sandbox_hosts]
    assert hosts == [Endpoint("a.example"), Endpoint("::1", 81), Endpoint("b.example", 443)]


@pytest.mark.parametrize("text", ["", "a:port", "a:99999", "a:0", "*.example", "10.0.0.0/8", "a b", "::1"])
def test_a_bad_host_is_an_error(text):
    with pytest.raises(FixhuntError, match="FIXHUNT_SANDBOX_HOSTS"):
        parse_host(text)


def test_the_warden_takes_only_loopback_for_a_runs_own():
    local = ["127.0.0.1", "127.0.0.53", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1"]
    others = [
        "10.0.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "::ffff:169.254.169.254",
        "fd00:ec2::254",
        "127::1",
    ]
    assert list(filter(is_local, [*local, *others])) == local
