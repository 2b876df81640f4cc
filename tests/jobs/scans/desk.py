"""Drives the App's scans as people do, and runs their tasks in this process."""

import uuid
from dataclasses import replace

from markdown_it import MarkdownIt
from sqlalchemy import func, select

from fixhunt.store.scans import ScanRow
from ghapp.webhook.events import specs_in
from jobs.deliveries import Delivery
from jobs.queue import outbox
from jobs.queue.perform import perform
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from tests.jobs.working import receive
from tests.report.samples import CLEAN
from tests.standin.events import pull_event

CONFIG = ".github/fixhunt.yml"
PUBLIC_URL = "https://fixhunt.example"


def adding(path="fixed.py", line="fixed = True\n"):
    """A clean result whose patch applies to any commit."""
    header = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return replace(CLEAN, safe_patch=f"{header}@@ -0,0 +1 @@\n+{line}")


def fences(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


class Desk:
    def __init__(self, github, hosted, service):
        self.github, self.hosted, self.service = github, hosted, service
        self.result = adding()
        self.scanned = []  # the options of each scan
        self.meanwhile = lambda: None

    def engine(self, options, _settings, progress):
        self.scanned.append(options)
        progress.stage("Running the tests")
        self.meanwhile()
        return self.result

    def go_public(self):
        settings = self.service.settings.model_copy(update={"public_url": PUBLIC_URL})
        self.service = replace(self.service, settings=settings)

    def opt_in(self, text="on_pull_request: true\n"):
        self.hosted.commit({CONFIG: text})

    def pull(self, **fields):
        return self.hosted.open_pull_request({"a.py": ""}, **fields)

    def push(self, pull):
        """Returns the event, which is yet to be sent."""
        before = pull.head_sha
        self.hosted.push(pull, {"a.py": before})
        return pull_event(self.github, self.hosted, pull, "synchronize", before=before)

    def send(self, event, payload, *, lanes=tuple(Lane)):
        receive(self.service, Delivery(str(uuid.uuid4()), event, b""), specs_in(event, payload))
        self.work(lanes)

    def happen(self, pull, action, **options):
        self.send("pull_request", pull_event(self.github, self.hosted, pull, action), **options)

    def comment(self, place, text="/fixhunt scan", **options):
        """Returns the App's last comment there."""
        self.send("issue_comment", self.github.comment_payload(self.hosted, place.number, text), **options)
        return "".join(comment.body for comment in self.hosted.comments_on(place.number)[-1:])

    def work(self, lanes=tuple(Lane)):
        """Oldest first and with no pauses, like a worker that is quicker to start than RQ's."""
        for _ in range(100):
            due = JobRow.state.in_([JobState.WAITING, JobState.QUEUED]), JobRow.lane.in_(lanes)
            unfinished = outbox.unfinished(self.service.database)
            found = [job for job in unfinished if job.state != JobState.RUNNING and job.lane in lanes]
            if not found:
                return
            with self.service.database.begin() as connection:
                connection.execute(JobRow.__table__.update().where(*due).values(state=JobState.QUEUED))
            perform(self.service, found[0].id, found[0].lane)
        raise AssertionError(f"These tasks never end: {found}")

    @property
    def conclusions(self):
        return [run.conclusion for run in self.hosted.check_runs]

    @property
    def checks(self):
        return [(run.fields["name"], run.conclusion) for run in self.hosted.check_runs]

    @property
    def offers(self):
        return [pull for pull in self.hosted.pulls.values() if pull.author == self.github.bot]

    @property
    def stored_scans(self):
        with self.service.database.connect() as connection:
            return connection.scalar(select(func.count()).select_from(ScanRow))
