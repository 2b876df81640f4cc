"""The pages of installations and models."""

import re
from datetime import timedelta

import pytest
from pydantic import SecretStr
from sqlalchemy import insert

from fixhunt.domain.spend import Role, Usage
from fixhunt.store.ledger import JobLedger, LedgerRow
from jobs.columns import now
from jobs.queue.table import JobRow
from jobs.repositories import InstallationRow, RepositoryRow


def text(answer):
    assert answer.status_code == 200
    return " ".join(re.sub("<[^>]*>", " ", answer.text).split())


@pytest.fixture
def _installed(service):
    accounts = [(1, "acme", False), (2, "rival", True), (3, "<b>empty", False)]
    names = [(n, 1, f"acme/App{n:02}") for n in range(1, 61)] + [(70, 2, "rival/a_b")]
    with service.database.begin() as connection:
        for key, account, suspended in accounts:
            connection.execute(insert(InstallationRow).values(id=key, account=account, suspended=suspended))
        connection.execute(
            insert(RepositoryRow),
            [{"id": n, "installation_id": i, "full_name": name} for n, i, name in names],
        )


@pytest.mark.usefixtures("_installed")
def test_the_operator_pages_and_searches_all_installations(operator):
    first, second = text(operator.get("/installations")), text(operator.get("/installations?page=2"))
    assert all(part in first for part in ["acme active 60", "rival suspended", "&lt;b&gt;empty active 0"])
    assert [re.findall(r"App(\d\d)", page)[-1] for page in (first, second)] == ["50", "60"]
    assert re.findall(r"App\d\d", text(operator.get("/installations?q=+ACME/app07+"))) == ["App07"]
    assert re.findall(r"\w+/\w+", text(operator.get("/installations?q=_"))) == ["rival/a_b"]
    for query, status in {
        "page=0": 400,
        "page=²": 400,
        "accounts=" + "9" * 30: 400,
        "q=%00": 400,
        "page=3": 404,
    }.items():
        assert operator.get(f"/installations?{query}").status_code == status


@pytest.mark.usefixtures("_installed")
def test_a_member_sees_and_counts_only_their_own(member):
    mona = member(reads=[1], writes=[2])
    page = text(mona.get("/installations"))
    assert all(
        part in page for part in ["acme active 2", "App01 private view just", "App02 private view and"]
    )
    assert not re.search("rival|empty|App03|FIXHUNT_", page)
    assert "rival" not in text(mona.get("/installations?q=a_b"))
    assert mona.get("/installations/check").status_code == 404


def test_what_the_app_needs_and_where_it_is_installed_from(github, operator, configure):
    assert "FIXHUNT_PUBLIC_URL" in text(operator.get("/installations"))
    assert github.requests == []
    assert (
        operator.get("/installations/new").location
        == f"{github.url}/github-apps/{github.slug}/installations/new"
    )
    del github.registry.permissions["checks"]
    assert "Not granted: checks: write" in text(operator.get("/installations/check"))
    configure(github={"app_id": None, "private_key": None})
    assert "Register the App first" in text(operator.get("/installations"))
    assert operator.get("/installations/new").status_code == 503


def test_spend_is_summed_by_role_for_the_viewers_jobs_and_the_period(service, operator, member):
    assert "No model was called" in text(operator.get("/models"))
    task = {"kind": "scan", "spec": {}, "lane": "", "seconds": 1, "account": "", "state": "done"}
    with service.database.begin() as connection:
        for key in (1, 2):
            connection.execute(
                insert(JobRow).values(id=f"t{key}", repository_id=key, created_at=now(), due_at=now(), **task)
            )
        old = dict.fromkeys(["calls", "cached", "input_tokens", "output_tokens", "unpriced"], 0)
        connection.execute(
            insert(LedgerRow).values(
                job="task t1", created_at=now() - timedelta(days=40), dollars=0, sandbox_runs=900, **old
            )
        )
    for job, model, dollars in [
        ("task t1", "m", 1.5),
        ("task t1", "m", 0.25),
        ("task t2", "theirs", 4),
        ("hunt", "m", 8),
    ]:
        ledger = JobLedger(lambda: service.database, job)
        ledger.enter(Role.JUDGE, model, Usage(2, 1, 1000, 10, dollars))
        ledger.enter_runs(3)
    ledger.enter(Role.GEN, "local", Usage(calls=5, unpriced=5))
    everything, mona = text(operator.get("/models")), member(reads=[1])
    assert all(part in everything for part in ["Spent $13.75 plus 5 calls", "runs 12", "gen local unknown"])
    own = text(mona.get("/models"))
    assert all(part in own for part in ["Spent $1.75", "runs 6", "judge m $1.75 4 2 2,000 20"])
    assert not re.search("theirs|local", own)
    assert "runs 906" in text(mona.get("/models?days=90"))


def test_models_and_budgets_are_shown_but_no_key(operator, configure):
    hidden = {"api_key": SecretStr("hush-1"), "api_base": "http://u:hush-2@127.0.0.1"}
    configure(llm={"model": "a/all", "judge": "a/wise", **hidden}, repair={"daily_dollars": 0})
    answer = operator.get("/models")
    assert all(
        part in text(answer) for part in ["hunt a/all", "advice a/wise", "One job $5.00 2,000", "is paused"]
    )
    assert "hush" not in answer.text
