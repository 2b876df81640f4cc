"""A repair from a reported error to a verified patch."""

import time
from dataclasses import replace

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.repair import RepairOutcome, RepairResult
from fixhunt.domain.result import Problem
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import language_named
from fixhunt.llm.models import Models
from fixhunt.planning.options import CheckoutOptions
from fixhunt.planning.plan import CheckoutPlan, language_of, plan_checkout
from fixhunt.repair.dialogue import Dialogue
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.lint import ProjectLint, open_lint
from fixhunt.repair.reported import Reported, published_names
from fixhunt.repair.sources import Sources
from fixhunt.repair.steps import Fixing, Judge, find_test
from fixhunt.repair.suite import Suite, require_a_footing
from fixhunt.repair.workbench import RepairWorkbench
from fixhunt.sandbox.command import Network
from fixhunt.settings import Settings
from fixhunt.trial.baseline import open_trials, working_baselines
from fixhunt.trial.environment import Environment
from fixhunt.trial.opening import open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder

_SIDE_BY_SIDE = 2


def repair(
    event: ErrorEvent,
    options: CheckoutOptions,
    settings: Settings,
    models: Models,
    progress: Progress | None = None,
) -> RepairResult:
    """Turn an error into a patch with a regression test.

    It never raises FixhuntError: that becomes the result's `problem`, beside whatever was learned.
    """
    started, record = time.monotonic(), ResultBuilder(progress or Progress(), RepairResult())
    try:
        _require_the_means(event, models)
        _repair(event, plan_checkout(options, settings), models, record)
    except FixhuntError as error:
        record.update(problem=Problem.of(error))
    except OSError as error:
        remedy = "Check free disk space and permissions."
        record.update(problem=Problem(f"The repair could not go on: {error}", remedy))
    if record.result.outcome is not RepairOutcome.FIXED:
        record.update(provider_unavailable=models.is_unavailable(Role.MID))
    result = record.result
    spend = replace(models.spend, sandbox_runs=result.runs)
    return replace(result, seconds=time.monotonic() - started, notes=result.notes + models.notes, spend=spend)


def _require_the_means(event: ErrorEvent, models: Models) -> None:
    if not models.has(Role.MID):
        raise FixhuntError(
            "Repair is off, since no model is configured.",
            "Turn it on by setting FIXHUNT_MODEL to a LiteLLM model name, along with that provider's key.",
        )
    if not (event.exception_class or event.message):
        raise FixhuntError("The error names neither an exception class nor a message to reproduce.")


def _require_a_sandbox(plan: CheckoutPlan) -> None:
    if problem := plan.sandbox.obstacle:
        raise FixhuntError(
            f"A model's code runs only in a sandbox, and there is none. {problem.cause}",
            f"{problem.remedy} Or pass --no-sandbox, to run it with all of your own access.",
        )


def _repair(
    event: ErrorEvent, plan: CheckoutPlan, models: Models, record: ResultBuilder[RepairResult]
) -> None:
    _require_a_sandbox(plan)
    settings, progress = plan.settings, record.progress
    progress.stage("Copying the project")
    with open_workspace(plan) as workspace:
        record.note(plan.sandbox.note)
        sources = Sources.of(workspace, plan.can_patch)
        reported = Reported(event, sources.files, published_names(sources.text))
        if place := reported.place:
            progress.chose("error", f"{place.file}:{place.line}" if place.line else place.file, "")
        else:
            record.note(
                "No frame of the error is in the project, so only its class and message were matched."
            )
        suspects = [place.file] if place else sorted(sources.files)
        language = language_named(event.language) if event.language else language_of(suspects, settings)[0]
        environment = Environment(plan, language, workspace, record)
        environment.require_command()
        lint = _open_lint(environment, suspects)
        # An error's message can steer the model, whose code must then have nowhere to send the source.
        network = plan.network.given or Network.OFF
        # Runs on the host's network would fight over its ports and databases.
        jobs = 1 if network is Network.HOST else _SIDE_BY_SIDE
        # Tries and reductions are counted, which bounds the runs without a budget.
        with open_trials(environment, network=network, jobs=jobs, budget=None) as trials:
            progress.stage("Running the tests on the unmodified project")
            working_baselines(trials, environment, require_a_footing)
            suite = Suite(trials, language, plan.timeout.given)
            dialogue = Dialogue(
                models, reported, RepairWorkbench(sources, environment, trials, jobs), progress
            )
            _take_steps(Judge(sources, suite, lint, dialogue), settings.llm.max_retries + 1, record)


def _open_lint(environment: Environment, files: list[str]) -> ProjectLint | None:
    plan = environment.plan
    lint = open_lint(
        environment.workspace,
        plan.settings,
        files,
        prepared=environment.set_up(),
        own=plan.is_own,
        tool=plan.tool.given,
        tool_version=plan.tool_version.given,
    )
    if lint:
        environment.record.progress.chose("linter", f"{lint.tool.id} {lint.tool.version}", lint.tool.origin)
    return lint


def _take_steps(judge: Judge, tries: int, record: ResultBuilder[RepairResult]) -> None:
    try:
        test = find_test(judge, tries)
        outcome = Fixing(judge, test, tries, record).take() if test else RepairOutcome.NOT_REPRODUCED
        record.update(outcome=outcome)
    finally:
        record.update(rejections=tuple(judge.dialogue.rejections))
        if judge.suite.flaky:
            record.note(scrub(f"Flaky without any patch: {', '.join(sorted(judge.suite.flaky)[:10])}."))
