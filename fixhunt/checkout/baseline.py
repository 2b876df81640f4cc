"""The two runs of the unmodified project, and the reasons to stop after them."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future

from fixhunt.checkout.environment import Environment
from fixhunt.checkout.options import Options
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.sandbox.command import Network
from fixhunt.trial.reference import Reference
from fixhunt.trial.trials import Trials

BASELINE_TIMEOUT_SECONDS = 1800

_NOT_STARTED = (126, 127)
_REMEDY = "Check the command with --run, and install what it needs with --setup."
STOPPED_EARLY = re.compile(r"stopping after \d+ failures")
_REFUSED = re.compile(
    r"(?i)connection refused|ECONNREFUSED|could not connect to|can't connect to|failed to connect"
)


def start_baselines(trials: Trials) -> list[Future[Observation]]:
    return [trials.start({}, repeat=repeat) for repeat in (0, 1)]


def take_baselines(trials: Trials) -> tuple[Observation, Observation]:
    first, second = (run.result() for run in start_baselines(trials))
    if trials.workspace.layer.environments and _tried_to_write(first):
        # Copying the environments for every run is slow, so it waits for a command that needs it.
        trials.workspace.layer = trials.workspace.layer.copied_whole()
        trials.forget()
        return take_baselines(trials)
    return first, second


def working_baselines(trials: Trials, environment: Environment[Options]) -> tuple[Observation, Observation]:
    """The baselines of the first recipe whose tests really run. The trials are left with its command."""
    while True:
        baselines = take_baselines(trials)
        try:
            for run in baselines:
                require_a_real_run(run, environment.language, trials)
            return baselines
        except FixhuntError as failure:
            environment.give_up_recipe(failure)
        environment.prepared  # noqa: B018  (runs the next recipe's set-up)
        trials.switch_to(environment.shell, environment.command)


def timeout_after(baselines: Iterable[Observation]) -> float:
    return 10 + 8 * max(run.seconds for run in baselines)


def remarks_on(reference: Reference, trials: Trials) -> Iterator[str | None]:
    run = reference.observation
    if run.exit and not reference.per_test:
        yield f"The command already fails without any fix (exit status {run.exit})."
    if skipped := sum(outcome is Outcome.SKIPPED for outcome in run.outcomes.values()):
        yield f"Skipped before any fix: {skipped:,} of {len(run.outcomes):,} tests. --env passes variables."
    if STOPPED_EARLY.search(run.stdout):
        yield "The tests stop at a failure that is there before any fix, so the later ones never ran."
    yield _network_hint(run, trials)


def _network_hint(run: Observation, trials: Trials) -> str | None:
    confined = trials.workspace.sandbox.isolated and trials.shell.network is not Network.HOST
    if confined and run.exit and _REFUSED.search(run.stdout + run.stderr):
        return "A connection was refused. If the tests need a local service, pass --host-net in a terminal."
    return None


def output_tail(run: Observation) -> str:
    return "\n".join((run.stdout + run.stderr).splitlines()[-40:])[-4000:]


def _tried_to_write(run: Observation) -> bool:
    return run.exit != 0 and "read-only file system" in (run.stdout + run.stderr).lower()


def require_a_real_run(run: Observation, language: Language, trials: Trials) -> None:
    remedy = _network_hint(run, trials) or _REMEDY
    if run.timed_out:
        cause, remedy = f"did not end within {trials.timeout:g} s", "Raise --timeout, or run fewer tests."
    elif run.exit is None:
        cause, remedy = "was stopped at one of the sandbox's limits", "`fixhunt doctor` lists them."
    elif Outcome.PASSED in run.outcomes.values():
        return
    elif run.outcomes:
        cause = "passed no test"
    elif language.no_tests.search(run.stdout + run.stderr):
        cause = "ran no test"
    elif run.exit in _NOT_STARTED or (run.exit and language.build_error.search(run.stdout + run.stderr)):
        cause = f"failed with exit status {run.exit} before running anything"
    else:
        return
    raise FixhuntError(f"On the unmodified project, the command {cause}.", remedy, output_tail(run))
