"""The real application on loopback, and Chromium to drive it."""

import logging
import shutil
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import flask
import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from fixhunt.settings import load_settings
from ghapp.dashboard.access import sessions
from ghapp.dashboard.access.sessions import SESSION
from ghapp.processes.private_redis import private_redis
from ghapp.web import create_app

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_UNWANTED_FEATURES = (
    # The address bar's pages, which nobody sees, and processes and frames that are made ahead.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
    "RenderDocument,SpareRendererForSitePerProcess",
    # Chromium reads only the last such list, so these are from the one that Playwright passes.
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,PaintHolding,ThirdPartyStoragePartitioning",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
)
# Left to itself, it calls its maker's servers.
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--js-flags=--no-opt --no-maglev",  # no script runs long enough to repay optimizing it
)


@dataclass(frozen=True)
class Site:
    url: str
    app: flask.Flask

    @property
    def service(self):
        return self.app.extensions["service"]

    def sign_in(self, context):
        secret = sessions.begin(self.service.database, "operator", None)
        context.add_cookies([{"name": SESSION.name, "value": secret, "url": self.url}])


@contextmanager
def served(home):
    """With no workers, so jobs stay as they are stored."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with private_redis() as (redis_url, _):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FIXHUNT_HOME", str(home))
            patch.setenv("REDIS_URL", redis_url)
            patch.delenv("DATABASE_URL", raising=False)
            app = create_app(load_settings())
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Site(f"http://127.0.0.1:{server.port}", app)
        finally:
            server.shutdown()
            app.extensions["service"].database.dispose()


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, "Chromium is not on PATH: run script/bootstrap --test"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=_FLAGS) as it,
    ):
        yield it
