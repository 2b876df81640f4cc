"""Device nodes of a run's own. bubblewrap shows the host's, whose mode root can change with no capability."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_NAMES = ("null", "zero", "full", "random", "urandom", "tty")


@contextmanager
def private_devices() -> Iterator[dict[Path, Path]]:
    """The node to show in place of each of the host's. Empty where there is no need, or no way."""
    if (parent := _folder_for_devices()) is None:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="fixhunt-dev-", dir=parent) as folder:
        hosts = (Path("/dev", name) for name in _NAMES)
        yield {host: _copy_node(host, Path(folder)) for host in hosts if host.exists()}


@cache
def _folder_for_devices() -> str | None:
    for parent in (tempfile.gettempdir(), "/var/tmp") if os.getuid() == 0 else ():
        # Making a node takes a capability, and opening it a file system that allows devices.
        with suppress(OSError), tempfile.TemporaryDirectory(prefix="fixhunt-dev-", dir=parent) as folder:
            _copy_node(Path(os.devnull), Path(folder)).read_bytes()
            return parent
    return None


def _copy_node(host: Path, folder: Path) -> Path:
    os.mknod(node := folder / host.name, stat.S_IFCHR, host.stat().st_rdev)
    node.chmod(0o666)
    return node
