"""A real nginx that ends TLS on loopback, configured by the example in the docs."""

import ipaddress
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.standin.github import pem
from tests.standin.service import wait_for

CHECKOUT = Path(__file__).parents[2]
INSTALLED = CHECKOUT / ".cache" / "nginx"  # by script/bootstrap --test, if it is missing


def documented_server():
    """The `server` block of docs/install.md."""
    return re.search(r"```nginx\n(.*?)```", (CHECKOUT / "docs/install.md").read_text(), re.DOTALL)[1]


class Nginx:
    """Its address is known before it starts, since the service must be told its public URL."""

    def __init__(self, folder):
        folder.mkdir()
        self._folder = folder
        # Bound but not listening, it keeps the port from other tests, and still lets nginx have it.
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind(("127.0.0.1", 0))
        self._address = f"127.0.0.1:{self._holder.getsockname()[1]}"
        self.url = f"https://{self._address}"
        self.certificate = folder / "fullchain.pem"
        _certify(self.certificate, folder / "privkey.pem")

    def close(self):
        self._holder.close()

    @contextmanager
    def before(self, upstream, server):
        """Of the `server` block, only the two addresses and the certificate's folder are changed."""
        folders = [INSTALLED / "bin", *os.get_exec_path(), "/usr/sbin"]
        program = shutil.which("nginx", path=os.pathsep.join(map(str, folders)))
        assert program, "nginx is missing: run script/bootstrap --test"
        (self._folder / "nginx.conf").write_text(self._configuration(upstream, server))
        command = [program, "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as process:
            try:
                wait_for(lambda: process.poll() is not None or self._is_listening())
                assert process.poll() is None, "nginx did not start"
                yield
            finally:
                process.kill()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(self._holder.getsockname()) == 0

    def _configuration(self, upstream, server):
        for documented, ours in [
            ("listen 443 ", f"listen {self._address} "),
            ("http://127.0.0.1:8731", upstream),
            ("/etc/letsencrypt/live/fixhunt.example.com/", ""),
        ]:
            assert documented in server
            server = server.replace(documented, ours)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        user = "user root;" if os.geteuid() == 0 else ""
        top = f"{user} daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}"
        return f"{top} http {{ access_log off; {scratch}\n{server} }}"


def _certify(certificate_file, key_file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    lifetime = now - timedelta(hours=1), now + timedelta(hours=1)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *lifetime)
    certificate = draft.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    certificate_file.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    key_file.write_text(pem(key))
