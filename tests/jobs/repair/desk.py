"""Reports errors to the service, acts as the repository's people, and runs the tasks that follow."""

import uuid
from dataclasses import replace

from pydantic import BaseModel

from fixhunt.domain.observation import Observation
from fixhunt.domain.repair import RepairOutcome, RepairProof, RepairResult
from fixhunt.domain.result import Problem, Tool
from fixhunt.domain.spend import Role
from fixhunt.repair.events.reading import event_from_fields
from fixhunt.settings import load_settings
from ghapp.webhook.events import specs_in
from jobs.deliveries import Delivery
from jobs.errors import groups
from jobs.errors.intake import record
from jobs.errors.table import ErrorGroupRow
from jobs.queue import outbox
from jobs.queue.view import JobState, JobView
from tests.jobs.working import receive, work

TRACEBACK = """It broke:
```
Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 7, in total
    return prices[name]
KeyError: 'the missing price'
```
"""
PATCH = "--- /dev/null\n+++ b/test_cart.py\n@@ -0,0 +1 @@\n+assert True\n"
FIXED = RepairResult(
    RepairOutcome.FIXED,
    patch=PATCH,
    test="test_cart.py",
    title="Price unknown items at zero",
    explanation="The table lacks new items.",
    proof=RepairProof(Observation(1, "1 failed", ""), Observation(0, "4 passed", ""), 3, Tool("ruff", "1.0")),
    command="pytest",
    runs=4,
)


def error(fingerprint="one", **fields):
    return event_from_fields(
        {
            "error_fingerprint": fingerprint,
            "exception_class": "KeyError",
            "message": "'the missing price'",
            "backtrace": ['File "/app/shop/cart.py", line 9, in total'],
            "gem_version": "1.0.0",
            **fields,
        }
    )


class AnyAnswer(BaseModel):
    pass


class Desk:
    def __init__(self, github, hosted, service, monkeypatch):
        self.github, self.hosted, self.service = github, hosted, service
        self.verdict, self.repairs = FIXED, []
        self.asks_the_model = False
        self._monkeypatch = monkeypatch
        self.configure(FIXHUNT_BATCH_WINDOW_SECONDS=0)

    def configure(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))
        self.service = replace(self.service, settings=load_settings())

    def engine(self, event, options, settings, models):
        assert (options.directory / "README.md").is_file()
        assert self.service.redis.ttl(f"autofix:wip:{event.fingerprint}") > 0
        self.repairs.append(options)
        if self.asks_the_model and not models.ask(Role.MID, "Repair it.", AnyAnswer):
            return RepairResult(
                problem=Problem("No answer."), provider_unavailable=models.is_unavailable(Role.MID)
            )
        return self.verdict

    def report(self, *events, times=3):
        record(self.service, list(events or [error()]) * times, repositories=[self.hosted.full_name])
        self.work()

    def deliver(self, event, payload):
        receive(self.service, Delivery(str(uuid.uuid4()), event, b""), specs_in(event, payload))
        self.work()

    def ask(self, issue, login="maintainer"):
        payload = self.github.comment_payload(self.hosted, issue.number, "/fixhunt fix", login)
        self.deliver("issue_comment", payload)

    def close(self, pull, *, merge):
        self.deliver("pull_request", self.github.close_pull(self.hosted, pull, merge=merge))

    def work(self):
        """Pauses after a failure are skipped, but not the wait for a slot."""
        work(self.service, skip_pauses=False)
        while outbox.find(self.service.database, JobView.state == JobState.WAITING, JobView.strikes > 0):
            work(self.service, rounds=1)
            work(self.service, skip_pauses=False)

    def group(self, fingerprint="one"):
        return groups.find(self.service, ErrorGroupRow.fingerprint == fingerprint)[0]

    @property
    def issues(self):
        return list(self.hosted.issues.values())

    @property
    def pulls(self):
        return list(self.hosted.pulls.values())
