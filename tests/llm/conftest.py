"""A scripted model server, which these tests reach through the real LiteLLM."""

import pytest

from fixhunt.assistance.assistant import assistant_for_command
from fixhunt.settings import load_settings
from tests.standin.fixtures import github  # noqa: F401
from tests.standin.model import ModelServer


@pytest.fixture
def server(migrated, monkeypatch):
    monkeypatch.setattr("fixhunt.llm.models.RETRY_PAUSES", (0, 0))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def job(server, monkeypatch):
    """Starts a job, with FIXHUNT_MODEL_* variables named by their endings."""

    def start(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(
                "FIXHUNT_MODEL" if name == "model" else f"FIXHUNT_MODEL_{name.upper()}", str(value)
            )
        return assistant_for_command(load_settings(), judge=True, upstream=False, job="test")

    return start
