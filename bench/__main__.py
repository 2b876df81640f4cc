"""Runs the benchmarks, on real projects and on generated ones, and prints a Markdown table.

A new benchmark is a function that yields measures, named here. A new ecosystem is a class in ecosystems.py.
"""

import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from bench.answers import check_answers
from bench.culprits import measure_culprits, measure_real_culprits
from bench.ecosystems import ECOSYSTEMS
from bench.evidence import measure_evidence
from bench.flaky import measure_flaky
from bench.measure import Measure
from bench.memory import measure_memory
from bench.projects import DEFAULT_LIST, Project, load_projects
from bench.sandboxes import measure_demo, measure_sandboxes
from bench.scale import measure_growth, measure_scale
from bench.slips import measure_slips
from bench.speed import measure_help, measure_speed
from bench.subject import WORK, Subject, prepare
from fixhunt.errors import FixhuntError

ON_REAL: dict[str, Callable[[Subject], Iterator[Measure]]] = {
    "answers": check_answers,
    "culprits": measure_real_culprits,
    "speed": measure_speed,
    "memory": measure_memory,
    "evidence": measure_evidence,
    "slips": measure_slips,
    "sandboxes": measure_sandboxes,
}
# Each takes --quick.
ON_GENERATED: dict[str, Callable[[bool], Iterator[Measure]]] = {
    "culprits": measure_culprits,
    "scale": measure_scale,
    "growth": measure_growth,
    "flaky": measure_flaky,
    "sandboxes": measure_demo,
}
BENCHMARKS = list(ON_REAL | ON_GENERATED)


@click.command()
@click.argument("file", default=DEFAULT_LIST, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--project", "names", metavar="NAME", multiple=True, help="Only this project. Repeatable.")
@click.option("--only", type=click.Choice(BENCHMARKS), multiple=True, help="Only this benchmark.")
@click.option(
    "--quick", is_flag=True, help="The smallest sizes, and the first project: a trial, not figures."
)
@click.option(
    "--work",
    default=WORK,
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where the projects are kept between runs.",
)
def main(file: Path, names: Sequence[str], only: Sequence[str], quick: bool, work: Path) -> None:
    """Measure fixhunt on the projects listed in FILE. Exits with 1 if a target is missed."""
    projects = _chosen(file, names)[: 1 if quick and not names else None]
    chosen = only or BENCHMARKS
    if names and not ON_REAL.keys() & chosen:
        raise click.UsageError(
            f"--project does not go with {', '.join(chosen)}, whose projects are generated."
        )
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| project | measure | value | target | met |\n|---|---|---|---|---|")
    met = [_print_row("", measure_help())] if "speed" in chosen else []
    on_real = [name for name in chosen if name in ON_REAL]
    for project in projects if on_real else ():
        label = f"{project.name} {project.version}, {project.tool}"
        met += _print_rows(label, _measures(project, on_real, work))
    for name in chosen:
        if name in ON_GENERATED and not names:
            met += _print_rows(f"generated: {name}", ON_GENERATED[name](quick))
    sys.exit(1 if False in met else 0)


def _chosen(file: Path, names: Sequence[str]) -> list[Project]:
    try:
        listed = [project for project in load_projects(file) if not names or project.name in names]
    except FixhuntError as error:
        raise click.UsageError(f"{error.cause}\n{error.detail}") from error
    projects = [project for project in listed if project.ecosystem in ECOSYSTEMS]
    if skipped := sorted({project.name for project in listed if project not in projects}):
        click.echo(f"Skipped, since their ecosystem is not supported: {', '.join(skipped)}", err=True)
    if (unknown := set(names) - {project.name for project in projects}) or not projects:
        raise click.UsageError(f"{file} has no such project to measure: {', '.join(unknown)}")
    return projects


def _measures(project: Project, benchmarks: Sequence[str], work: Path) -> Iterator[Measure]:
    subject = prepare(project, work)
    for name in benchmarks:
        yield from ON_REAL[name](subject)


def _print_rows(label: str, measures: Iterator[Measure]) -> Iterator[bool | None]:
    try:
        for measure in measures:
            yield _print_row(label, measure)
    except FixhuntError as error:
        click.echo(error.detail, err=True)
        yield _print_row(label, Measure("stopped", error.cause, met=False))


def _print_row(label: str, measure: Measure) -> bool | None:
    met = {True: "yes", False: "NO", None: ""}[measure.met]
    cells = [label, measure.what, measure.value, measure.target, met]
    print("|", " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells), "|", flush=True)
    return measure.met


if __name__ == "__main__":
    main()
