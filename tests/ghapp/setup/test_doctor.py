from fixhunt.cli.app_checkup import examine_app
from fixhunt.settings import load_settings
from tests.standin.registry import Installation


def faults():
    return [
        (each.name, each.state, each.detail) for each in examine_app(load_settings()) if each.state != "ok"
    ]


def test_it_names_what_the_app_and_its_installations_lack(github):
    registry = github.registry
    assert faults() == []
    registry.permissions["checks"] = "read"
    registry.events.remove("repository")
    registry.installations |= {number: Installation(f"owner-{number}") for number in range(100, 200)}
    registry.installations[198].suspended = True
    registry.installations[199].permissions = registry.permissions | {"contents": "read"}
    assert faults() == [
        ("permissions", "broken", "Not granted: checks: write."),
        ("events", "broken", "Not subscribed: repository."),
        ("installation", "broken", "owner-199 has not accepted contents: write."),
        ("installation", "missing", "It is suspended on owner-198."),
    ]


def test_an_app_from_before_merge_queues_is_told_but_not_broken(github):
    registry = github.registry
    earlier = {name: level for name, level in registry.permissions.items() if name != "merge_queues"}
    registry.installations[github.installation_id].permissions = earlier
    [(name, state, detail)] = faults()
    assert (name, state, "merge_queues: read" in detail) == ("installation", "missing", True)
    registry.permissions = earlier
    registry.events.remove("merge_group")
    assert [fault[:2] for fault in faults()] == [("permissions", "missing"), ("events", "missing")]


def test_it_leads_to_installing(github):
    github.registry.installations.clear()
    assert examine_app(load_settings())[-1].remedy.endswith(f"/{github.slug}/installations/new")


def test_a_wrong_key_is_broken_but_being_offline_is_not(github, monkeypatch, dead_url):
    monkeypatch.setenv("GITHUB_APP_ID", "1")
    assert [fault[:2] for fault in faults()] == [("key", "broken")]
    monkeypatch.setenv("GITHUB_API_URL", dead_url)
    assert [fault[:2] for fault in faults()] == [("GitHub", "missing")]
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", "no key")
    assert faults() == [("key", "broken", "GITHUB_PRIVATE_KEY is not an RSA private key.")]
