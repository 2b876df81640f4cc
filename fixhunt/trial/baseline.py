"""The two runs of the unmodified project, and the reasons to stop after them."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Failure, Language, Recipe
from fixhunt.sandbox.command import Network, Sandbox
from fixhunt.trial.environment import Environment
from fixhunt.trial.reference import Reference
from fixhunt.trial.remedies import lacks_a_package, remedy_for
from fixhunt.trial.trials import Trials

_NOT_STARTED = (126, 127)
_LACKS_A_PROGRAM = re.compile(
    r"(?m)\b(?:ba|da)?sh: .*: (?:command )?not found$|could not find python interpreter"
)
_TESTS_IN_A_FILE = 10  # a file that can't be loaded counts as one failure, and hides about this many tests
_REMEDY = "Check the command with --run, and install what it needs with --setup."
_NO_TESTS = (
    "Name a command that finds the tests with --run. If there are none, name one that runs the program:"
    " its output is then compared."
)
_CRASH = re.compile(r"Traceback \(most recent call last\)|INTERNALERROR|Error while loading")
STOPPED_EARLY = re.compile(r"stopping after \d+ failures")
# tox takes an environment that it can't write to for one without an interpreter.
_COULD_NOT_WRITE = re.compile(r"(?i)read-only file system|not write-able|could not find python interpreter")
# How Landlock refuses the same. It also refuses a package that looks for the project beside its real place.
_DENIED = re.compile(r"(?i)permission denied")
_REFUSED = re.compile(
    r"(?i)connection refused|ECONNREFUSED|could not connect to|can't connect to|failed to connect"
)


@contextmanager
def open_trials(
    environment: Environment,
    *,
    network: Network,
    jobs: int,
    budget: int | None,
    seconds_left: Callable[[], float] = lambda: math.inf,
) -> Iterator[Trials]:
    """Runs of the environment's test command. At the end the sandbox is closed, and their count recorded."""
    record, pool = environment.record, ThreadPoolExecutor(jobs)
    trials = Trials(
        environment.workspace,
        replace(environment.shell, network=network),
        environment.require_command(),
        timeout=environment.plan.timeout.value,
        budget=sys.maxsize if budget is None else budget,
        pool=pool,
        on_run=lambda runs: record.progress.ran(runs, budget),
        seconds_left=seconds_left,
    )
    try:
        yield trials
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        environment.workspace.sandbox.close()  # ends the runs that nobody waits for
        pool.shutdown()
        record.update(runs=trials.runs)


def start_baselines(trials: Trials) -> list[Future[Observation]]:
    return [trials.start({}, repeat=repeat) for repeat in (0, 1)]


def take_baselines(trials: Trials) -> tuple[Observation, Observation]:
    first, second = (run.result() for run in start_baselines(trials))
    if trials.workspace.layer.environments and _tried_to_write(first, trials.workspace.sandbox):
        # Copying the environments for every run is slow, so it waits for a command that needs it.
        trials.workspace.layer = trials.workspace.layer.copied_whole()
        trials.forget()
        return take_baselines(trials)
    return first, second


def working_baselines(
    trials: Trials,
    environment: Environment,
    require: Callable[[Observation, Language, Trials], None] | None = None,
) -> tuple[Observation, Observation]:
    """The baselines of the first recipe whose tests really run. The trials are left with its command.

    A recipe that runs only a sliver of the tests is kept in reserve, in case no later one passes more.
    `require` raises an error for a run that is of no use at all.
    """
    reserve: dict[Recipe, int] = {}
    while True:
        baselines = take_baselines(trials)
        run = baselines[0]
        try:
            for run in baselines:
                (require or require_a_real_run)(run, environment.language, trials)
                if not environment.plan.run.value:
                    _require_no_crash(run, trials)
        except FixhuntError as unusable:
            error = unusable
        else:
            reserve[environment.recipe] = run.count(Outcome.PASSED)
            doubt = _doubt(run, environment.language)
            if not doubt:
                break
            error = FixhuntError(f"On the unmodified project, the command {doubt}.")
        try:
            if run.exit is None:  # another try would take as long
                raise error
            failure = Failure(run.stdout + run.stderr, in_setup=False, passed=run.count(Outcome.PASSED))
            environment.give_up_recipe(error, failure)
            _follow(trials, environment)
        except FixhuntError:
            if not reserve:
                raise
            break
    # Of equals, the last: it is the one without a doubt, if any is.
    best = max(reversed(reserve), key=reserve.__getitem__)
    if best != environment.recipe:
        environment.use(best)
        _follow(trials, environment)
    environment.record_commands(best)
    return take_baselines(trials)


def _require_no_crash(run: Observation, trials: Trials) -> None:
    """A detected runner that crashes before its first test would crash the same way after any fix."""
    output = run.stdout + run.stderr
    if not run.exit or run.outcomes:
        return
    remedy = _network_hint(run, trials) or remedy_for(output)
    if remedy or _CRASH.search(output):
        cause = (
            f"On the unmodified project, the command failed with exit status {run.exit} and named no test."
        )
        raise FixhuntError(cause, remedy or _REMEDY, output_tail(run))


def _follow(trials: Trials, environment: Environment) -> None:
    environment.set_up()
    trials.switch_to(replace(environment.shell, network=trials.shell.network), environment.require_command())


def _doubt(run: Observation, language: Language) -> str | None:
    """Why another recipe might do much better."""
    output = run.stdout + run.stderr
    if run.exit and not run.outcomes and not language.no_tests.search(output):
        return f"failed with exit status {run.exit} and named no test"
    if run.failures * _TESTS_IN_A_FILE > run.count(Outcome.PASSED) and lacks_a_package(output):
        return "lacks a package for many of its tests"
    return None


def timeout_after(baselines: Iterable[Observation]) -> float:
    return 10 + 8 * max(run.seconds for run in baselines)


def remarks_on(reference: Reference, trials: Trials) -> Iterator[str | None]:
    run = reference.observation
    if run.exit and not reference.per_test:
        yield f"The command already fails without any fix (exit status {run.exit})."
    if skipped := run.count(Outcome.SKIPPED):
        yield f"Skipped before any fix: {skipped:,} of {len(run.outcomes):,} tests. --env passes variables."
    if STOPPED_EARLY.search(run.stdout):
        yield "The tests stop at a failure that is there before any fix, so the later ones never ran."
    yield _network_hint(run, trials)


def _network_hint(run: Observation, trials: Trials) -> str | None:
    confined = trials.workspace.sandbox.confined and trials.shell.network is not Network.HOST
    if confined and run.exit and _REFUSED.search(run.stdout + run.stderr):
        return "A connection was refused. If the tests need a local service, pass --host-net in a terminal."
    return None


def output_tail(run: Observation) -> str:
    return "\n".join((run.stdout + run.stderr).splitlines()[-40:])[-4000:]


def _tried_to_write(run: Observation, sandbox: Sandbox) -> bool:
    output = run.stdout + run.stderr
    was_denied = sandbox.confined and not sandbox.can_mount and _DENIED.search(output)
    return run.exit != 0 and bool(was_denied or _COULD_NOT_WRITE.search(output))


def require_a_real_run(run: Observation, language: Language, trials: Trials) -> None:
    output = run.stdout + run.stderr
    remedy = None
    if run.timed_out:
        cause, remedy = f"did not end within {trials.timeout:g} s", "Raise --timeout, or run fewer tests."
    elif run.exit is None:
        cause, remedy = "was stopped at one of the sandbox's limits", "`fixhunt doctor` lists them."
    elif Outcome.PASSED in run.outcomes.values():
        return
    elif run.outcomes:
        cause = "passed no test"
    elif language.no_tests.search(output):
        cause, remedy = "ran no test", remedy_for(output) or _NO_TESTS
    elif run.exit in _NOT_STARTED or (
        run.exit and (language.build_error.search(output) or _LACKS_A_PROGRAM.search(output))
    ):
        cause = f"failed with exit status {run.exit} before running anything"
    else:
        return
    remedy = remedy or _network_hint(run, trials) or remedy_for(output) or _REMEDY
    raise FixhuntError(f"On the unmodified project, the command {cause}.", remedy, output_tail(run))
