"""Follows a scan with the judge and the upstream search, and enters it in the ledger."""

from dataclasses import replace

from fixhunt.domain.result import ScanResult
from fixhunt.domain.spend import Spend
from fixhunt.planning.options import ScanOptions
from fixhunt.settings import Settings
from fixhunt.store.ledger import JobLedger
from fixhunt.trial.progress import Progress


def review_scan(
    result: ScanResult, options: ScanOptions, settings: Settings, ledger: JobLedger, progress: Progress
) -> ScanResult:
    """The same result with a grade and upstream matches for each finding, as far as the options ask."""
    result = replace(result, spend=Spend(sandbox_runs=result.runs))
    ledger.enter_runs(result.runs)
    is_late = options.max_time is not None and result.seconds >= options.max_time
    if is_late or not (result.tool and result.findings and (options.judge or options.upstream)):
        return result
    # Imported here so that a scan without findings doesn't wait for them.
    from fixhunt.llm.models import Models
    from fixhunt.review.reviewer import Reviewer

    progress.stage("Gathering evidence")
    models = Models(settings.llm, ledger.cache, ledger)
    upstream = options.upstream and settings.upstream
    reviewer = Reviewer(models, settings.github, ledger.cache, judge=options.judge, upstream=upstream)
    return reviewer.scanned(result)
