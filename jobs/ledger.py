"""A job's entries in the ledger, which it shares with the commands of a terminal."""

from sqlalchemy import literal

from fixhunt.store.ledger import JobLedger, LedgerRow
from jobs.queue.attempt import Attempt
from jobs.queue.view import JobView

_PREFIX = "task "

LEDGER_NAME = literal(_PREFIX) + JobView.id
OF_A_JOB = LedgerRow.job.startswith(_PREFIX)


def ledger_name(job_id: str) -> str:
    return _PREFIX + job_id


def ledger_of(attempt: Attempt) -> JobLedger:
    return JobLedger(lambda: attempt.service.database, ledger_name(attempt.job.id))
