"""What the code under scan can reach. Every listener is the test's own, on loopback."""

import base64
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fixhunt.sandbox import policy
from fixhunt.sandbox.command import Mount, Network
from fixhunt.sandbox.policy import Endpoint, Policy

FETCH = """
import http.client, os, sys
way, address = sys.argv[1:]
connection = http.client.HTTPConnection(address if way == "direct" else os.environ["http_proxy"][7:])
if way == "tunnel":
    connection.set_tunnel(address)
try:
    connection.request("GET", f"http://{address}/a?b" if way == "proxy" else "/a?b")
    response = connection.getresponse()
    print(response.status, response.read().decode())
except OSError as error:
    print(error)
"""


def fetch(session, way, address, network=Network.OUTBOUND):
    return session.python(FETCH, way, address, network=network).stdout.decode().strip()


@pytest.mark.parametrize("network", [Network.OFF, Network.OUTBOUND])
def test_the_hosts_loopback_is_not_reached_directly(opened, listen, network):
    server = listen()
    assert "Connection refused" in fetch(opened(), "direct", server.address, network)
    assert server.requests == []


def test_the_hosts_loopback_is_not_reached_by_the_proxy(opened, listen):
    server, allowed = listen(), listen()
    session = opened(allowed_hosts=[allowed.address])
    for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"):
        assert "FIXHUNT_SANDBOX_HOSTS" in fetch(session, "proxy", f"{host}:{server.server_port}")
    assert "403" in fetch(session, "tunnel", server.address)
    assert server.requests == []


def test_host_mode_reaches_the_hosts_loopback(opened, listen):
    assert fetch(opened(), "direct", listen().address, Network.HOST) == "200 hello"


@pytest.mark.parametrize("way", ["proxy", "tunnel", "direct"])
def test_an_allowed_listener_is_reached(opened, listen, way):
    server = listen()
    assert fetch(opened(service=True, allowed_hosts=[server.address]), way, server.address) == "200 hello"
    assert [line for line, _ in server.requests] == ["GET /a?b HTTP/1.1"]


def test_an_allowed_listener_is_not_reached_with_the_network_off(opened, listen):
    server = listen()
    assert "refused" in fetch(opened(allowed_hosts=[server.address]), "direct", server.address, Network.OFF)


def test_the_users_index_is_allowed_and_its_password_stays_outside(opened, listen, home, write):
    index = listen()
    write(home / ".config/pip/pip.conf", f"[global]\nindex-url = http://me:planted@{index.address}/simple\n")
    session = opened(service=True)
    assert f"index-url = http://{index.address}/simple\n" in session.read("/etc/pip.conf")
    assert fetch(session, "direct", index.address) == "200 hello"


def test_a_large_body_goes_both_ways(opened, listen):
    server = listen()
    code = """
import os, sys, urllib.request
del os.environ["no_proxy"], os.environ["NO_PROXY"]
body = os.urandom(5_000_000)
print(urllib.request.urlopen(sys.argv[1], body).read() == body)
"""
    session = opened(allowed_hosts=["127.0.0.1"])
    assert session.python(code, f"http://{server.address}", network=Network.OUTBOUND).stdout == b"True\n"


@pytest.mark.parametrize(("way", "line"), [("proxy", "GET http://{}/a?b "), ("tunnel", "CONNECT {} ")])
def test_the_users_proxy_is_chained_with_its_login(opened, listen, monkeypatch, way, line):
    upstream, target, barred = listen(), listen(), listen()
    for name in ("http_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://me:planted%21@{upstream.address}")
    session = opened(allowed_hosts=[target.address])
    assert "403" in fetch(session, way, barred.address)
    assert fetch(session, way, target.address) == "200 hello"
    first, headers = upstream.requests[0]
    assert first.startswith(line.format(target.address))
    assert headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:planted!").decode()
    assert target.requests == []
    assert not any(b"planted" in session.run("env", network=network).stdout for network in Network)


def test_the_users_proxy_may_refuse_or_be_skipped(opened, listen, monkeypatch):
    upstream, target = listen(), listen()
    upstream.connect_status = 407
    monkeypatch.setenv("https_proxy", upstream.address)
    session = opened(allowed_hosts=[target.address])
    assert "502" in fetch(session, "tunnel", target.address)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert fetch(session, "tunnel", target.address) == "200 hello"
    assert len(upstream.requests) == 1


def test_a_bad_request_gets_an_answer(opened):
    code = """
import os, socket
for request in (b"nonsense", b"GET / HTTP/1.1", b"CONNECT localhost HTTP/1.1", b"\\xff a b", b""):
    proxy = socket.create_connection(("127.0.0.1", os.environ["http_proxy"].split(":")[-1]))
    proxy.sendall(request + b"\\r\\n\\r\\n")
    print(proxy.recv(999).split()[1].decode())
"""
    assert opened().python(code, network=Network.OUTBOUND).stdout.split() == [b"400"] * 5


def test_a_name_is_resolved_once(listen, monkeypatch):
    server, asked, resolve = listen(), [], socket.getaddrinfo

    def recording(host, *arguments, **options):
        asked.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", recording)
    endpoint = Endpoint("name.example", server.server_port)
    policy.dial(Policy({endpoint}), endpoint).close()
    assert asked == ["name.example", "127.0.0.1"]


def test_two_sandboxes_bind_the_same_port(opened, tmp_path):
    code = """
import os, socket, sys, time
server = socket.create_server(("localhost", 8000))
socket.create_connection((socket.gethostname(), 8000))
os.mkdir(f"/meet/bound-{sys.argv[1]}")
while len(os.listdir("/meet")) < 2:
    time.sleep(0.01)
"""
    (tmp_path / "meet").mkdir()
    session, mounts = opened(), [Mount(tmp_path / "meet", Path("/meet"), writable=True)]
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(session.python, code, n, mounts=mounts, network=Network.OUTBOUND) for n in "ab"]
    assert [(run.result().exit, run.result().stderr) for run in runs] == [(0, b"")] * 2


def test_a_run_leaves_no_thread_or_socket(opened):
    def held():
        return set(threading.enumerate()), set(os.listdir("/proc/self/fd"))

    def released():
        return all(now <= then for now, then in zip(held(), before, strict=True))

    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        session = opened(allowed_hosts=[f"127.0.0.1:{port}"])
        before = held()
        code = f"import socket, time; kept = socket.create_connection(('127.0.0.1', {port})); time.sleep(0.1)"
        assert session.python(code, network=Network.OUTBOUND).exit == 0
        deadline = time.monotonic() + 10
        while not released() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert released()


def test_the_proxy_works_when_fixhunts_own_python_is_hidden(opened, tmp_path, write, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(write(tmp_path / "cache/bin/python", mode=0o755)))
    session = opened(hidden=[tmp_path / "cache"])
    assert session.run("true", network=Network.OUTBOUND).exit == 0
