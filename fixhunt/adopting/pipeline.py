"""An adoption from its options to its result."""

from dataclasses import replace

from fixhunt.adopting.gate import Gate
from fixhunt.adopting.standings import with_adoption
from fixhunt.adopting.survey import Survey
from fixhunt.changes.linter import LinterSource
from fixhunt.domain.adoption import Adoption
from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import language_named
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import Origin
from fixhunt.sandbox.command import SandboxClosedError
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.pipeline import guarded, try_fixes
from fixhunt.scanning.plan import ScanPlan, plan_scan
from fixhunt.scanning.timing import Deadline
from fixhunt.settings import Settings
from fixhunt.trial.baseline import open_trials, timeout_after, working_baselines
from fixhunt.trial.environment import Environment
from fixhunt.trial.opening import open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder
from fixhunt.trial.reference import Reference
from fixhunt.trial.trials import OutOfBudgetError
from fixhunt.trial.workspace import Workspace

_SECONDS_TO_COUNT = 20


def adopt(options: ScanOptions, settings: Settings, progress: Progress | None = None) -> ScanResult:
    """Sort the rules that the project might turn on. The safe patch turns on those that cost nothing.

    Like a scan, it never raises FixhuntError. The result always has an `adoption`.
    """
    record = ResultBuilder(progress or Progress(), ScanResult(adoption=Adoption()))
    deadline = Deadline(options.max_time)
    return guarded(lambda: _adopt(options, settings, record, deadline), record, deadline)


def count_fixes_to_try(options: ScanOptions, settings: Settings) -> int | None:
    """How many fixes a plain `adopt` would try. It only lints, and gives None if that fails or takes long."""
    plain = replace(options, rules=None, exclude=None, limit=None, unsafe=None, isolated=False, fresh=False)
    deadline = Deadline(_SECONDS_TO_COUNT)
    try:
        plan = plan_scan(plain, settings)
        with open_workspace(plan.checkout) as workspace, deadline.enforced_on(workspace.sandbox):
            survey = _survey(plain, plan, workspace, ResultBuilder(Progress(), ScanResult()))
            return sum(survey.sites[rule] for rule in survey.fixes)
    except (FixhuntError, OSError, SandboxClosedError):
        return None


def _adopt(
    options: ScanOptions, settings: Settings, record: ResultBuilder[ScanResult], deadline: Deadline
) -> None:
    plan = plan_scan(options, settings)
    record.progress.stage("Copying the project")
    with open_workspace(plan.checkout) as workspace, deadline.enforced_on(workspace.sandbox):
        record.note(plan.checkout.sandbox.note)
        survey = _survey(options, plan, workspace, record)
        survey.leave_out_what_stays_off()
        gate = Gate(survey, plan)
        try:
            if gate.fix_set.fixes:
                try_fixes(plan, gate.fix_set, record, deadline, last_step=gate.publish)
            else:
                _publish_without_fixes(plan, survey, gate, deadline)
        finally:
            record.result = with_adoption(record.result, survey, gate)


def _survey(
    options: ScanOptions, plan: ScanPlan, workspace: Workspace, record: ResultBuilder[ScanResult]
) -> Survey:
    source = LinterSource.for_adoption(options, plan.checkout)
    return Survey(source, Environment(plan.checkout, language_named(source.spec.language), workspace, record))


def _publish_without_fixes(plan: ScanPlan, survey: Survey, gate: Gate, deadline: Deadline) -> None:
    """Only the configuration changes, if anything does. The tests may read that too."""
    environment, checkout = survey.environment, plan.checkout
    clean = survey.to_turn_on([rule for rule in survey.rules if not survey.sites[rule]])
    if not survey.configuration.turning_on(clean):
        gate.publish(None)
        return
    if not environment.recipe.run:
        environment.record.note("No tests were found, so none ran with the new configuration.")
        gate.publish(None)
        return
    environment.set_up()
    environment.record.progress.stage("Running the tests twice on the unmodified project")
    with open_trials(
        environment,
        network=checkout.network.value,
        jobs=plan.jobs,
        budget=plan.budget,
        seconds_left=deadline.seconds_left,
    ) as trials:
        try:
            baselines = working_baselines(trials, environment)
            if checkout.timeout.origin is Origin.DETECTED:
                trials.timeout = timeout_after(baselines)
            gate.publish(Comparer(trials, Reference(*baselines)))
        except OutOfBudgetError:
            cause = "The runs or the time ran out before the patch was tested."
            raise FixhuntError(cause, "Raise --budget or --max-time.") from None
