"""What providers differ in: tool calls, limits on tokens, and how they ask for a pause."""

import time

import pytest
from pydantic import BaseModel

from fixhunt.cli.diagnosis import Health
from fixhunt.cli.doctor import _models
from fixhunt.domain.spend import Role
from fixhunt.llm import provider
from fixhunt.llm.models import Turn
from fixhunt.settings import ModelSettings, load_settings
from tests.standin.model import CutOff, Refusal


class Count(BaseModel):
    count: int


def ask(assistant, prompt="How many?"):
    return assistant.models.ask(Role.FAST, prompt, Count)


@pytest.mark.parametrize(
    ("model", "roles"), [("openai/gpt-4o", ["assistant", "tool"]), ("openai/scripted", ["assistant", "user"])]
)
def test_earlier_turns_are_tool_calls_only_for_a_model_that_has_them(server, job, model, roles):
    server.script = [{"count": 2}]
    with job(model=model) as assistant:
        answer = assistant.models.ask(
            Role.FAST, "Guess.", Count, [Turn(Count(count=1), "More.")], as_tool=True
        )
    [request] = server.requests
    assert (answer.count, "tools" in request) == (2, "tool" in roles)
    assert [message["role"] for message in request["messages"][2:]] == roles


def test_a_short_retry_after_is_waited_for(server, job):
    times = []
    answers = iter([Refusal(429, retry_after="0.3"), {"count": 1}])
    server.script = [lambda _: times.append(time.monotonic()) or next(answers)]
    with job() as assistant:
        assert ask(assistant).count == 1
        assert not assistant.models.is_unavailable(Role.FAST)
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize("retry_after", ["900", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_ends_the_asking_and_is_the_provider_s_fault(server, job, retry_after):
    server.script = [Refusal(429, retry_after=retry_after)]
    with job() as assistant:
        assert (ask(assistant), ask(assistant, "And now?"), len(server.requests)) == (None, None, 1)
        assert assistant.models.is_unavailable(Role.FAST)
        assert assistant.models.retry_after > 800


def test_an_answer_that_is_cut_off_is_paid_for_once(server, job):
    server.script = [CutOff('{"count": ')]
    with job() as assistant:
        assert (ask(assistant), len(server.requests)) == (None, 1)
        assert not assistant.models.is_unavailable(Role.FAST)
    assert any("FIXHUNT_MODEL_MAX_TOKENS" in note for note in assistant.notes)


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        ("openai/gpt-3.5-turbo", {"max_tokens": 4096}),
        ("azure/my-deployment", {"max_completion_tokens": 8192}),
    ],
)
def test_the_limit_on_tokens_suits_the_model(server, job, model, limit):
    server.script = [{"count": 1}]
    with job(model=model, api_key="some-key") as assistant:
        assert ask(assistant), assistant.notes
    assert {name: value for name, value in server.requests[0].items() if name.startswith("max_")} == limit


def test_ollama_gets_room_for_the_prompt_and_nebius_its_present_address(monkeypatch):
    monkeypatch.delenv("NEBIUS_API_BASE", raising=False)
    question = provider.Question([provider.ChatMessage("user", "x" * 60_000)])
    assert provider._sizes(ModelSettings(), "ollama_chat/qwen3", question)["num_ctx"] == 32_768
    assert "tokenfactory" in provider._endpoint(ModelSettings(), "nebius/any")["api_base"]


def test_no_secret_in_a_prompt_is_sent(server, job):
    server.script = [{"count": 1}]
    with job() as assistant:
        ask(assistant, '-DB_PASSWORD = "swordfish"')
    assert server.prompts == ['-DB_PASSWORD = "[secret]"']


@pytest.mark.parametrize(("answer", "health"), [("OK", Health.OK), (Refusal(401, "Bad key."), Health.BROKEN)])
def test_doctor_asks_each_model_once(server, answer, health):
    server.script = [answer]
    checks = _models(load_settings())
    assert ({check.state for check in checks[:-1]}, len(server.requests)) == ({health}, 1)
