"""One request through LiteLLM, which takes seconds to import and so is imported by the first request."""

import logging
import os
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import httpx

from fixhunt.domain.spend import Usage
from fixhunt.settings import ModelSettings

CONNECT_SECONDS = 5
_REASON_LENGTH = 200
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET = 8  # of the variables that merely look like one
_LIBRARY_PREFIX = re.compile(r"^(?:(?:litellm\.\w+|\w+Error|\w+Exception)(?::| -) )+")


class ChatMessage(NamedTuple):
    role: str
    content: str


class Reply(NamedTuple):
    text: str
    usage: Usage


class RequestError(Exception):
    """Its text holds no key. `status` is LiteLLM's HTTP status, which it also gives to failed connections."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status

    @property
    def transient(self) -> bool:
        return self.status is not None and (self.status == 429 or self.status >= 500)

    @property
    def server_is_up(self) -> bool:
        """It refused this prompt, or this pace, and may well take another."""
        return self.status in {400, 413, 422, 429}


def load() -> None:
    """Import LiteLLM, apart from `complete`, so that this does not count against a request's time."""
    try:
        _library()
    except Exception as error:  # it reads dozens of variables as it loads
        raise RequestError(f"LiteLLM did not load, with {type(error).__name__}") from None


@cache
def _library() -> Any:
    # Left alone, it downloads a price list, and loads a .env file that may be the scanned repository's.
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    import litellm

    litellm.suppress_debug_info = True  # it would print to stdout, beside the JSON
    litellm.disable_hf_tokenizer_download = True
    logging.getLogger("LiteLLM").disabled = True  # it quotes servers' errors, which may quote the key
    return litellm


def complete(settings: ModelSettings, model: str, messages: Sequence[ChatMessage]) -> Reply:
    try:
        response = _library().completion(
            model=model,
            messages=[message._asdict() for message in messages],
            max_tokens=settings.max_tokens,
            timeout=httpx.Timeout(settings.timeout, connect=min(CONNECT_SECONDS, settings.timeout)),
            max_retries=0,  # every request has to pass the budget
            drop_params=True,
            **_endpoint(settings, model),
        )
        text, tokens = response.choices[0].message.content or "", response.usage
        price = (
            response._hidden_params.get("response_cost") or 0.0
        )  # nothing, for a model that it doesn't know
        usage = Usage(1, 0, tokens.prompt_tokens, tokens.completion_tokens, price, unpriced=int(not price))
        return Reply(text.encode(errors="replace").decode(), usage)
    except Exception as error:  # LiteLLM lets its providers' own exceptions through
        failure = RequestError(_reason(error, settings), getattr(error, "status_code", None))
    raise failure  # outside the handler, so that the original and its key are not chained to it


def _endpoint(settings: ModelSettings, model: str) -> dict[str, str | None]:
    key = settings.api_key.get_secret_value() if settings.api_key else None
    if not settings.api_base:
        return {"api_key": key}
    provider = model.partition("/")[0]
    # A local server needs no key, but OpenAI's client needs one to send.
    if "/" not in model or provider not in _library().provider_list:
        return {"api_base": settings.api_base, "api_key": key or "none", "custom_llm_provider": "openai"}
    if provider == "openai":
        key = key or os.environ.get("OPENAI_API_KEY") or "none"
    return {"api_base": settings.api_base, "api_key": key}


def _reason(error: Exception, settings: ModelSettings) -> str:
    secrets = [
        value
        for name, value in os.environ.items()
        if _SECRET_VARIABLE.search(name) and len(value) >= _SHORTEST_SECRET
    ]
    secrets += [settings.api_key.get_secret_value()] if settings.api_key else []
    text = str(error)
    for secret in sorted(filter(None, map(str.strip, secrets)), key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    # An address may hold a password, and may be the operator's own business.
    text = re.sub(r"\w+://\S+", "[address]", text.strip().partition("\n")[0])
    return _LIBRARY_PREFIX.sub("", text)[:_REASON_LENGTH].rstrip(". ") or type(error).__name__
