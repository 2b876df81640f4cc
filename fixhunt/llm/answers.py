"""Reads a model's answer into a schema, past the reasoning, fences and chatter around it."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from pydantic import BaseModel, ValidationError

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
