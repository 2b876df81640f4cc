"""From every stage, whatever befalls it, an error either moves on or shows a true reason.

Each example starts with an error in every stage. STUCK_EXAMPLES=200 searches for longer.
"""

import os
import uuid
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from sqlalchemy import delete, insert, update

from fixhunt.domain.repair import RepairOutcome, RepairResult
from fixhunt.errors import FixhuntError
from fixhunt.github.installations import Listed
from fixhunt.github.repository import RepositoryRef
from fixhunt.store.ledger import AnswerRow
from jobs import control
from jobs.columns import now
from jobs.errors.admission import OVERFLOW
from jobs.errors.batching import flush
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.intake import record
from jobs.errors.repair import RepairSpec
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.triage import TriageSpec
from jobs.installations.sync import SyncSpec
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.perform import perform
from jobs.queue.table import JobRow
from jobs.queue.view import STOPPED, JobState, JobView
from tests.intake.groups import groups
from tests.jobs.repair.desk import error
from tests.standin.model import Refusal

JOBS_AT = {Stage.TRIAGING: {"triage"}, Stage.DIAGNOSING: {"diagnose"}, Stage.REPAIRING: {"repair", "ship"}}
WITH_ISSUE = (Stage.REPAIRING, Stage.ISSUE_ONLY, Stage.OFFERED, Stage.FIXED, Stage.DECLINED)
# Words in a remark, with what must have happened for them to be true.
REASONS = {
    "cancelled": "cancel",
    "not installed": "withdraw",
    "502": "github_outage",
    "provider": "provider_outage",
    "No repository is known": None,
    "no fix passed": None,
}


class World:
    """Each public method is something that can befall the errors. `pick` chooses the job or the error."""

    def __init__(self, desk, model):
        self.desk, self.model, self.service, self.hosted = desk, model, desk.service, desk.hosted
        self.happened = {None}
        self.hosted.issues.clear()
        self.hosted.installed = True
        self._end_outages()
        self._write(delete(ErrorGroupRow), delete(JobRow), delete(AnswerRow))
        for number, stage in enumerate(Stage, 1):
            self._start_in(stage, number)

    def _start_in(self, stage, number):
        event = OVERFLOW if stage is Stage.OVERFLOW else error(uuid.uuid4().hex, exception_class=f"E{number}")
        row = {"id": number, "repository": self.hosted.full_name, "fingerprint": event.fingerprint}
        row |= {"event": asdict(event), "count": 3, "pending": 0, "first_seen": now(), "last_seen": now()}
        if stage in WITH_ISSUE:
            marker = f"<!-- fixhunt:error:{event.fingerprint} -->"
            row["issue_number"] = self.hosted.open_issue("Known", marker, self.desk.github.bot).number
        row |= {
            Stage.BUFFERED: {"pending": 1, "pending_since": now()},
            Stage.DUPLICATE: {"same_as": list(Stage).index(Stage.FIXED) + 1},
            Stage.UNROUTED: {"repository": "", "allowed": [], "remark": "No repository is known."},
            Stage.UNFILED: {"retry_at": now() + timedelta(hours=1)},
            Stage.FIXED: {"pull_number": 1, "fixed_version": "1.0.0"},
            Stage.ISSUE_ONLY: {"remark": "The error was reproduced, but no fix passed every check."},
        }.get(stage, {})
        self._write(insert(ErrorGroupRow).values(stage=stage, **row))
        named = RepositoryRef.named(self.hosted.full_name)
        spec = {
            Stage.TRIAGING: TriageSpec(repository=named, groups=(number,)),
            Stage.DIAGNOSING: DiagnoseSpec(repository=named, group=number),
            Stage.REPAIRING: RepairSpec(repository=named, group=number),
        }.get(stage)
        if spec:
            self._add(spec)

    def work(self, pick):
        for job in self._some(outbox.unfinished(self.service.database), pick, 4):
            perform(self.service, *self._hand_out(job))

    def cancel(self, pick):
        """A job that waits, or one that a worker has."""
        for job in self._some(
            list(filter(control.can_cancel, outbox.unfinished(self.service.database))), pick, 2
        ):
            running = Attempt.claim(self.service, *self._hand_out(job)) if pick % 2 else None
            control.cancel(self.service, job, "mona")
            if running:
                running.release()

    def retry(self, pick):
        stopped = outbox.find(self.service.database, JobView.state.in_(STOPPED))
        for job in self._some(list(filter(control.can_retry, stopped)), pick, 2):
            with suppress(FixhuntError):  # its error has moved on
                control.retry(self.service, job, "mona")

    def withdraw(self, _):
        self.hosted.installed = False

    def install(self, _):
        self.hosted.installed = True
        added = Listed(id=self.hosted.id, full_name=self.hosted.full_name)
        self._add(SyncSpec(installation_id=self.desk.github.installation_id, added=(added,)))

    def github_outage(self, pick):
        self.desk.github.failures = {"/repos/": [502] * (pick + 1)}

    def provider_outage(self, _):
        self.model.script = [Refusal(429, retry_after="120")]

    def redis_loss(self, _):
        self.service.redis.flushall()

    def events(self, pick):
        routed = [
            group for group in groups(self.service) if group.stage not in (Stage.UNROUTED, Stage.OVERFLOW)
        ]
        again = [error(each.fingerprint, gem_version="2.0") for each in self._some(routed, pick, 3)]
        record(self.service, again * 10, repositories=[self.hosted.full_name])

    def time_passes(self, _):
        row = ErrorGroupRow
        self._write(
            update(row).values(held_until=None),
            update(row).where(row.retry_at > now()).values(retry_at=now()),
        )
        flush(self.service)

    def check(self):
        unfinished = outbox.unfinished(self.service.database)
        for group in groups(self.service):
            its = {
                job.kind for job in unfinished if group.id in job.spec.get("groups", [job.spec.get("group")])
            }
            if group.stage in JOBS_AT:
                assert its & JOBS_AT[group.stage], group
            if group.stage == Stage.BUFFERED:
                assert group.pending_since, group
            if group.stage == Stage.UNFILED:
                assert not group.issue_number, group
                assert group.retry_at or "cancelled" in group.remark, group
            if group.stage in (Stage.UNROUTED, Stage.ISSUE_ONLY):
                assert group.remark, group
            if group.remark:
                causes = {cause for words, cause in REASONS.items() if words in group.remark}
                assert causes, group
                assert causes <= self.happened, group
            assert (group.stage == Stage.UNROUTED) == (not group.repository), group

    def check_at_rest(self):
        """Once the trouble is over, and with no further event, each error gets as far as people let it."""
        self._end_outages()
        self.hosted.installed = True
        for _ in range(12):
            self.time_passes(0)
            if not (unfinished := outbox.unfinished(self.service.database)):
                break
            for job in unfinished:
                perform(self.service, *self._hand_out(job))
        assert outbox.unfinished(self.service.database) == []
        self.check()
        for group in groups(self.service):
            assert group.stage not in (Stage.BUFFERED, *JOBS_AT), group
            assert group.stage != Stage.UNFILED or "cancelled" in group.remark, group
            assert "provider" not in group.remark, group
        markers = [issue.body.partition("-->")[0] for issue in self.desk.issues]
        assert len(markers) == len(set(markers))

    def _end_outages(self):
        self.desk.github.failures, self.model.script = {}, [{"clusters": []}]

    def _hand_out(self, job):
        """As the queue does once its pause is over."""
        self._write(update(JobRow).filter_by(id=job.id).values(state=JobState.QUEUED))
        return job.id, job.lane

    def _add(self, spec):
        with self.service.database.begin() as connection:
            outbox.add(connection, spec)

    def _write(self, *statements):
        with self.service.database.begin() as connection:
            for statement in statements:
                connection.execute(statement)

    @staticmethod
    def _some(things, pick, most):
        start = pick % (len(things) or 1)
        return [*things[start:], *things[:start]][:most]


TROUBLES = [World.cancel, World.withdraw, World.github_outage, World.provider_outage, World.redis_loss]
REMEDIES = [World.retry, World.install, World.events, World.time_passes]
ROUNDS = st.tuples(st.sampled_from(TROUBLES), st.sampled_from(REMEDIES), st.integers(0, 11))


def test_an_error_moves_on_or_shows_a_true_reason(desk, model, monkeypatch):
    monkeypatch.setattr("jobs.queue.attempt.MAX_STRIKES", 2)  # so that a short outage outlasts a job
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", ())
    desk.configure(FIXHUNT_MAX_OPEN_PULL_REQUESTS=20)
    desk.verdict, desk.asks_the_model = RepairResult(RepairOutcome.GAVE_UP), True
    desk.hosted.merge(desk.hosted.open_pull_request({"fix": ""}))

    @seed(15)
    @settings(
        max_examples=int(os.environ.get("STUCK_EXAMPLES", "3")),
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(st.lists(ROUNDS, min_size=5, max_size=5, unique_by=lambda each: each[0]))
    def befall(rounds):
        world = World(desk, model)
        for trouble, remedy, pick in rounds:
            for step in (trouble, World.work, remedy, World.work):
                world.happened.add(step.__name__)
                step(world, pick)
                world.check()
        world.check_at_rest()

    befall()
