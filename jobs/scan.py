"""The job that scans a pull request's head and completes its check run."""

import logging
from dataclasses import replace
from functools import partial

from rq.timeouts import JobTimeoutException

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.evidence.annotator import Annotator
from fixhunt.github.checkout import check_out
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import MAX_LISTED_FILES, Repository, open_repository
from fixhunt.llm.models import Models
from fixhunt.sandbox import sandbox_problem
from fixhunt.scan.options import ScanOptions, ServiceScan
from fixhunt.scan.pipeline import scan
from fixhunt.store.books import Books
from fixhunt.store.known import faulty_rules
from fixhunt.store.scans import save_scan
from jobs import queues, tasks
from jobs.conclude import STOPPED, conclude
from jobs.interruption import interruptible
from jobs.request import ScanCommand
from jobs.service import Service, job_service
from jobs.tasks import State, Task

CONFIG_FILE = ".github/fixhunt.yml"

_TIMED_OUT = Problem(
    f"The scan was stopped at its limit of {queues.SCAN.seconds // 60} minutes.",
    f"Scan fewer rules with `--rules`, or name a quicker `run` command in `{CONFIG_FILE}`.",
)
_NO_TIME = "The scan was stopped before its findings were graded and searched for upstream."
_UNLISTED = f"GitHub lists only {MAX_LISTED_FILES:,} of a pull request's files, so every file was scanned."

log = logging.getLogger(__name__)


def run(task_id: str) -> None:
    with job_service() as service:
        task = tasks.load(service.database, task_id)
        if task.state is not State.QUEUED:
            return
        task = tasks.save(service.database, replace(task, state=State.RUNNING))
        with open_repository(service.settings.github, task.request.repository) as repository:
            result = _scan_or_explain(service, repository, task)
            # Stored first, so that the result survives if GitHub is down.
            source = f"{repository.web_url}/pull/{task.request.number}"
            task = replace(task, scan_id=save_scan(service.database, result, source=source))
            conclude(service, repository, tasks.save(service.database, task), result)


def _scan_or_explain(service: Service, repository: Repository, task: Task) -> ScanResult:
    try:
        with interruptible():
            return _scan(service, repository, task)
    except FixhuntError as error:
        problem = Problem(error.cause, error.remedy, error.detail)
    except JobTimeoutException:
        problem = _TIMED_OUT
    except KeyboardInterrupt:
        problem = STOPPED
    except Exception as error:
        log.exception("Task %s: the scan failed", task.id)
        # The message may name the operator's paths, and a check run can be public.
        problem = Problem(
            f"fixhunt itself failed, with {type(error).__name__}.",
            f"Ask whoever runs this App to look for task {task.id} in its log.",
        )
    return ScanResult(problem=problem)


def _scan(service: Service, repository: Repository, task: Task) -> ScanResult:
    request, command = task.request, task.request.command
    assert isinstance(command, ScanCommand)
    assert task.check_run_id is not None
    assert task.head_sha is not None
    CheckRun(repository, task.check_run_id).start()
    if problem := sandbox_problem():
        return ScanResult(problem=problem)
    options = ScanOptions(
        directory=service.checkout_folder(task),
        rules=command.rules,
        unsafe=command.unsafe or None,
        only_files=None if command.everywhere else repository.changed_files(request.number),
        service=ServiceScan(
            config=repository.default_branch_text(CONFIG_FILE),
            cache_scope=f"{request.repository.id}/pull/{request.number}",
        ),
    )
    check_out(repository, request.number, task.head_sha, options.directory)
    options = replace(options, faulty_rules=partial(faulty_rules, service.settings))
    result = _with_evidence(service, task, scan(options, service.settings))
    if options.only_files is None and not command.everywhere:
        return replace(result, notes=(*result.notes, _UNLISTED))
    return result


def _with_evidence(service: Service, task: Task, result: ScanResult) -> ScanResult:
    settings, books = service.settings, Books(lambda: service.database, f"task {task.id}")
    annotator = Annotator(
        Models(settings.llm, books, books), settings.github, books, judge=True, upstream=True
    )
    try:
        books.enter_runs(result.runs)
        return annotator.scanned(result)
    except (JobTimeoutException, KeyboardInterrupt):
        return replace(result, notes=(*result.notes, _NO_TIME))  # advice must not cost the verdict
