"""Follows a scan with the judge and the upstream search, and enters it in the ledger."""

from contextlib import closing
from dataclasses import replace

from fixhunt.checkout.progress import Progress
from fixhunt.domain.result import ScanResult
from fixhunt.domain.spend import Spend
from fixhunt.scanning.options import ScanOptions
from fixhunt.settings import Settings
from fixhunt.store.books import Books, unique_job
from fixhunt.store.database import open_database


def with_evidence(
    result: ScanResult, options: ScanOptions, settings: Settings, progress: Progress
) -> ScanResult:
    result = replace(result, spend=Spend(sandbox_runs=result.runs))
    with closing(Books(lambda: open_database(settings), unique_job(f"scan {options.directory}"))) as books:
        books.enter_runs(result.runs)
        is_late = options.max_time is not None and result.seconds >= options.max_time
        if is_late or not (result.tool and result.findings and (options.judge or options.upstream)):
            return result
        # Imported here so that a scan without findings doesn't wait for them.
        from fixhunt.evidence.annotator import Annotator
        from fixhunt.llm.models import Models

        progress.stage("Gathering evidence")
        models = Models(settings.llm, books, books)
        annotator = Annotator(models, settings.github, books, judge=options.judge, upstream=options.upstream)
        return annotator.scanned(result)
