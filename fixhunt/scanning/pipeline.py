"""A scan from its options to its result."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from fixhunt.changes.source import FixSet
from fixhunt.domain.result import INTERRUPTION, Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.planning.options import ScanOptions
from fixhunt.sandbox.command import SandboxClosedError
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.experiment import Experiment
from fixhunt.scanning.outcome import rule_results, undecided_sites, with_accepted
from fixhunt.scanning.plan import ScanPlan, plan_scan
from fixhunt.scanning.timing import Deadline
from fixhunt.settings import Settings
from fixhunt.trial.opening import open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder


class ScanInterrupted(KeyboardInterrupt):
    """Ctrl-C, with what the scan had learned by then."""

    def __init__(self, result: ScanResult) -> None:
        super().__init__()
        self.result = result


def scan(options: ScanOptions, settings: Settings, progress: Progress | None = None) -> ScanResult:
    """Find the fixes that change what the tests do.

    It never raises FixhuntError: that becomes the result's `problem`, beside whatever was learned.
    """
    record, deadline = ResultBuilder(progress or Progress(), ScanResult()), Deadline(options.max_time)
    return guarded(lambda: _scan(plan_scan(options, settings), record, deadline), record, deadline)


def guarded(work: Callable[[], None], record: ResultBuilder[ScanResult], deadline: Deadline) -> ScanResult:
    """The result that the work leaves in the record, with whatever stopped it as the `problem`."""
    started = time.monotonic()
    try:
        work()
    except KeyboardInterrupt:
        record.update(problem=INTERRUPTION, seconds=time.monotonic() - started)
        raise ScanInterrupted(record.result) from None
    except SandboxClosedError:
        record.update(problem=deadline.problem)
    except FixhuntError as error:
        record.update(problem=Problem.of(error))
    except OSError as error:
        remedy = "Check free disk space and permissions."
        record.update(problem=Problem(f"The scan could not go on: {error}", remedy))
    return replace(record.result, seconds=time.monotonic() - started)


def _scan(plan: ScanPlan, record: ResultBuilder[ScanResult], deadline: Deadline) -> None:
    record.progress.stage("Copying the project")
    with open_workspace(plan.checkout) as workspace, deadline.enforced_on(workspace.sandbox):
        record.note(plan.checkout.sandbox.note)
        fix_set = plan.source.collect(plan.checkout, workspace, record)
        if fix_set.fixes:
            try_fixes(plan, fix_set, record, deadline)


def try_fixes(
    plan: ScanPlan,
    fix_set: FixSet,
    record: ResultBuilder[ScanResult],
    deadline: Deadline,
    last_step: Callable[[Comparer], None] | None = None,
) -> None:
    """Set the project up and run the experiment. `last_step` may run the tests once there is a safe patch."""
    fixes = fix_set.fixes
    # What the result says if the scan stops before its search.
    record.update(
        rules=rule_results(fixes),
        undecided_sites=undecided_sites(fixes, {}),
        sites_by_file=dict(Counter(site.file for fix in fixes for site in fix.sites)),
    )
    fix_set.environment.require_command()
    fix_set.environment.set_up_sparing({fix.file for fix in fixes})
    try:
        Experiment(plan, fix_set, record, deadline).run(last_step)
    finally:
        record.result = with_accepted(record.result, plan.accept)
