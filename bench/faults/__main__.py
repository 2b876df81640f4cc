"""Makes a fault run, and prints a Markdown table."""

import shutil
import sys
import tempfile
from pathlib import Path

import click

from bench.faults.plan import Plan
from bench.faults.run import run

FULL = Plan()


@click.command()
@click.option("--seed", default=FULL.seed, show_default=True)
@click.option("--commands", type=click.IntRange(1), default=FULL.commands, show_default=True)
@click.option("--sqlite", is_flag=True, help="Instead of PostgreSQL.")
def main(seed: int, commands: int, sqlite: bool) -> None:
    """Exits with 1, and keeps the logs, unless every command ends in exactly one completed check run."""
    folder = Path(tempfile.mkdtemp(prefix="faults-"))
    click.echo(f"The logs are in {folder}.", err=True)
    outcome = run(Plan(seed=seed, commands=commands, postgres=not sqlite), folder)
    failed = {name: count for name, count in outcome.calls.most_common() if name != "none"}
    rows = {
        "commands": commands,
        "acknowledged at first": sum(command.acknowledged for command in outcome.commands),
        "completed": sum(command.is_complete for command in outcome.commands),
        "faults": len(outcome.faults),
        "kills": ", ".join(f"{blow} {count}" for blow, count in sorted(outcome.blows.items())),
        "calls to GitHub": outcome.calls.total(),
        "failed calls": ", ".join(f"{name} {count}" for name, count in failed.items()),
        "jobs tried more than once": outcome.retried,
        "seconds": round(outcome.seconds),
    }
    print(
        "| measure | value |\n|---|---|", *(f"| {name} | {value} |" for name, value in rows.items()), sep="\n"
    )
    if outcome.faults:
        sys.exit("\n".join(outcome.faults))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
