import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel
from sqlalchemy import select

from fixhunt.domain.spend import Role, Spend, Usage
from fixhunt.report.phrases import spend_line
from fixhunt.settings import load_settings
from fixhunt.store.database import open_database
from fixhunt.store.ledger import LedgerRow, spend_of
from tests.standin.model import Drip, Refusal

PRICED = "nebius/nvidia/Nemotron-3-Ultra-550b-a55b"
KEY = "planted-key-0123456789"

ASK_AGAIN = """
import sys
from pydantic import BaseModel
from fixhunt.assistance.assistant import assistant_for_command
from fixhunt.domain.spend import Role
from fixhunt.settings import load_settings
class Count(BaseModel):
    count: int
with assistant_for_command(load_settings(), judge=True, upstream=True, job="again") as assistant:
    answer = assistant.models.ask(Role.FAST, "How many?", Count)
    print(answer, assistant.spend.total.cached, "litellm" in sys.modules)
"""


class Count(BaseModel):
    count: int


def ask(assistant, prompt="How many?", role=Role.FAST):
    answer = assistant.models.ask(role, prompt, Count)
    return answer and answer.count


def test_a_malformed_answer_is_sent_back_with_its_fault(server, job):
    server.script = [None, {"count": "many"}, '<think>{"count": 1}</think>```json\n{"count": 3}\n```']
    with job() as assistant:
        assert ask(assistant) == 3
    assert "count: Input should be a valid integer" in server.prompts[2]
    assert assistant.spend.total == Usage(calls=3, input_tokens=3000, output_tokens=1500, unpriced=3)
    assert assistant.notes == (
        "The price of openai/scripted is unknown: only the budget in calls limits it.",
    )
    assert spend_line(assistant.spend) == "Model: 3 calls, 4,500 tokens, the price of 3 calls unknown."


def test_a_cached_answer_takes_no_request_no_budget_and_no_import(server, job, monkeypatch):
    server.script = [{"count": 3}]
    with job() as assistant:
        ask(assistant)
    monkeypatch.setenv("FIXHUNT_MODEL_BUDGET_CALLS", "0")
    done = subprocess.run([sys.executable, "-c", ASK_AGAIN], capture_output=True, text=True)
    assert (done.stdout, len(server.requests)) == ("count=3 1 False\n", 1), done.stderr


def test_each_role_has_its_model_its_cache_and_its_line_in_the_ledger(server, job):
    server.script = [{"count": 1}, {"count": 2}]
    with job(model="nvidia/unprefixed", judge=PRICED, api_key=KEY) as assistant:
        assert (ask(assistant), ask(assistant, role=Role.JUDGE)) == (1, 2)
        assistant.count_runs(7)
    assert [request["model"] for request in server.requests] == [
        "nvidia/unprefixed",
        PRICED.partition("/")[2],
    ]
    assert server.credentials == [f"Bearer {KEY}"] * 2
    assert assistant.spend.by_role[Role.JUDGE].dollars > 0 == assistant.spend.by_role[Role.FAST].dollars
    engine = open_database(load_settings())
    with engine.connect() as connection:
        [name] = set(connection.scalars(select(LedgerRow.job)))
    assert spend_of(engine, name) == assistant.spend == Spend(assistant.spend.by_role, 7)


def test_threads_never_pass_the_budget_in_calls(server, job):
    server.script = [{"count": 1}]
    with job(budget_calls=5) as assistant, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda number: ask(assistant, f"Question {number}"), range(24)))
    assert answers.count(1) == len(server.requests) == 5
    assert any("budget is spent (FIXHUNT_MODEL_BUDGET_CALLS is 5)" in note for note in assistant.notes)


def test_the_budget_in_dollars_keeps_the_answer_that_spent_it(server, job):
    server.script = [{"count": 1}]
    with job(model=PRICED, api_key=KEY, budget_dollars=0.000001) as assistant:
        assert [ask(assistant, "One"), ask(assistant, "Two"), ask(assistant, "One")] == [1, None, 1]
    assert len(server.requests) == 1
    assert "FIXHUNT_MODEL_BUDGET_DOLLARS" in assistant.notes[0]


def test_a_busy_server_is_asked_again(server, job):
    server.script = [Refusal(429), Refusal(503), {"count": 1}]
    with job() as assistant:
        assert ask(assistant) == 1
    assert assistant.spend.total.calls == len(server.requests) == 3


def test_a_dead_endpoint_is_tried_for_one_question_only(job, dead_url):
    with job(api_base=dead_url) as assistant:
        assert [ask(assistant, role=role) for role in Role] == [None] * 4
    assert assistant.spend.by_role == {Role.FAST: Usage(calls=3)}
    assert "was not asked again" in assistant.notes[0]


def test_an_answer_that_never_ends_is_timed_out_once(server, job):
    server.script = [Drip()]
    with job(timeout=0.5) as assistant:
        assert [ask(assistant, "One"), ask(assistant, "Two")] == [None, None]
    assert assistant.spend.total == Usage(calls=1, unpriced=1)
    assert "was not asked again" in assistant.notes[0]


def test_stopping_ends_the_wait(server, job):
    asked = threading.Event()
    server.script = [lambda _: asked.set() or Drip()]
    with job() as assistant, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(ask, assistant)
        assert asked.wait(60)
        assistant.models.stop()
        assert answer.result(30) is None


@pytest.mark.parametrize("variable", ["FIXHUNT_MODEL_API_KEY", "OPENAI_API_KEY"])
def test_a_key_that_the_server_quotes_is_shown_nowhere(server, job, monkeypatch, capfd, caplog, variable):
    monkeypatch.setenv(variable, KEY)
    server.script = [Refusal(401, f"Wrong key {KEY}.")]
    with job() as assistant:
        assert ask(assistant) is None
    assert server.credentials == [f"Bearer {KEY}"]
    assert "Wrong key" in assistant.notes[0]
    printed = capfd.readouterr()
    assert (printed.out, KEY in assistant.notes[0] + printed.err + caplog.text) == ("", False)


@pytest.mark.parametrize("refusals", [[Refusal(400, "Too many tokens.")], [Refusal(429)] * 3])
def test_one_refused_question_does_not_end_the_rest(server, job, refusals):
    server.script = [*refusals, {"count": 1}]
    with job() as assistant:
        assert [ask(assistant, "One"), ask(assistant, "Two")] == [None, 1]


def test_a_model_that_only_talks_rubbish_is_given_up_on(server, job):
    server.script = ["I am a small model."]
    with job() as assistant:
        assert [ask(assistant, f"Question {number}") for number in range(8)] == [None] * 8
    assert len(server.requests) == 15


def test_a_broken_database_costs_only_a_note(server, job, fixhunt_home):
    (fixhunt_home / "fixhunt.db").write_text("This is no database. " * 20)
    server.script = [{"count": 1}]
    with job() as assistant:
        assert ask(assistant) == 1
    assert "database failed" in assistant.notes[-1]


def test_without_a_model_nothing_is_asked_or_said(server, job):
    with job(model="") as assistant:
        assert (ask(assistant), assistant.writer, assistant.notes, assistant.spend) == (
            None,
            None,
            (),
            Spend(),
        )
