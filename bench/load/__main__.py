"""Runs the real `fixhunt serve` against the GitHub stand-in, and prints a table."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from bench.load.delay import measure_delay
from bench.load.rate import measure_rate
from bench.load.scaling import measure_scaling
from bench.measure import Measure
from tests.standin.github import GitHub

PARTS = ("delay", "rate", "scaling")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--tests-only", is_flag=True, help="Time scans that gather no evidence beyond the tests.")
def main(parts: tuple[str, ...], tests_only: bool) -> None:
    """Measure these parts, or all. Exits with 1 if a target is missed."""
    measures: dict[str, Callable[[GitHub, Path], Iterator[Measure]]] = {
        "delay": partial(measure_delay, tests_only=tests_only),
        "rate": measure_rate,
        "scaling": partial(measure_scaling, tests_only=tests_only),
    }
    missed = False
    click.echo("| measure | value | target |\n|---|---|---|")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        GitHub(Path(folder, "github")) as github,
    ):
        for part in parts or PARTS:
            for each in measures[part](github, Path(folder)):
                click.echo(f"| {each.what} | {each.value} | {each.target}{' (missed)' * (not each.met)} |")
                missed |= not each.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
