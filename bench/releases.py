"""Scans a small project with old and new releases of each linter: `python -m bench.releases [TOOL]...`."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from fixhunt.planning.options import ScanOptions
from fixhunt.scanning.pipeline import scan
from fixhunt.settings import load_settings


@dataclass(frozen=True)
class Case:
    releases: Sequence[str]  # the oldest that is supported comes first
    files: dict[str, str]
    run: str
    group: str  # or a rule, for a linter without groups
    rule: str  # every scan must put its fix into the safe patch


CASES = {
    "ruff": Case(
        ["0.1.0", "0.1.15", "0.2.1", "0.5.0", "0.8.0", "0.12.0", "0.14.0", "0.17.8"],
        {"ruff.toml": "select = ['UP']\n", "a.py": "print(u'a')\n"},
        "python3 a.py",
        "UP",
        "UP025",
    ),
    "biome": Case(
        ["1.9.0", "1.9.4", "2.0.0", "2.3.0", "2.4.0", "2.5.0", "2.6.11"],
        {"biome.json": "{}\n", "a.mjs": 'import { log, error } from "node:console";\nlog(typeof error);\n'},
        "node a.mjs",
        "source",
        "source/organizeImports",
    ),
    "eslint": Case(
        ["4.1.0", "4.19.1", "5.16.0", "6.8.0", "7.0.0", "7.32.0", "8.0.0", "8.57.0", "9.0.0", "10.17.0"],
        {
            ".eslintrc.yml": "rules: {dot-notation: 2}\n",
            "eslint.config.js": 'module.exports = [{ rules: { "dot-notation": 2 } }];',
            "a.js": 'console["log"](1);\n',
        },
        "node a.js",
        "dot-notation",
        "dot-notation",
    ),
    "oxlint": Case(
        ["1.0.0", "1.20.0", "1.40.0", "1.99.0"],
        {".oxlintrc.json": '{"rules": {"unicorn/no-zero-fractions": "warn"}}', "a.js": "console.log(1.0);\n"},
        "node a.js",
        "unicorn",
        "unicorn/no-zero-fractions",
    ),
    "clang-tidy": Case(
        ["14.0.6", "19.1.0", "23.1.7"],
        {".clang-tidy": "Checks: -*,modernize-use-nullptr\n", "a.cpp": "int *p = 0;\nint main() {}\n"},
        "c++ a.cpp -o a && ./a",
        "modernize",
        "use-nullptr",  # with ALL, an alias in another group may report it
    ),
}


@click.command()
@click.argument("tools", nargs=-1, type=click.Choice(list(CASES)))
def main(tools: Sequence[str]) -> None:
    """Print a table of each release with its default rules, a group and ALL. Exits with 1 on a fault."""
    print("| release | default | a group | ALL |\n|---|---|---|---|")
    outcomes = []
    for tool in tools or CASES:
        for release in CASES[tool].releases:
            row = [_outcome(tool, release, rules) for rules in (None, (CASES[tool].group,), ("ALL",))]
            print(f"| {tool} {release} | {' | '.join(row)} |", flush=True)
            outcomes += row
    sys.exit(set(outcomes) != {"ok"})


def _outcome(tool: str, release: str, rules: tuple[str, ...] | None) -> str:
    case = CASES[tool]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in case.files.items():
            Path(folder, name).write_text(text)
        options = ScanOptions(
            Path(folder),
            tool=tool,
            tool_version=release,
            run=case.run,
            rules=rules,
            unsafe=True,
            tests_only=True,
            include_unproven=True,
        )
        result = scan(options, load_settings())
    if result.problem:
        return " ".join(f"{result.problem.cause} {result.problem.detail[-200:]}".split())
    return (
        "ok"
        if any(safe.site.rule.endswith(case.rule) for safe in result.safe_sites)
        else f"no fix of {case.rule}"
    )


if __name__ == "__main__":
    main()
