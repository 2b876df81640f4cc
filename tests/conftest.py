"""Keeps every test apart from the developer's own settings and data."""

import gc
import os
import shutil
import socket
import sys
from pathlib import Path

import hypothesis
import pytest

from fixhunt.settings import VARIABLES, Settings
from fixhunt.store import FILE_NAME
from tests.servers.redis import SharedRedis
from tests.slim_python import create_slim_python

CHECKOUT = Path(__file__).parent.parent
PROGRAMS = [
    "bwrap",
    "c++",
    "chromium",
    "git",
    "initdb",
    "node",
    "npm",
    "redis-server",
    "rspec",
    "rubocop",
    "ruby",
]

gc.set_threshold(20_000)  # as the command does

hypothesis.settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the imported modules


@pytest.fixture(scope="session")
def dead_url():
    """On loopback, at a port that is ours and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def _shared_environment(tmp_path_factory, dead_url):
    """Set for the whole session, so that fixtures of a wider scope than one test are kept apart too."""
    empty_settings = tmp_path_factory.mktemp("settings") / "fixhunt.toml"
    empty_settings.touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [*VARIABLES, "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "COLUMNS"]:
            patch.delenv(name, raising=False)
        if certificates := os.environ.get("NODE_EXTRA_CA_CERTS"):
            # Only installers need them, and every Node.js that starts would parse them.
            patch.delenv("NODE_EXTRA_CA_CERTS")
            patch.setenv("npm_config_cafile", certificates)
        patch.setenv("GITHUB_API_URL", dead_url)
        patch.setenv("FIXHUNT_CONFIG", str(empty_settings))
        patch.setenv("FIXHUNT_HOME", str(tmp_path_factory.mktemp("fixhunt-home")))
        patch.setenv("FIXHUNT_CACHE", str(CHECKOUT / ".cache" / "fixhunt"))
        patch.setenv("PATH", _short_path(create_slim_python(tmp_path_factory.mktemp("python"))))
        yield


def _short_path(first):
    """Each folder on PATH costs every sandbox time, so only those that the tests need are left."""
    found = [os.path.dirname(program) for program in map(shutil.which, PROGRAMS) if program]
    kept = [each for each in os.get_exec_path() if each in found]
    folders = [str(first), str(Path(sys.executable).parent), *kept, "/usr/bin", "/bin"]
    return os.pathsep.join(dict.fromkeys(folders))


@pytest.fixture(autouse=True)
def fixhunt_home(_shared_environment, tmp_path_factory, monkeypatch):
    """Outside `tmp_path`, which tests often scan."""
    home = tmp_path_factory.mktemp("fixhunt-home")
    monkeypatch.setenv("FIXHUNT_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def _migrated_database(tmp_path_factory):
    from jobs.service import open_service_database

    home = tmp_path_factory.mktemp("migrated")
    open_service_database(Settings(home=home)).dispose()
    return home / FILE_NAME


@pytest.fixture
def migrated(fixhunt_home, _migrated_database):
    """Puts an empty database into the home, which is far quicker than migrating one."""
    shutil.copy(_migrated_database, fixhunt_home)


@pytest.fixture(scope="session")
def _redis():
    with SharedRedis() as redis:
        yield redis


@pytest.fixture
def empty_redis(_redis, monkeypatch):
    monkeypatch.setenv("REDIS_URL", _redis.emptied())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Tests log halves of surrogate pairs on purpose, and one in a report would crash pytest-xdist."""
    report = yield
    report.sections = [(name, text.encode(errors="replace").decode()) for name, text in report.sections]
    return report
