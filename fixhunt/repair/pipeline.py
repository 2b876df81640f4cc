"""A repair from a reported error to a verified patch."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.repair import RepairResult
from fixhunt.domain.result import Problem
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.registry import language_named
from fixhunt.llm.models import Models
from fixhunt.planning.config import parse_config, project_config
from fixhunt.planning.options import CheckoutOptions
from fixhunt.planning.plan import language_of, with_config
from fixhunt.project import Project
from fixhunt.repair.dialogue import Dialogue
from fixhunt.repair.lint import ProjectLint, open_lint
from fixhunt.repair.reported import Reported
from fixhunt.repair.sources import Sources
from fixhunt.repair.steps import Steps
from fixhunt.repair.suite import Suite, require_a_footing
from fixhunt.sandbox import sandbox_problem
from fixhunt.sandbox.command import Network
from fixhunt.settings import Settings
from fixhunt.trial.baseline import BASELINE_TIMEOUT_SECONDS, working_baselines
from fixhunt.trial.environment import Environment
from fixhunt.trial.opening import confinement_note, open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder
from fixhunt.trial.trials import Trials

_SIDE_BY_SIDE = 2


def repair(
    event: ErrorEvent,
    options: CheckoutOptions,
    settings: Settings,
    models: Models,
    progress: Progress | None = None,
) -> RepairResult:
    """Never raises FixhuntError: it becomes the result's `problem`, beside whatever was learned."""
    started, record = time.monotonic(), ResultBuilder(progress or Progress(), RepairResult())
    try:
        _require_the_means(event, options, models)
        _repair(event, options, settings, models, record)
    except FixhuntError as error:
        record.update(problem=Problem.of(error))
    except OSError as error:
        remedy = "Check free disk space and permissions."
        record.update(problem=Problem(f"The repair could not go on: {error}", remedy))
    result = record.result
    spend = replace(models.spend, sandbox_runs=result.runs)
    return replace(result, seconds=time.monotonic() - started, notes=result.notes + models.notes, spend=spend)


def _require_the_means(event: ErrorEvent, options: CheckoutOptions, models: Models) -> None:
    if not models.has(Role.MID):
        raise FixhuntError(
            "Repair is off, since no model is configured.",
            "Turn it on by setting FIXHUNT_MODEL to a LiteLLM model name, along with that provider's key.",
        )
    if not (event.exception_class or event.message):
        raise FixhuntError("The error names neither an exception class nor a message to reproduce.")
    if not (options.no_sandbox or options.service) and (problem := sandbox_problem()):
        raise FixhuntError(
            f"A model's code runs only in a sandbox, and there is none. {problem.cause}",
            f"{problem.remedy} Or pass --no-sandbox, to run it with all of your own access.",
        )


def _repair(
    event: ErrorEvent,
    asked: CheckoutOptions,
    settings: Settings,
    models: Models,
    record: ResultBuilder[RepairResult],
) -> None:
    project, progress = Project.at(asked.directory), record.progress
    config = parse_config(asked.service.config or "") if asked.service else project_config(project)
    options = with_config(asked, config)
    progress.stage("Copying the project")
    with open_workspace(options, project, settings) as workspace:
        record.note(confinement_note(options, workspace))
        sources = Sources.of(workspace, options.can_patch)
        published_as = PackageJson.parse(sources.text("package.json") or "").name
        reported = Reported(event, sources.files, [published_as])
        if place := reported.place:
            progress.chose("error", f"{place.file}:{place.line}" if place.line else place.file, "")
        else:
            record.note(
                "No frame of the error is in the project, so only its class and message were matched."
            )
        suspects = [place.file] if place else sorted(sources.files)
        language = language_named(event.language) if event.language else language_of(suspects, settings)[0]
        environment = Environment(asked, options, settings, language, workspace, progress, record.commands)
        environment.command  # noqa: B018  (refuses before a set-up that would be for nothing)
        lint = _open_lint(environment, suspects)
        # An error's message can steer the model, whose code must then have nowhere to send the source.
        network = asked.network or (Network.OUTBOUND if config.network else Network.OFF)
        with _trials(environment, network, record) as trials:
            progress.stage("Running the tests on the unmodified project")
            working_baselines(trials, environment, require_a_footing)
            suite = Suite(trials, language, options.timeout)
            dialogue = Dialogue(models, reported, trials.command, settings.llm.max_retries + 1, progress)
            Steps(sources, suite, lint, dialogue, record).take()


def _open_lint(environment: Environment[CheckoutOptions], files: list[str]) -> ProjectLint | None:
    options = environment.options
    lint = open_lint(
        environment.workspace,
        environment.settings,
        files,
        prepared=environment.prepared,
        own=options.service is None,
        tool=options.tool,
        tool_version=options.tool_version,
    )
    if lint:
        environment.progress.chose("linter", f"{lint.tool.id} {lint.tool.version}", lint.tool.origin)
    return lint


@contextmanager
def _trials(
    environment: Environment[CheckoutOptions], network: Network, record: ResultBuilder[RepairResult]
) -> Iterator[Trials]:
    """Tries and reductions are counted, which bounds the runs without a budget of their own."""
    # Runs on the host's network would fight over its ports and databases.
    pool = ThreadPoolExecutor(1 if network is Network.HOST else _SIDE_BY_SIDE)
    trials = Trials(
        environment.workspace,
        replace(environment.shell, network=network),
        environment.command,
        timeout=environment.options.timeout or BASELINE_TIMEOUT_SECONDS,
        budget=sys.maxsize,
        pool=pool,
        on_run=lambda runs: record.progress.ran(runs, None),
    )
    try:
        yield trials
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        environment.workspace.sandbox.close()  # ends the runs that nobody waits for
        pool.shutdown()
        record.update(runs=trials.runs)
