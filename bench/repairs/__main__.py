"""Runs the repair benchmark, and prints a Markdown table."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from bench.repairs.bugs import Specimen, load_bugs, specimen
from bench.repairs.judging import flaws, score
from bench.subject import WORK
from fixhunt.domain.spend import Role, Usage
from fixhunt.errors import FixhuntError
from fixhunt.settings import load_settings

LIST = load_bugs()


@click.command()
@click.option(
    "--bug",
    "ids",
    type=click.Choice([bug.id for bug in LIST.bugs]),
    metavar="ID",
    multiple=True,
    help="Only this bug. Repeatable.",
)
@click.option("--validate", is_flag=True, help="Check the bugs themselves. Needs no model.")
@click.option(
    "--work",
    default=WORK,
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where the packages are kept between runs.",
)
def main(ids: Sequence[str], validate: bool, work: Path) -> None:
    """Run `fixhunt fix` with your model, which costs money, on bugs planted in real packages.

    Exits with 1 if a patch is wrongly shipped or a bug is invalid, and with 2 if a repair couldn't decide.
    """

    def specimens() -> Iterable[Specimen]:
        for bug in LIST.bugs:
            if not ids or bug.id in ids:
                with specimen(bug, LIST.packages[bug.package], work) as made:
                    yield made

    try:
        sys.exit(_validate(specimens()) if validate else _measure(specimens()))
    except FixhuntError as error:
        click.echo(f"{error.cause} {error.remedy}\n{error.detail}".strip(), err=True)
        sys.exit(2)


def _validate(specimens: Iterable[Specimen]) -> int:
    click.echo("| bug | verdict |\n|---|---|")
    valid = []
    for each in specimens:
        found = "; ".join(flaws(each))
        valid.append(not found)
        click.echo(f"| {each.bug.id} | {found or 'valid'} |")
    click.echo(f"\n{sum(valid)} of {len(valid)} bugs are valid.")
    return 0 if all(valid) else 1


def _measure(specimens: Iterable[Specimen]) -> int:
    llm = load_settings().llm
    if not (models := sorted({name for role in Role if (name := llm.name(role))})):
        raise FixhuntError("No model is set.", "Set FIXHUNT_MODEL, or pass --validate.")
    click.echo(f"Models: {', '.join(models)}\n")
    click.echo("| bug | reproduced | fixed | wrongly shipped | dollars |\n|---|---|---|---|---|")
    scores = []
    for each in specimens:
        scores.append(result := score(each))
        marks = [
            "yes" if mark else "no" for mark in (result.reproduced, result.fixed, result.wrongly_shipped)
        ]
        click.echo(f"| {each.bug.id} | {' | '.join(marks)} | {_dollars([result.report.spend])} |")
        if result.report.error:
            click.echo(f"{each.bug.id} could not be decided: {result.report.error}", err=True)
    reproduced, fixed = sum(each.reproduced for each in scores), sum(each.fixed for each in scores)
    wrong = sum(each.wrongly_shipped for each in scores)
    click.echo(
        f"| all {len(scores)} | {reproduced} | {fixed}"
        f" | {wrong} | {_dollars([each.report.spend for each in scores])} |"
    )
    return 1 if wrong else 2 if any(each.report.error for each in scores) else 0


def _dollars(spends: Sequence[Usage]) -> str:
    total = sum(spends, Usage())
    return "unknown" if total.unpriced else f"{total.dollars:.3f}"


if __name__ == "__main__":
    main()
