"""A scripted server that speaks OpenAI's chat completions."""

import json
import logging
import threading
from dataclasses import dataclass

import flask
from werkzeug.serving import make_server

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 500


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str = "Refused."
    retry_after: str | None = None


@dataclass(frozen=True)
class CutOff:
    text: str


class Drip:
    """An answer that never ends, and never pauses long enough for a client's own time-out."""


class ModelServer:
    """`script` holds the answers in order, and its last one is repeated.

    An answer is a text, an object to send as JSON, a Refusal, a CutOff, a Drip, or a function from prompt to
    answer. An object comes as a tool call, if the request offers a tool.
    """

    def __init__(self, *script):
        self.script = list(script)
        self.requests = []
        self.credentials = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        application = flask.Flask(__name__)
        application.post("/v1/chat/completions")(self._complete)
        application.post("/v1/openai/deployments/<name>/chat/completions")(lambda name: self._complete())
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, application, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_exception):
        self._closed.set()
        self._server.shutdown()

    @property
    def environment(self):
        return {"FIXHUNT_MODEL": "openai/scripted", "FIXHUNT_MODEL_API_BASE": self.url}

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def _complete(self):
        body = flask.request.json
        with self._lock:
            self.requests.append(body)
            self.credentials.append(flask.request.headers.get("Authorization"))
            answer = self.script.pop(0) if self.script[1:] else self.script[0]
        answer = answer(body["messages"][-1]["content"]) if callable(answer) else answer
        if isinstance(answer, Refusal):
            headers = {"Retry-After": answer.retry_after} if answer.retry_after else {}
            return {"error": {"message": answer.message}}, answer.status, headers
        if isinstance(answer, Drip):
            return flask.Response(self._drip(), mimetype="application/json")
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, **_choice(answer, body.get("tools"))}],
            "usage": {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }

    def _drip(self):
        while not self._closed.wait(0.05):
            yield " "


def _choice(answer, tools):
    reason, message = "stop", {"content": answer}
    if isinstance(answer, CutOff):
        reason, message = "length", {"content": answer.text}
    elif isinstance(answer, dict) and tools:
        function = {"name": tools[0]["function"]["name"], "arguments": json.dumps(answer)}
        call = {"id": "call_1", "type": "function", "function": function}
        reason, message = "tool_calls", {"content": None, "tool_calls": [call]}
    elif not (answer is None or isinstance(answer, str)):
        message = {"content": json.dumps(answer)}
    return {"finish_reason": reason, "message": {"role": "assistant", **message}}
