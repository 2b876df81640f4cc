"""Times the pages of findings and rules with 10,000 findings and with 100,000, on SQLite.

Each request goes through the whole application, sign-in included. The two sizes take turns, so that other
load on the machine hits both alike.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import click
from flask.testing import FlaskClient

from bench.pages_data import RELEASES, REPOSITORIES, fill, rule_name
from fixhunt.domain.likelihood import IN_A_PROJECT
from fixhunt.github.users import Grant
from fixhunt.settings import load_settings
from ghapp.dashboard.access import sessions
from ghapp.dashboard.access.sessions import SESSION
from ghapp.web import create_app
from jobs.service import open_service_database

SIZES = (10_000, 100_000)
MOST_MS, MOST_RATIO = 200, 2
ROUNDS = 5
VIEWERS = {"operator": None, "member of 3": REPOSITORIES[49::100], "member of all": REPOSITORIES}
HOT = rule_name("ruff", 0)


def _list(**query: str) -> str:
    return f"/findings?{urlencode(query)}"


PAGES = {
    "first": "/findings",
    "deep": _list(after=json.dumps(["ruff", "RK", ""])),
    "deep, backwards": _list(before=json.dumps(["ruff", "RA1", ""])),
    "one linter, deep": _list(tool="ruff", after=json.dumps(["ruff", "RK", ""])),
    "one filter": _list(kind="fix-breaks-syntax"),
    "two filters": _list(release=RELEASES[-1], grade="real"),
    "four filters": _list(tool="ruff", release=RELEASES[1], kind="fix-changes-behavior", grade="real"),
    "filters, no match": _list(tool="ruff", kind="fix-breaks-build", grade="unclear"),
    "search, common": _list(q="print"),
    "search, in nearly all": _list(q="program"),
    "search, one sign": _list(q="%"),
    "search, a rule": _list(q=HOT),
    "search, rare": _list(q="m17.py"),
    "search, filtered": _list(q="print", tool="ruff", kind="fix-breaks-syntax"),
    "search, deep": _list(q="print", after="5000"),
    "search, no match": _list(q="nothing_like_this"),
    "the commonest rule": _list(tool="ruff", rule=HOT),
    "its largest group": _list(tool="ruff", rule=HOT, cause=IN_A_PROJECT),
    "one finding": "/findings/200",
    "linters": "/rules",
    "rules of ruff": "/rules/ruff",
    "overview": "/",
}


def clients(home: Path, size: int) -> dict[str, FlaskClient]:
    # No page asks Redis, so none is started.
    os.environ.update(FIXHUNT_HOME=str(home), REDIS_URL=f"unix://{home}/no-redis")
    os.environ.pop("DATABASE_URL", None)
    settings, is_new = load_settings(), not home.exists()
    database = open_service_database(settings)
    if is_new:
        fill(database, size)
    app, signed_in = create_app(settings), {}
    for name, ids in VIEWERS.items():
        grants = [Grant(each, f"acme/{each}", False) for each in ids or ()]
        signed_in[name] = app.test_client()
        signed_in[name].set_cookie(
            SESSION.name, sessions.begin(database, name, "unused" if ids else None, grants)
        )
    database.dispose()
    return signed_in


def timed(client: FlaskClient, path: str) -> tuple[float, float]:
    """CPU time and wall time, in milliseconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    if (status := client.get(path).status_code) != 200:
        raise click.ClickException(f"{path} answered with {status}.")
    return (time.process_time() - cpu) * 1000, (time.perf_counter() - wall) * 1000


def medians(both: list[FlaskClient], path: str) -> Iterator[tuple[float, float]]:
    _, *rounds = [[timed(client, path) for client in both] for _ in range(ROUNDS + 1)]
    for runs in zip(*rounds, strict=True):
        yield statistics.median(cpu for cpu, _ in runs), statistics.median(wall for _, wall in runs)


@click.command(help=__doc__)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the databases here, and use them again.")
def main(keep: Path | None) -> None:
    missed = 0
    with tempfile.TemporaryDirectory(prefix="fixhunt-pages-") as folder:
        sizes = [clients((keep or Path(folder)) / str(size), size) for size in SIZES]
        print("| page | viewer | CPU ms, 10,000 | CPU ms, 100,000 | ratio | wall ms, 100,000 | target |")
        print("|---|---|--:|--:|--:|--:|---|")
        for page, path in PAGES.items():
            for viewer in VIEWERS:
                (small, _), (large, wall) = medians([each[viewer] for each in sizes], path)
                met = max(large, wall) < MOST_MS and large <= MOST_RATIO * small
                missed += not met
                figures = f"{small:.1f} | {large:.1f} | {large / small:.2f} | {wall:.1f}"
                print(f"| {page} | {viewer} | {figures} | {'met' if met else 'MISSED'} |", flush=True)
    print(f"\n{missed} missed the target: under {MOST_MS} ms, and at most {MOST_RATIO} times the CPU time.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
