"""The webhook against every payload in npm's @octokit/webhooks-examples."""

import copy
import json

from ghapp.web import create_app
from jobs.queue import outbox
from tests.standin.npm import unpacked

PACKAGE = "@octokit/webhooks-examples@7.6.1"
INTEGRITY = "De6U3XB6O3DtCa7bKgCMzTHdeopqqZ6SNivMYJnK65ierKL1AnNIA0tkRYCRS7lwGT792d+Ps1WbfHlso6MynQ=="


def examples():
    """Those of github.com and of Enterprise Server, each once."""
    files = sorted(unpacked(PACKAGE, INTEGRITY, "api.github.com/", "ghes-").glob("*/index.json"))
    events = [event for file in files for event in json.loads(file.read_bytes())]
    return {(each["name"], json.dumps(shown)): shown for each in events for shown in each["examples"]}


def commanding(payload):
    """Few examples have an installation, and none has a command."""
    payload = copy.deepcopy(payload) | {"installation": {"id": 1}}
    payload["comment"]["body"] = "/fixhunt scan"
    return payload


def test_every_example_is_accepted_and_its_tasks_can_be_read(github, service):
    payloads = [(event, payload) for (event, _), payload in examples().items()]
    assert len(payloads) > 300
    payloads += [(event, commanding(payload)) for event, payload in payloads if event == "issue_comment"]
    client, refused = create_app(service.settings).test_client(), []
    for event, payload in payloads:
        body, headers = github.delivery(payload, event)
        response = client.post("/webhook", data=body, headers=headers)
        if response.status_code != 202:
            refused.append((event, payload.get("action"), response.status_code, response.text))
    assert refused == []

    stored = outbox.find(service.database)
    assert "answer" in {task.kind for task in stored}
    for task in stored:
        assert task.read_spec().model_dump(mode="json") == task.spec
