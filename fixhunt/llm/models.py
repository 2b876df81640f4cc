"""Asks a role's model a question, and gives an answer that fits a schema or none at all."""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from fixhunt.domain.spend import Role, Spend, Usage
from fixhunt.llm import provider
from fixhunt.llm.ledger import Budget, Ledger, LlmCache
from fixhunt.llm.prompting import render_prompt
from fixhunt.llm.provider import ChatMessage, Question, Reply, RequestError
from fixhunt.llm.secrets import without_secrets
from fixhunt.settings import ModelSettings

MAX_CHARACTERS = 200_000
_MAX_STARTS = 50  # each costs a parse

Answer = TypeVar("Answer", bound=BaseModel)

_OBJECT_START = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)  # models put real line breaks into strings


class MalformedAnswerError(ValueError):
    """Its text is for the model, which gets another try."""


def read_answer(text: str, schema: type[Answer]) -> Answer:
    """The last JSON object that fits. Failing that, the text itself, for a schema that can read one."""
    if len(text) > MAX_CHARACTERS:
        raise MalformedAnswerError("it is too long.")
    text = _without_reasoning(text)
    fault = ""
    for candidate in [*reversed(list(_objects(text))), text]:
        try:
            return schema.model_validate(candidate)
        except ValidationError as error:
            if not fault and candidate is not text:
                first = error.errors()[0]
                fault = f"{'.'.join(map(str, first['loc'])) or 'the object'}: {first['msg']}."
    raise MalformedAnswerError(fault or "it holds no complete JSON object.")


def _without_reasoning(text: str) -> str:
    """Some servers leave out the opening tag. A tag inside a bare JSON answer is part of that answer."""
    text = text.strip()
    if text.startswith("<think>"):
        return text.partition("</think>")[2]
    return text if text.startswith(("{", "```")) else text.split("</think>", 1)[-1]


def _objects(text: str) -> Iterator[object]:
    end = 0
    for start in islice(
        (found.start() for found in _OBJECT_START.finditer(text) if found.start() >= end), _MAX_STARTS
    ):
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        yield value


ATTEMPTS = 3  # for a malformed answer
RETRY_PAUSES = (0.5, 2.0)  # for a busy server
LONGEST_PAUSE = 60  # a server that asks for more is not waited for
FAILURES_IN_A_ROW = 5
CACHED_FOR = timedelta(days=30)

_ECHOED_CHARACTERS = 2000
_TIMED_OUT = 408
_TIME_OUT_STRIKES = 3  # each is a long wait, so two in a row are enough


class _HaltedError(Exception):
    """No request may be sent. The notes say why, if that needs saying."""


class _CutOffError(Exception):
    """The answer ended at its limit of tokens, as the next would."""


class Turn(NamedTuple):
    """An earlier answer of the model's, and what came of it."""

    answer: BaseModel
    result: str


class Models:
    """Asks the models for one job, within its budget. Thread-safe."""

    def __init__(self, settings: ModelSettings, cache: LlmCache, ledger: Ledger) -> None:
        self._settings = settings
        self._cache = cache
        self._budget = Budget(settings, ledger)
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._notes: dict[tuple[str, str], str] = {}  # the latest on each topic and model
        self._reached: set[str] = set()
        self._failures: Counter[tuple[Role, str]] = Counter()
        self._given_up: set[tuple[Role, str]] = set()
        self._unavailable: set[str] = set()  # models whose last request met a rate limit or an outage
        self._not_before: dict[str, float] = {}  # by model, on the monotonic clock

    @property
    def spend(self) -> Spend:
        return self._budget.spend

    @property
    def notes(self) -> tuple[str, ...]:
        """Why answers are missing, as sentences for a report."""
        with self._lock:
            return tuple(self._notes.values())

    def has(self, role: Role) -> bool:
        return self._settings.name(role) is not None

    def is_unavailable(self, role: Role) -> bool:
        """Whether the last answer is missing because of the provider, so that a later try may work."""
        return self._settings.name(role) in self._unavailable

    @property
    def retry_after(self) -> float | None:
        """The seconds that a provider still wants to be left alone for, if one has named a time."""
        seconds = max(self._not_before.values(), default=0) - time.monotonic()
        return seconds if seconds > 0 else None

    def stop(self) -> None:
        """Makes every `ask` return at once, for a job that is interrupted."""
        self._stopped.set()

    def ask(
        self,
        role: Role,
        prompt: str,
        schema: type[Answer],
        turns: Sequence[Turn] = (),
        *,
        as_tool: bool = False,
    ) -> Answer | None:
        """Ask the role's model. It never raises: None without a model, budget or a usable answer.

        With `as_tool`, a model that has tool calls answers by one. No secret is sent, whoever asks.
        """
        if (model := self._settings.name(role)) is None:
            return None
        system = render_prompt("fixhunt.llm", "system", schema=json.dumps(schema.model_json_schema()))
        messages = [ChatMessage("system", system), ChatMessage("user", without_secrets(prompt))]
        for turn in turns:
            messages.append(ChatMessage("assistant", turn.answer.model_dump_json(exclude_defaults=True)))
            messages.append(ChatMessage("user", without_secrets(turn.result)))
        opening = Question(messages, schema.model_json_schema() if as_tool else None)
        question = json.dumps(["model", self._settings.api_base, model, messages])
        if (known := self._cache.get(question)) is not None:
            with suppress(MalformedAnswerError):
                answer = read_answer(known, schema)
                self._budget.charge(role, model, Usage(cached=1))
                return answer
        try:
            text, answer = self._converse(role, model, opening, schema)
        except _HaltedError:
            return None
        except MalformedAnswerError:
            self._failed(role, model, "its answer did not have the form asked for", 1)
            return None
        except _CutOffError:
            self._failed(role, model, "its answer was cut off; raise FIXHUNT_MODEL_MAX_TOKENS", 1)
            return None
        except RequestError as error:
            if error.transient or error.status == _TIMED_OUT:
                self._unavailable.add(model)
            self._failed(role, model, str(error), self._strikes(model, error))
            return None
        with self._lock:
            del self._failures[role, model]
        self._cache.put(question, text, CACHED_FOR)
        return answer

    def _converse(
        self, role: Role, model: str, opening: Question, schema: type[Answer]
    ) -> tuple[str, Answer]:
        question = opening
        for _ in range(ATTEMPTS - 1):
            text = self._request(role, model, question)
            try:
                return text, read_answer(text, schema)
            except MalformedAnswerError as fault:
                echo = ChatMessage("assistant", text[-_ECHOED_CHARACTERS:] or "…")
                again = ChatMessage("user", render_prompt("fixhunt.llm", "again", fault=fault))
                question = Question([*opening.messages, echo, again])  # no tool, since this was no call
        text = self._request(role, model, question)
        return text, read_answer(text, schema)

    def _request(self, role: Role, model: str, question: Question) -> str:
        pauses = iter(RETRY_PAUSES)
        while True:
            self._wait_for(model)
            try:
                return self._request_once(role, model, question)
            except RequestError as error:
                if error.retry_after:
                    self._not_before[model] = time.monotonic() + error.retry_after
                pause = next(pauses, None)
                if pause is None or not error.transient or (error.retry_after or 0) > LONGEST_PAUSE:
                    raise
                self._stopped.wait(pause)

    def _wait_for(self, model: str) -> None:
        """Until the time that its provider named, unless that is far off."""
        seconds = self._not_before.get(model, 0) - time.monotonic()
        if seconds > LONGEST_PAUSE:
            raise _HaltedError
        self._stopped.wait(max(seconds, 0))

    def _request_once(self, role: Role, model: str, question: Question) -> str:
        if self._stopped.is_set() or (role, model) in self._given_up:
            raise _HaltedError
        if limit := self._budget.begin_call():
            self._note(
                "budget", "", f"The model budget is spent ({limit}); the rest went on without a model."
            )
            raise _HaltedError
        usage = Usage(calls=1, unpriced=1)  # a request that is abandoned may still be billed
        try:
            text, usage, is_cut_off = self._in_time(model, question)
        except RequestError as error:
            usage = usage if error.status == _TIMED_OUT else Usage(calls=1)
            raise
        finally:
            self._budget.charge(role, model, usage)
        self._reached.add(model)
        self._unavailable.discard(model)
        if usage.unpriced:
            self._note(
                "price", model, f"The price of {model} is unknown: only the budget in calls limits it."
            )
        if is_cut_off:
            raise _CutOffError
        return text

    def _in_time(self, model: str, question: Question) -> Reply:
        """A client's time-out is per read, which a server that drips its answer never reaches."""
        reply: Future[Reply] = Future()

        def request() -> None:
            try:
                reply.set_result(provider.complete(self._settings, model, question))
            except RequestError as error:
                reply.set_exception(error)

        provider.load()
        deadline = time.monotonic() + self._settings.timeout
        threading.Thread(target=request, daemon=True).start()
        while not wait([reply], timeout=0.1).done:
            if self._stopped.is_set():
                raise _HaltedError
            if time.monotonic() > deadline:
                raise RequestError(f"no answer came in {self._settings.timeout:g} s", _TIMED_OUT)
        return reply.result()

    def _strikes(self, model: str, error: RequestError) -> int:
        if model not in self._reached and not error.server_is_up:
            return FAILURES_IN_A_ROW
        return _TIME_OUT_STRIKES if error.status == _TIMED_OUT else 1

    def _failed(self, role: Role, model: str, reason: str, strikes: int) -> None:
        with self._lock:
            self._failures[role, model] += strikes
            if self._failures[role, model] >= FAILURES_IN_A_ROW:
                # A model that is no judge may still write programs; one that never answered does neither.
                self._given_up |= {(each, model) for each in ([role] if model in self._reached else Role)}
            outcome = (
                "failed, and was not asked again" if (role, model) in self._given_up else "failed at times"
            )
            self._notes["failure", model] = f"The model {model} {outcome}: {reason}."

    def _note(self, topic: str, model: str, sentence: str) -> None:
        with self._lock:
            self._notes[topic, model] = sentence
