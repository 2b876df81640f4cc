"""Is this checkout slower, or larger in memory, than an earlier commit? The two take turns. Linux only."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from uv import find_uv_bin

from bench.generated import RUFF, SITES_PER_FILE, Plan, generated
from bench.projects import DEFAULT_LIST, Project, load_projects
from bench.scale import FILES
from bench.subject import WORK, Subject, prepare

CHECKOUT = Path(__file__).resolve().parents[1]
MOST = 1.1  # times the earlier commit's figure
_HUNT = ["hunt", "--tool", "ruff", "--tool-version", RUFF, "--n", "0", "--no-judge", "--no-upstream"]
_RISK = ["risk", "--dir", str(CHECKOUT / "examples/shop"), "--tool-version", RUFF]


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    megabytes: float | None = None  # of the largest process


Turn = Callable[[Path], Cost]  # given a checkout
Case = Callable[["Turns"], Sequence[tuple[Cost, Cost]]]


@dataclass(frozen=True, slots=True)
class Turns:
    earlier: Path  # its checkout
    pairs: int

    def take(self, turn: Turn, *, warm_up: bool = True) -> list[tuple[Cost, Cost]]:
        """Ours and theirs, for each pair."""
        costs = [(turn(CHECKOUT), turn(self.earlier)) for _ in range(self.pairs + warm_up)]
        return costs[warm_up:]


@click.command()
@click.argument("commit")
@click.option("--pairs", default=3, help="How many turns count, after one that fills the caches.")
@click.option("--only", default="", metavar="TEXT", help="Only the cases with this in their name.")
@click.option("--projects", default=DEFAULT_LIST, type=click.Path(exists=True, path_type=Path))
def main(commit: str, pairs: int, only: str, projects: Path) -> None:
    """Run the same commands with this checkout and with COMMIT. Exits with 1 if one is 10% worse."""
    cases = [(name, case) for name, case in _cases(projects) if only in name]
    if not cases:
        raise click.UsageError(f"No case has {only} in its name.")
    turns = Turns(_installed(commit), pairs)
    print(f"| case | seconds | seconds at {commit} | time, as a ratio | memory, as a ratio |")
    print("|---" * 5 + "|")
    ratios = [_print_row(name, case(turns)) for name, case in cases]
    sys.exit(1 if max(ratios) > MOST else 0)


def _installed(name: str) -> Path:
    """A checkout of that commit, with its own locked dependencies on this Python."""
    resolving = ["git", "rev-parse", "--short", "--verify", "--end-of-options", f"{name}^{{commit}}"]
    commit = subprocess.check_output(resolving, cwd=CHECKOUT, text=True).strip()
    folder = WORK / f"fixhunt-{commit}"
    if not folder.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
    python = os.path.realpath(sys.executable)
    sync = [find_uv_bin(), "sync", "--quiet", "--frozen", "--compile-bytecode", "--python", python]
    subprocess.run(sync, cwd=folder, check=True)
    subprocess.run([python, "-m", "compileall", "-q", "fixhunt", "ghapp", "jobs"], cwd=folder, check=True)
    (folder / ".cache").unlink(missing_ok=True)
    (folder / ".cache").symlink_to(CHECKOUT / ".cache")  # where script/bootstrap put RabbitMQ
    return folder


def _cases(projects: Path) -> Iterator[tuple[str, Case]]:
    yield "`fixhunt --help`", Command(["--help"]).compare
    yield "`fixhunt risk`", Command(_RISK).compare
    hunt = [*_HUNT, "--rule", "SIM118"]
    yield "`fixhunt risk`, with a database", Command(_RISK, before=hunt).compare
    yield "a hunt of SIM118", Command(hunt).compare
    for project in load_projects(projects):
        name = f"{project.name} with {project.tool}"
        if project.clean_rules:
            yield f"{name}, clean set", partial(_real, project, project.clean_rules)
        yield f"{name}, all rules", partial(_real, project, ())
    yield f"{FILES:,} generated files, one culprit", _generated
    for name, figure in _SERVICE.items():
        yield f"the service, {name}", figure.compare


def _real(project: Project, rules: Sequence[str], turns: Turns) -> list[tuple[Cost, Cost]]:
    subject = prepare(project, WORK)
    return _scan(subject, rules or subject.all_rules).compare(turns)


def _generated(turns: Turns) -> list[tuple[Cost, Cost]]:
    with generated(Plan(FILES * SITES_PER_FILE, culprits=1, seed=FILES)) as subject:
        return _scan(subject, subject.all_rules).compare(turns)


def _scan(subject: Subject, rules: Sequence[str]) -> "Command":
    _, *arguments = replace(subject, mode=()).scan_command(rules)
    return Command(arguments, subject.environ, subject.mode)


@dataclass(frozen=True, slots=True)
class Command:
    """A call of `fixhunt`. Each checkout has a home of its own, which is empty at first."""

    arguments: Sequence[str]
    environ: Mapping[str, str] = field(default_factory=os.environ.copy)
    new_flags: Sequence[str] = ()  # with which a scan does only what it did before they existed
    before: Sequence[str] = ()  # a call that fills the home

    def compare(self, turns: Turns) -> list[tuple[Cost, Cost]]:
        with TemporaryDirectory() as homes:
            return turns.take(partial(self._turn, Path(homes)))

    def _turn(self, homes: Path, checkout: Path) -> Cost:
        fixhunt = checkout / ".venv/bin/fixhunt"
        home = homes / ("ours" if checkout == CHECKOUT else "theirs")
        environ = {**self.environ, "FIXHUNT_HOME": str(home)}
        if self.before and not home.exists():
            _cost([str(fixhunt), *self.before], environ)
        flags = _known(self.new_flags, str(fixhunt), "scan", cwd=checkout)
        return _cost([str(fixhunt), *self.arguments, *flags], environ)


def _known(flags: Sequence[str], *command: str, cwd: Path) -> list[str]:
    """Those of the flags that this command has."""
    return [flag for flag in flags if flag in _help_of(command, cwd)]


@cache
def _help_of(command: tuple[str, ...], cwd: Path) -> str:
    return subprocess.check_output([*command, "--help"], cwd=cwd, text=True)


def _cost(command: Sequence[str], environ: Mapping[str, str]) -> Cost:
    # GNU time forks the command from a small process, so the peak is not that of this one.
    timed = ["/usr/bin/time", "--quiet", "--format=%M", *command]
    started = time.perf_counter()
    done = subprocess.run(timed, env=environ, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise click.ClickException(f"{' '.join(command[:2])} did not decide:\n{done.stderr[-2000:]}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


@dataclass(frozen=True, slots=True)
class Figure:
    """A time that each checkout's own benchmark measures, read from the table that it prints."""

    benchmark: str
    cells: str  # a pattern, whose groups are numbers
    seconds: Callable[[float], float]  # from the sum of those numbers
    new_flags: Sequence[str] = ()

    def compare(self, turns: Turns) -> list[tuple[Cost, Cost]]:
        return turns.take(self._turn, warm_up=False)

    def _turn(self, checkout: Path) -> Cost:
        command = [str(checkout / ".venv/bin/python"), "-m", *self.benchmark.split()]
        command += _known(self.new_flags, *command, cwd=checkout)
        done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
        numbers = [number for row in re.finditer(self.cells, done.stdout) for number in row.groups()]
        if not numbers or "Traceback" in done.stderr or "Error:" in done.stderr:
            raise click.ClickException(f"{self.benchmark} failed in {checkout}:\n{done.stderr[-2000:]}")
        return Cost(self.seconds(sum(float(number.replace(",", "")) for number in numbers)))


_SERVICE = {
    "from a delivery to a finished check run": Figure(
        "bench.load delay", r"([\d.]+) s more than the scan's ([\d.]+) s", float, ["--tests-only"]
    ),
    "1,000 deliveries": Figure(
        "bench.load rate", r"deliveries a second \| ([\d,]+)", lambda rate: 1000 / rate
    ),
    "four scans on four workers": Figure("bench.load scaling", r"times: ([\d.]+) s", float, ["--tests-only"]),
    "10,000 errors from RabbitMQ": Figure(
        "bench.intake", r"stored a second \| ([\d,]+)", lambda rate: 1e4 / rate
    ),
    "each page of findings once": Figure(
        "bench.pages", r"([\d.]+) \| (?:met|MISSED) \|", lambda ms: ms / 1000
    ),
}


def _print_row(name: str, pairs: Sequence[tuple[Cost, Cost]]) -> float:
    """Return the worse of the row's two ratios."""
    ours, theirs = (median(cost.seconds for cost in side) for side in zip(*pairs, strict=True))
    of_time = median(new.seconds / old.seconds for new, old in pairs)
    of_memory = [new.megabytes / old.megabytes for new, old in pairs if new.megabytes and old.megabytes]
    memory = f"{median(of_memory):.2f}" if of_memory else ""
    print(f"| {name} | {ours:.2f} | {theirs:.2f} | {of_time:.2f} | {memory} |", flush=True)
    return max(of_time, median(of_memory or [0]))


if __name__ == "__main__":
    main()
