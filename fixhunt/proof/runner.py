"""Running something other than the tests in a copy of the project, with no network."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation
from fixhunt.languages.examiner import EvidenceProgram
from fixhunt.sandbox.command import Network
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import EXCHANGE, PROJECT
from fixhunt.trial.trials import leave_request, written_reports

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Ran:
    observation: Observation
    reports: Mapping[str, bytes]  # by name, the files that it left in the exchange folder
    files: Changes  # those that were asked for, as it left them


@dataclass(frozen=True, slots=True)
class ProgramRunner:
    """Runs programs in the environment that the tests have. Any thread may use it."""

    environment: Environment
    jobs: int  # runs side by side
    programs: str | None = None  # a folder that goes first on PATH

    def run(self, program: EvidenceProgram, *, timeout: float, read_back: Iterable[str] = ()) -> Ran:
        shell = replace(self.environment.shell, network=Network.OFF, skips_lint=False)
        with self.environment.workspace.copy(program.changes) as copy:
            env = {}
            if program.request is not None:
                leave_request(copy, program.request)
                env["FIXHUNT_EXCHANGE"] = str(copy.inside(EXCHANGE))
                env["FIXHUNT_HOOKS"] = str(shell.hooks(copy)[self.environment.language.name])
            if self.programs:
                env["PATH"] = f"{copy.cwd / self.programs}:{shell.environment(copy)['PATH']}"
            done = shell.run(copy, program.command, timeout=timeout, env=env | dict(program.env))
            reports = written_reports(copy)
            files = {file: copy.read_back(file) for file in read_back}
            root = str(copy.inside(PROJECT))
        # Nothing else is masked, since a witness's output is shown as what a person will see.
        stdout, stderr = (
            stream.decode(errors="backslashreplace").replace(root, ".")
            for stream in (done.stdout, done.stderr)
        )
        return Ran(Observation(done.exit, stdout, stderr, done.timed_out, done.seconds), reports, files)

    def side_by_side(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        pool = ThreadPoolExecutor(self.jobs)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # after Ctrl-C, closing the sandbox ends them
