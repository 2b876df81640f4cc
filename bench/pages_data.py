"""Fills a database with findings, spread as unevenly as real ones.

The evidence is that of the shipped bank. A few linters, rules and repositories have most of the findings,
and ten times the findings come from ten times the scans of the same repositories.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, TypeVar

from sqlalchemy import Engine, insert

from fixhunt.domain.finding import Label
from fixhunt.domain.result import Tool
from fixhunt.store import shipped
from fixhunt.store.findings import UNGRADED, Audience, FindingRow, columns
from fixhunt.store.scans import ScanRow
from fixhunt.store.shipped_rows import copy_shipped_sweeps
from fixhunt.store.words import FACETS, facet_word, words

REPOSITORIES = range(1, 301)
TOOLS = {"ruff": 466, "eslint": 110, "biome": 180, "oxlint": 200, "clang-tidy": 220}  # with how many rules
RELEASES = [f"1.{minor}.0" for minor in range(8, 0, -1)]
GRADES = [UNGRADED, *(label.value for label in Label)]
IN_THE_BANK = 0.3  # the oldest, so that a member's search has to get past everybody's scans
PER_SCAN = 5

Item = TypeVar("Item")


def rule_name(tool: str, rank: int) -> str:
    """Spread over the alphabet, whatever the rank."""
    return f"{tool[0].upper()}{'ABCDEFGHIJKLM'[rank % 13]}{rank:03}"


def fill(engine: Engine, count: int) -> None:
    copy_shipped_sweeps(engine)
    chance = random.Random(7)
    weights = list(accumulate(1 / rank for rank in range(1, 1000)))

    def pick(items: Sequence[Item]) -> Item:
        return chance.choices(items, cum_weights=weights[: len(items)])[0]

    samples = {tool: _samples(tool) for tool in TOOLS}
    tools, rows, scans = list(TOOLS), [], []
    for batch in range(1, count // PER_SCAN + 1):
        tool, release, in_bank = pick(tools), pick(RELEASES), batch * PER_SCAN <= count * IN_THE_BANK
        audience = Audience.BANK.value if in_bank else pick(REPOSITORIES)
        if not in_bank:
            scans.append({"id": batch, "source": f"acme/{audience}", "conclusion": "finding", "result": {}})
        for _ in range(PER_SCAN):
            row = chance.choice(samples[tool][in_bank]) | {
                "scan_id": None if in_bank else batch,
                "audience": audience,
                "release": release,
                "rule": rule_name(tool, pick(range(TOOLS[tool]))),
                "grade": pick(GRADES) if chance.random() < 0.5 else UNGRADED,
                "shipped": False,
                "found_here": in_bank,
            }
            own = [
                *(facet_word(name, str(row[name])) for name in FACETS),
                *words(f"{row['rule']} m{batch}.py"),
            ]
            rows.append(row | {"words": " ".join([*own, str(row["words"])])})
    _store(engine, scans, rows)


def _samples(tool: str) -> dict[bool, list[dict[str, Any]]]:
    """Columns of findings in a scan, and in the bank."""
    sweep = shipped.shipped_sweep(tool)
    assert sweep
    made = {False: [replace(each, reproducer=None) for each in sweep.findings], True: list(sweep.findings)}
    samples = {key: [columns(Tool(tool, ""), each) for each in made[key]] for key in made}
    for row in (*samples[False], *samples[True]):
        row.update(evidence=json.dumps(row["evidence"]), words=row["words"].split(" ", len(FACETS))[-1])
    return samples


def _store(engine: Engine, scans: list[dict[str, Any]], rows: list[dict[str, Any]]) -> None:
    """Through the real triggers, but many rows a statement, after each of which the words are indexed."""
    names, size = list(rows[0]), 1000
    values = f"({', '.join('?' * len(names))})"
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA cache_size = -400000")
        connection.execute(insert(ScanRow), scans)
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            into = f"INSERT INTO {FindingRow.__tablename__} ({', '.join(names)})"
            flat = tuple(row[name] for row in some for name in names)
            connection.exec_driver_sql(f"{into} VALUES {', '.join([values] * len(some))}", flat)
