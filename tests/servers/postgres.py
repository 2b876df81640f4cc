"""A real PostgreSQL on a socket in a folder of its own."""

import functools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.standin.service import wait_for

INSTALLED = Path(__file__).parents[2] / ".cache" / "postgres"  # by script/bootstrap --test, if it is missing
# It refuses to be root, and `nobody` may not be let into root's checkout.
DISGUISE = ["unshare", "--user", "--map-user=65534"]


def postgres_programs():
    """Their folder."""
    debians = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    found = (
        shutil.which("initdb", path=INSTALLED / "bin") or shutil.which("initdb") or max(debians, default=None)
    )
    assert found, "PostgreSQL is missing: run script/bootstrap --test"
    return Path(found).resolve().parent


def _start(program, *arguments, folder, **options):
    """As a user that PostgreSQL accepts, who is given `folder`."""
    programs, is_root = postgres_programs(), os.geteuid() == 0
    is_ours = programs.is_relative_to(INSTALLED.resolve())
    environment = dict(os.environ)
    if is_ours:
        environment["LD_LIBRARY_PATH"] = ":".join(map(str, INSTALLED.glob("**/lib/*-linux-gnu")))
    elif is_root:
        options["user"] = "nobody"
        shutil.chown(folder, "nobody")
    command = [*(DISGUISE if is_root and is_ours else []), programs / program, *arguments]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, **options)


def _new_folder():
    return tempfile.TemporaryDirectory(prefix="fixhunt-postgres-", dir="/tmp")


@functools.cache
def _empty_cluster():
    """Made once in a process, since copying it takes a tenth of the time."""
    kept = _new_folder()
    flags = ["--no-sync", "--no-locale", "-EUTF8", "-Atrust", "-Ufixhunt"]
    assert _start("initdb", *flags, "data", folder=kept.name).wait() == 0
    return kept


@contextmanager
def postgres():
    """Yield its URL."""
    with _new_folder() as folder:
        subprocess.run(["cp", "-a", Path(_empty_cluster().name, "data"), folder], check=True)
        url = f"postgresql://fixhunt@/postgres?host={folder}"

        def answers():
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        flags = ["-Ddata", "-F", "-h", "", "-k", folder]
        with _start("postgres", *flags, folder=folder, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(answers)
                yield url
            finally:
                server.send_signal(signal.SIGINT)
