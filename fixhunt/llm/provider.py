"""One request through LiteLLM, which takes seconds to import and so is imported by the first request."""

import logging
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx

from fixhunt.domain.spend import Usage
from fixhunt.settings import ModelSettings

CONNECT_SECONDS = 5
_TOOL = "answer"
_NEBIUS = "https://api.tokenfactory.nebius.com/v1"
_CHARACTERS_OF_A_TOKEN = 3  # few, as in code
_LONGEST_RETRY_AFTER = 24 * 3600
_REASON_LENGTH = 200
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET = 8  # of the variables that merely look like one
_LIBRARY_PREFIX = re.compile(r"^(?:(?:litellm\.\w+|\w+Error|\w+Exception)(?::| -) )+")


class ChatMessage(NamedTuple):
    role: str
    content: str


class Question(NamedTuple):
    messages: Sequence[ChatMessage]
    # The answer's JSON Schema, to offer as a tool. The model's earlier messages are then calls of it.
    tool: dict[str, Any] | None = None


class Reply(NamedTuple):
    text: str  # the arguments of its first tool call, or else its message
    usage: Usage
    is_cut_off: bool


class RequestError(Exception):
    """Its text holds no key. `status` is LiteLLM's HTTP status, which it also gives to failed connections."""

    def __init__(self, reason: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after  # in seconds, if the server named a time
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


def complete(settings: ModelSettings, model: str, question: Question) -> Reply:
    try:
        response = _library().completion(
            model=model,
            timeout=httpx.Timeout(settings.timeout, connect=min(CONNECT_SECONDS, settings.timeout)),
            max_retries=0,  # every request has to pass the budget
            drop_params=True,
            **_conversation(model, question),
            **_sizes(settings, model, question),
            **_endpoint(settings, model),
        )
        choice, tokens = response.choices[0], response.usage
        calls = [call.function.arguments for call in choice.message.tool_calls or ()]
        text = next(iter(calls), choice.message.content or "").encode(errors="replace").decode()
        price = response._hidden_params.get("response_cost") or 0.0  # none, for a model that it doesn't know
        usage = Usage(1, 0, tokens.prompt_tokens, tokens.completion_tokens, price, unpriced=int(not price))
        return Reply(text, usage, is_cut_off=choice.finish_reason == "length")
    except Exception as error:  # LiteLLM lets its providers' own exceptions through
        failure = RequestError(
            _reason(error, settings), getattr(error, "status_code", None), _retry_after(error)
        )
    raise failure  # outside the handler, so that the original and its key are not chained to it


def _facts(model: str) -> dict[str, Any]:
    """From LiteLLM's own list, since `get_model_info` would ask an Ollama server."""
    known = _library().model_cost
    return dict(known.get(model) or known.get(model.removeprefix("openai/").removeprefix("anthropic/")) or {})


def _conversation(model: str, question: Question) -> dict[str, Any]:
    if not (question.tool and _facts(model).get("supports_function_calling")):
        return {"messages": [message._asdict() for message in question.messages]}
    messages: list[dict[str, Any]] = []
    for role, content in question.messages:
        if role == "assistant":
            # Mistral takes only ids of nine letters and digits.
            call = {"id": f"call{len(messages):05}", "type": "function"}
            function = {"name": _TOOL, "arguments": content}
            messages.append({"role": role, "content": None, "tool_calls": [call | {"function": function}]})
        elif messages and "tool_calls" in messages[-1]:
            answered = messages[-1]["tool_calls"][0]["id"]
            messages.append({"role": "tool", "tool_call_id": answered, "content": content})
        else:
            messages.append({"role": role, "content": content})
    tool = {"name": _TOOL, "description": "Gives your answer.", "parameters": question.tool}
    return {"messages": messages, "tools": [{"type": "function", "function": tool}]}


def _sizes(settings: ModelSettings, model: str, question: Question) -> dict[str, int]:
    provider = model.partition("/")[0]
    longest = min(settings.max_tokens, _facts(model).get("max_output_tokens") or settings.max_tokens)
    if provider in ("ollama", "ollama_chat"):
        # It silently drops what its small default context can't hold. Each new size reloads the model.
        needed = (
            longest + sum(len(message.content) for message in question.messages) // _CHARACTERS_OF_A_TOKEN
        )
        return {"max_tokens": longest, "num_ctx": 1 << needed.bit_length()}
    # A deployment's name doesn't tell LiteLLM of a reasoning model, which refuses `max_tokens`.
    return {"max_completion_tokens" if provider == "azure" else "max_tokens": longest}


def _retry_after(error: Exception) -> float | None:
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        is_seconds = re.fullmatch(r"[\d.]{1,12}", value)
        seconds = float(value) if is_seconds else parsedate_to_datetime(value).timestamp() - time.time()
        return min(max(seconds, 0), _LONGEST_RETRY_AFTER)
    return None


def _endpoint(settings: ModelSettings, model: str) -> dict[str, str | None]:
    key = settings.api_key.get_secret_value() if settings.api_key else None
    provider = model.partition("/")[0]
    if not settings.api_base:
        # LiteLLM's default for Nebius is an address that has been retired.
        moved = {"api_base": os.environ.get("NEBIUS_API_BASE") or _NEBIUS} if provider == "nebius" else {}
        return {"api_key": key, **moved}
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
