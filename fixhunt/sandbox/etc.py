"""Builds the sandbox's /etc from an allow-list, since any other file there may hold a secret."""

import os
import pwd
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path

from fixhunt.sandbox.command import Mount
from fixhunt.sandbox.view import SYSTEM, read_text, real

_ALLOWED = """
    alternatives ld.so.cache ld-musl-*.path localtime timezone os-release lsb-release debian_version
    redhat-release group hosts resolv.conf protocols services mime.types locale.alias shells fonts
    ssl/certs ssl/cert.pem ssl/openssl.cnf pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf pki/ca-trust
    ca-certificates/extracted crypto-policies python3.* java java-* ImageMagick-* maven/m2.conf maven/logging
""".split()  # noqa: SIM905
# Where nothing can be mounted, the host's own stand in for those that `build_etc` writes. Python's
# mimetypes fails at a list that is there and can't be read.
_ALSO_WITHOUT_MOUNTS = """
    passwd nsswitch.conf host.conf gai.conf apache*/mime.types httpd/mime.types httpd/conf/mime.types
""".split()  # noqa: SIM905
HOSTNAME = "fixhunt"


@dataclass(frozen=True, slots=True)
class Etc:
    mounts: Sequence[Mount]
    files: Mapping[Path, bytes]
    links: Mapping[Path, Path]
    concealed: Sequence[Path]


def build_etc(home: Path, hidden: Sequence[Path], source: Path = Path("/etc")) -> Etc:
    mounts, files, links = [], {}, {}
    concealed: list[Path] = []
    for name, path in _public(_ALLOWED, hidden, source):
        target = Path("/etc", name)
        if any(map(path.is_relative_to, SYSTEM)):
            links[target] = path  # the name of the time zone is read from its link
        elif path.is_dir():
            mounts.append(Mount(path, target))
            concealed += _private_entries(path)
        else:
            files[target] = path.read_bytes()
    files[Path("/etc/passwd")] = os.fsencode(_account(home))
    files[Path("/etc/nsswitch.conf")] = b"passwd: files\ngroup: files\nhosts: files dns\n"
    own_names = f"127.0.0.1 localhost\n127.0.0.1 {HOSTNAME}\n"
    files[Path("/etc/hosts")] = own_names.encode() + files.get(Path("/etc/hosts"), b"")
    links[Path("/etc/mtab")] = Path("/proc/mounts")
    return Etc(mounts, files, links, concealed)


def public_etc(hidden: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """What may be read of the host's own /etc, and what must be concealed inside that."""
    shown = [path for _, path in _public([*_ALLOWED, *_ALSO_WITHOUT_MOUNTS], hidden, Path("/etc"))]
    folders = (path for path in shown if path.is_dir() and not any(map(path.is_relative_to, SYSTEM)))
    return shown, [private for folder in folders for private in _private_entries(folder)]


def _public(patterns: Sequence[str], hidden: Sequence[Path], source: Path) -> Iterator[tuple[str, Path]]:
    """The names that match and that anyone may read, each with its real path."""
    for name in (name for pattern in patterns for name in glob(pattern, root_dir=source)):
        path = real(source / name)
        if _is_public(path) and not any(map(path.is_relative_to, hidden)):
            yield name, path


def _account(home: Path) -> str:
    try:
        name = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        name = "fixhunt"
    others = [line.split(":") for line in read_text(Path("/etc/passwd")).splitlines()]
    usual = [f"{o[0]}:x:{o[2]}:{o[3]}::/:/bin/sh\n" for o in others if o[0] in {"root", "nobody"} - {name}]
    return "".join([f"{name}:x:{os.getuid()}:{os.getgid()}::{home}:/bin/sh\n", *usual])


def _is_public(path: Path) -> bool:
    return os.access(path, os.R_OK) and bool(path.stat().st_mode & stat.S_IROTH)


def _private_entries(folder: Path) -> Iterator[Path]:
    with os.scandir(folder) as found:
        for entry in found:
            if entry.is_symlink():
                continue
            if not _is_public(Path(entry)) or entry.name.endswith(".key"):
                yield Path(entry)
            elif entry.is_dir():
                yield from _private_entries(Path(entry))
