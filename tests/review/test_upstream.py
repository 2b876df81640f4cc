from dataclasses import replace

import httpx
import pytest

from fixhunt.assistance.assistant import assistant_for_command
from fixhunt.domain.finding import UpstreamMatch
from fixhunt.settings import load_settings
from tests.report.samples import FINDING, GUILTY

pytestmark = pytest.mark.usefixtures("migrated")

RUFF = "https://github.com/astral-sh/ruff"


def search(*rules, repository="astral-sh/ruff"):
    with assistant_for_command(load_settings(), judge=True, upstream=True, job="test") as assistant:
        findings = assistant.review(
            GUILTY.tool, repository, {}, [replace(FINDING, rule=rule) for rule in rules]
        )
    return [finding.upstream for finding in findings], assistant.notes


def test_one_query_for_each_rule_holds_its_name_alone_and_is_cached(github):
    assert search("RUF005", "style/useTemplate", "RUF005") == ([(), (), ()], ())
    assert search("RUF005") == ([()], ())
    assert github.tracker.queries == [
        f'"{name}" repo:astral-sh/ruff in:title,body' for name in ["RUF005", "useTemplate"]
    ]


def test_a_setting_turns_the_search_off(github, monkeypatch):
    monkeypatch.setenv("FIXHUNT_UPSTREAM", "false")
    assert (search("RUF005"), github.tracker.queries) == (([None], ()), [])


def test_only_the_repositorys_own_issues_and_pull_requests_count(github):
    others = [f"{RUFF}/discussions/1", f"{RUFF}-vscode/issues/1", f"{RUFF}/issues/1/../../x", "javascript:1"]
    for url in [*others, "https://example.com/astral-sh/ruff/issues/1", f"{RUFF}/issues/2", f"{RUFF}/pull/3"]:
        github.tracker.add(url, "RUF005")
    [matches], _ = search("RUF005")
    assert [match.url for match in matches] == [f"{RUFF}/issues/2", f"{RUFF}/pull/3"]


def test_reports_on_the_fix_come_first_and_only_finished_ones_name_a_release(github):
    add, milestone = github.tracker.add, {"title": "v0.9"}
    add(f"{RUFF}/issues/1", "Tracking", body="RUF005 was fixed in 0.1.0")
    add(f"{RUFF}/issues/2", "RUF005", "closed", state_reason="not_planned", milestone=milestone)
    add(f"{RUFF}/issues/3", "RUF005 autofix", "closed", body="Fixed in ruff 0.4.2.")
    add(f"{RUFF}/pull/4", "Fix RUF005", "closed", pull_request={"merged_at": "2025"}, milestone=milestone)
    add(f"{RUFF}/issues/5", "RUF005 again", "closed", body="This is not fixed in 0.4.2.")
    assert search("RUF005")[0][0] == (
        UpstreamMatch(f"{RUFF}/issues/3", "RUF005 autofix", "closed", "0.4.2"),
        UpstreamMatch(f"{RUFF}/pull/4", "Fix RUF005", "merged", "0.9"),
        UpstreamMatch(f"{RUFF}/issues/2", "RUF005", "closed"),
        UpstreamMatch(f"{RUFF}/issues/5", "RUF005 again", "closed"),
        UpstreamMatch(f"{RUFF}/issues/1", "Tracking", "open"),
    )


@pytest.mark.parametrize(("token", "allowed"), [("", 10), ("planted", 30)])
def test_a_sweep_stays_within_the_rate_limit_and_the_next_one_goes_on(github, monkeypatch, token, allowed):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    rules = [f"R{number}" for number in range(allowed + 2)]
    found, [note] = search(*rules)
    assert found == [()] * allowed + [None, None]
    assert note.endswith(f"not searched for R{allowed}, R{allowed + 1}: GitHub's rate limit was reached.")
    assert set(github.tracker.credentials) == {f"token {token}" if token else None}
    assert search(*rules) == ([()] * len(rules), ())
    assert len(github.tracker.queries) == len(rules)


@pytest.mark.parametrize(("remaining", "found"), [(0, [None] * 3), (1, [(), None, None])])
def test_a_limit_that_others_used_up_is_respected(github, remaining, found):
    github.tracker.remaining = remaining
    matches, [note] = search("A", "B", "C")
    assert (matches, len(github.tracker.queries), "rate limit" in note) == (found, 1, True)


def test_a_token_that_must_name_a_kind_asks_for_each(github):
    github.tracker.one_kind_at_a_time = True
    github.tracker.add(f"{RUFF}/issues/1", "RUF005")
    github.tracker.add(f"{RUFF}/pull/2", "RUF005", pull_request={})
    assert len(search("RUF005")[0][0]) == 2


def test_offline_it_says_so():
    assert search("A", "B") == ([None, None], ("The upstream tracker was not searched: offline.",))


@pytest.mark.parametrize("status", [401, 422, 500])
def test_a_refusal_is_not_repeated_or_taken_for_no_match(github, status):
    github.failures["/search/"] = [status]
    found, [note] = search("A", "B")
    assert (found, len(github.requests), "not searched" in note) == ([None, None], 1, True)


@pytest.mark.parametrize(("rule", "repository"), [('x" org:other "', "a/b"), ("A", None), ("A", "a/b org:c")])
def test_nothing_but_names_gets_into_a_query(github, rule, repository):
    assert search(rule, repository=repository)[0] == [None]
    assert github.requests == []


def test_an_enterprise_token_never_goes_to_github_com(monkeypatch):
    sent = []
    monkeypatch.setattr(
        "httpx.get",
        lambda url, headers, **_: sent.append((url, headers)) or httpx.Response(200, json={"items": []}),
    )
    monkeypatch.delenv("GITHUB_API_URL")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example")
    monkeypatch.setenv("GITHUB_TOKEN", "planted")
    search("A")
    [(url, headers)] = sent
    assert (url, "planted" in str(headers)) == ("https://api.github.com/search/issues", False)


def test_a_token_that_vault_withholds_costs_only_the_search(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "vault://secret/fixhunt#token")
    monkeypatch.delenv("VAULT_ADDR", raising=False)
    found, [note] = search("A")
    assert (found, "Vault" in note) == ([None], True)
