"""A trial turns changes into an observation. It is memoized, and counted against a budget."""

import hashlib
import json
import math
import os
import select
import stat
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation
from fixhunt.languages.outcomes import WATCHING, read_cases, read_outcomes
from fixhunt.languages.runners import JUNIT_PIPE, Invocation, arm_runners
from fixhunt.trial.layer import EXCHANGE, PROJECT
from fixhunt.trial.normalize import normalize, steady_id
from fixhunt.trial.shell import Shell
from fixhunt.trial.workspace import Copy, Workspace

REQUEST = "request.json"
KEPT_WHEN_CUT_OFF = 64 * 1024  # of a run that never ended, whose output is shown but not compared


class OutOfBudgetError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Probed:
    observation: Observation
    reports: Mapping[str, bytes] = field(default_factory=dict)


class Trials:
    def __init__(
        self,
        workspace: Workspace,
        shell: Shell,
        command: str,
        *,
        timeout: float,
        budget: int,
        pool: ThreadPoolExecutor,
        on_run: Callable[[int], None],
        seconds_left: Callable[[], float] = lambda: math.inf,
    ) -> None:
        self.workspace = workspace
        self.command = command
        self.timeout = timeout
        self._budget = budget
        self.runs = 0
        self.shell = shell
        self._pool = pool
        self._on_run = on_run
        self._memo: dict[tuple[bytes, frozenset[str] | None, int], Future[Observation]] = {}
        self._granted = 0
        self._held_back = 0
        self._seconds_left = seconds_left
        self._seconds_of_a_run = 0.0  # the last one of all tests that ended by itself
        self.ran_out_of_time = False
        self._lock = threading.Lock()

    @contextmanager
    def holding_back_one_run(self) -> Iterator[None]:
        """Keep one run in reserve, so that a search that can't finish still has one for a patch."""
        self._held_back += 1
        try:
            yield
        finally:
            self._held_back -= 1

    def start(
        self,
        changes: Changes,
        only: frozenset[str] | None = None,
        repeat: int = 0,
        *,
        timeout: float | None = None,
    ) -> Future[Observation]:
        """Run all tests, or `only` these. Another `repeat` number is another run of the same."""
        key = _digest(changes), only, repeat
        if key not in self._memo:
            self._spend()
            self._memo[key] = self._pool.submit(
                lambda: self._run(changes, only, timeout or self.timeout).observation
            )
        return self._memo[key]

    def probe(
        self,
        changes: Changes,
        env: Mapping[str, str],
        request: object = None,
        only: frozenset[str] | None = None,
    ) -> Future[Probed]:
        """One instrumented run. It is slower than the rest, and is never compared with them."""
        self._spend()
        return self._pool.submit(self._run, changes, only, 2 * self.timeout, env, request)

    def watch(self, changes: Changes, only: frozenset[str] | None = None) -> Future[Probed]:
        """One more run, in which the runners also tell what each failing test raised."""
        self._spend()
        return self._pool.submit(self._run, changes, only, self.timeout, WATCHING)

    def elsewhere(self, workspace: Workspace) -> "Trials":
        """The same command in another workspace. Its runs are counted here too."""
        return Trials(
            workspace,
            self.shell,
            self.command,
            timeout=self.timeout,
            budget=self._budget - self._granted,
            pool=self._pool,
            on_run=lambda _: self._count_a_run(),
        )

    def switch_to(self, shell: Shell, command: str) -> None:
        """Go on with another command, of which nothing is known yet."""
        self.shell, self.command = shell, command
        self.forget()

    def forget(self) -> None:
        self._memo.clear()

    def allow_longer(self, timeout: float) -> None:
        """Raise the limit of a run. Those that the old one stopped are made again when asked for."""
        if timeout > self.timeout:
            self.timeout = timeout
            stopped = [key for key, run in self._memo.items() if run.done() and run.result().timed_out]
            for key in stopped:
                del self._memo[key]

    def seconds_for(self, runs: float) -> float:
        """An estimate, for runs of all tests one after another."""
        return runs * self._seconds_of_a_run

    def _spend(self) -> None:
        if self._granted + self._held_back >= self._budget:
            raise OutOfBudgetError
        # Time for this run, for those that are held back, and for the linter's work between them.
        if self._held_back and self._seconds_left() < self.seconds_for(1.5 + self._held_back):
            self.ran_out_of_time = True
            raise OutOfBudgetError
        self._granted += 1

    def _count_a_run(self) -> None:
        with self._lock:
            self.runs += 1
            self._on_run(self.runs)

    def _run(
        self,
        changes: Changes,
        only: frozenset[str] | None,
        timeout: float,
        env: Mapping[str, str] | None = None,
        request: object = None,
    ) -> Probed:
        with self.workspace.copy(changes) as copy:
            self._count_a_run()
            leave_request(copy, request)
            environ = self.shell.environment(copy) | dict(env or {})
            call = arm_runners(
                Invocation(self.command, environ, self.shell.hooks(copy), copy.inside(EXCHANGE)), only
            )
            with gathering(copy.mirror.top / EXCHANGE / JUNIT_PIPE) as piped:
                done = self.shell.run(copy, call.command, timeout=timeout, env=call.env)
            reports = written_reports(copy) | {JUNIT_PIPE: copy.steady(bytes(piped))}
            root, usual_root = str(copy.inside(PROJECT)), str(self.workspace.mount_at)
        # Whoever reads a report later can't know which copy it came from.
        renaming = os.fsencode(root), os.fsencode(usual_root)
        reports = {name: report.replace(*renaming) for name, report in reports.items()}
        if only is None and env is None and done.exit is not None:
            self._seconds_of_a_run = done.seconds
        kept = KEPT_WHEN_CUT_OFF if done.exit is None else None
        stdout, stderr = (normalize(stream[:kept], root) for stream in (done.stdout, done.stderr))
        if done.limit_hit:
            stderr += f"\n[stopped: it {done.limit_hit}]\n"
        outcomes = read_outcomes(reports, stdout, lambda test: steady_id(test, usual_root))
        cases = read_cases(reports)
        return Probed(
            Observation(done.exit, stdout, stderr, done.timed_out, done.seconds, outcomes, cases), reports
        )


def _digest(changes: Changes) -> bytes:
    digest = hashlib.sha256()
    for path, content in sorted(changes.items()):
        digest.update(f"{path!r} {content is not None and len(content)}\n".encode() + (content or b""))
    return digest.digest()


MAX_BYTES = 256 * 1024 * 1024


@contextmanager
def gathering(pipe: Path) -> Iterator[bytearray]:
    """Collect what is written to a named pipe: every report, where a file would keep only the last."""
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
    stop, signal = os.pipe()
    gathered = bytearray()

    def drain() -> None:
        while reader in select.select([reader, stop], [], [])[0]:
            with suppress(BlockingIOError):
                gathered.extend(os.read(reader, 1 << 16)[: MAX_BYTES - len(gathered)])

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        yield gathered
    finally:
        os.close(signal)
        thread.join()
        os.close(reader)
        os.close(stop)


def leave_request(copy: Copy, request: object) -> None:
    """Put what a hook is asked to do into the exchange folder."""
    if request is not None:
        (copy.mirror.top / EXCHANGE / REQUEST).write_text(json.dumps(request))


def written_reports(copy: Copy) -> dict[str, bytes]:
    """By name, what the hooks left in the exchange folder; by path, any XML file that the run wrote."""
    reports, room = {}, MAX_BYTES
    for path in sorted(copy.mirror.written()):
        if path == f"{EXCHANGE}/{REQUEST}":
            continue
        if path.startswith(f"{EXCHANGE}/") or path.endswith(".xml"):
            file = copy.mirror.top / path
            status = file.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= room:
                room -= status.st_size
                with suppress(PermissionError):
                    reports[path.removeprefix(f"{EXCHANGE}/")] = copy.steady(file.read_bytes())
    return reports
