"""Is this checkout slower, or larger in memory, than an earlier commit? The two take turns. Linux only."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import platformdirs
from uv import find_uv_bin

from bench.generated import RUFF, SITES_PER_FILE, Plan, generated
from bench.projects import DEFAULT_LIST, load_projects
from bench.scale import FILES
from bench.subject import FIXHUNT, Subject, prepare

CHECKOUT = Path(__file__).resolve().parents[1]
WORK = platformdirs.user_cache_path("fixhunt-bench")
MOST = 1.1  # times the earlier commit's figure
_HUNT = ["hunt", "--tool", "ruff", "--tool-version", RUFF, "--n", "0", "--no-judge", "--no-upstream"]


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    arguments: Sequence[str]
    environ: Mapping[str, str]
    new_flags: Sequence[str] = ()  # with which a scan does only what it did before they existed


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    megabytes: float  # of the largest process


@click.command()
@click.argument("commit")
@click.option("--pairs", default=3, help="How many turns count, after one that fills the caches.")
@click.option("--only", default="", metavar="TEXT", help="Only the cases with this in their name.")
@click.option("--projects", default=DEFAULT_LIST, type=click.Path(exists=True, path_type=Path))
def main(commit: str, pairs: int, only: str, projects: Path) -> None:
    """Run the same commands with this checkout and with COMMIT. Exits with 1 if one is 10% worse."""
    earlier = _installed(commit)
    print(f"| case | seconds | seconds at {commit} | time, as a ratio | memory, as a ratio |")
    print("|---" * 5 + "|")
    ratios = [_compare(case, earlier, pairs) for case in _cases(projects) if only in case.name]
    if not ratios:
        raise click.UsageError(f"No case has {only} in its name.")
    sys.exit(1 if max(ratios) > MOST else 0)


def _installed(name: str) -> str:
    """The `fixhunt` command of that commit, with its own locked dependencies on this Python."""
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
    return str(folder / ".venv/bin/fixhunt")


def _cases(projects: Path) -> Iterator[Case]:
    yield Case("`fixhunt --help`", ["--help"], os.environ)
    shop = CHECKOUT / "examples/shop"
    yield Case("`fixhunt risk`", ["risk", "--dir", str(shop), "--tool-version", RUFF], os.environ)
    yield Case("a hunt of SIM118", [*_HUNT, "--rule", "SIM118"], os.environ)
    for project in load_projects(projects):
        subject = prepare(project, WORK)
        name = f"{project.name} with {project.tool}"
        if project.clean_rules:
            yield _scan(f"{name}, clean set", subject, project.clean_rules)
        yield _scan(f"{name}, all rules", subject, subject.all_rules)
    with generated(Plan(FILES * SITES_PER_FILE, culprits=1, seed=FILES)) as subject:
        yield _scan(f"{FILES:,} generated files, one culprit", subject, subject.all_rules)


def _scan(name: str, subject: Subject, rules: Sequence[str]) -> Case:
    _, *arguments = replace(subject, mode=()).scan_command(rules)
    return Case(name, arguments, subject.environ, subject.mode)


def _compare(case: Case, earlier: str, pairs: int) -> float:
    """Print the case's row, and return the worse of its two ratios."""
    known = subprocess.run([earlier, "scan", "--help"], capture_output=True, text=True, check=True).stdout
    ours = [FIXHUNT, *case.arguments, *case.new_flags]
    theirs = [earlier, *case.arguments, *(flag for flag in case.new_flags if flag in known)]
    with TemporaryDirectory() as homes:
        turns = [
            (_cost(ours, case, Path(homes, "ours")), _cost(theirs, case, Path(homes, "theirs")))
            for _ in range(pairs + 1)
        ][1:]
    seconds = [median(cost.seconds for cost in side) for side in zip(*turns, strict=True)]
    of_time = median(new.seconds / old.seconds for new, old in turns)
    of_memory = median(new.megabytes / old.megabytes for new, old in turns)
    print(
        f"| {case.name} | {seconds[0]:.2f} | {seconds[1]:.2f} | {of_time:.2f} | {of_memory:.2f} |", flush=True
    )
    return max(of_time, of_memory)


def _cost(command: Sequence[str], case: Case, home: Path) -> Cost:
    # GNU time forks the command from a small process, so the peak is not that of this one.
    timed = ["/usr/bin/time", "--quiet", "--format=%M", *command]
    environ = {**case.environ, "FIXHUNT_HOME": str(home)}
    started = time.perf_counter()
    done = subprocess.run(timed, env=environ, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        raise click.ClickException(f"{case.name} did not decide with {command[0]}:\n{done.stderr[-2000:]}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


if __name__ == "__main__":
    main()
