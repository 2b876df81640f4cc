import pytest

from fixhunt.planning.options import CheckoutOptions, ServiceScan
from fixhunt.planning.plan import Choice, Origin, plan_checkout
from fixhunt.sandbox.command import Network
from fixhunt.settings import load_settings
from tests.projects import write

ASKED, CONFIGURED, DETECTED = Origin


@pytest.mark.parametrize(
    ("config", "asked", "field", "expected"),
    [
        ("", {}, "run", Choice("", DETECTED)),
        ("run: make", {}, "run", Choice("make", CONFIGURED)),
        ("run: make", {"run": "tox"}, "run", Choice("tox", ASKED)),
        ("run: make", {"service": ServiceScan("run: tox", "scope")}, "run", Choice("tox", CONFIGURED)),
        ("setup: make", {"setup": ""}, "setup", Choice("", ASKED)),
        ("", {}, "network", Choice(Network.OUTBOUND, DETECTED)),
        ("network: false", {}, "network", Choice(Network.OFF, CONFIGURED)),
        ("tool: ruff\ntool_version: 0.9.0", {"tool": "Ruff"}, "tool_version", Choice("0.9.0", CONFIGURED)),
        ("tool: ruff\ntool_version: 0.9.0", {"tool": "biome"}, "tool_version", Choice("", DETECTED)),
        ("tool: ruff\ntimeout: 9", {"tool": "biome"}, "timeout", Choice(9, CONFIGURED)),
    ],
)
def test_a_choice_is_asked_for_or_configured_or_detected(tmp_path, config, asked, field, expected):
    write(tmp_path, {".github/fixhunt.yml": config})
    assert getattr(plan_checkout(CheckoutOptions(tmp_path, **asked), load_settings()), field) == expected


@pytest.mark.parametrize(("service", "confined"), [(None, False), (ServiceScan("", "scope"), True)])
def test_only_the_user_can_do_without_a_sandbox(tmp_path, service, confined):
    plan = plan_checkout(CheckoutOptions(tmp_path, no_sandbox=True, service=service), load_settings())
    assert plan.sandbox.confined is confined
