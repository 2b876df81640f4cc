"""A made-up user with a home and a shell of their own, and listeners on loopback."""

import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from fixhunt.sandbox import open_sandbox
from fixhunt.sandbox.command import Command


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home of zoë"
    folder.mkdir()
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
    return folder


@pytest.fixture
def write():
    def write(path, text="", mode=0o644):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    return write


class Session:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.defaults = {"cwd": Path("/")}

    def run(self, *argv, timeout=30, **options):
        return self.sandbox.run(Command([*map(str, argv)], timeout=timeout, **self.defaults | options))

    def sh(self, script, *arguments, **options):
        return self.run("sh", "-c", script, "sh", *arguments, **options)

    def python(self, code, *arguments, **options):
        return self.run(os.path.realpath(sys.executable), "-S", "-c", code, *arguments, **options)

    def read(self, path, **options):
        return self.run("cat", path, **options).stdout.decode()


@pytest.fixture
def opened():
    sandboxes = []

    def opened(project=None, **options):
        sandboxes.append(open_sandbox(project=project, **options))
        return Session(sandboxes[-1])

    yield opened
    for sandbox in sandboxes:
        sandbox.close()


class Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.requestline, self.headers))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body or b"hello")

    do_POST = do_GET  # noqa: N815

    def do_CONNECT(self):
        """As a proxy whose tunnels all end at itself."""
        self.server.requests.append((self.requestline, self.headers))
        self.send_response(self.server.connect_status)
        self.end_headers()
        self.handle_one_request()

    def log_message(self, *_):
        pass


@pytest.fixture
def listen():
    servers = []

    def listen():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Recorder)
        server.requests, server.connect_status = [], 200
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield listen
    for server in servers:
        server.shutdown()
        server.server_close()
