"""What speaks for a hunk in a file that no examiner reads: prose, a lock file, or a new source file."""

import re
import tomllib
from collections.abc import Callable, Collection
from pathlib import PurePosixPath

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.fix import Changes
from fixhunt.languages.test_files import is_test_file
from fixhunt.proof.verdicts import Proof
from fixhunt.trial.environment import Environment

# Prose counts only where a project keeps it for people. Beside the code, it may be a template.
_NO_PART_OF_THE_PROGRAM = re.compile(
    r"(?:(?:docs?|\.github|changelog(?:\.d)?|changes|news)/(?:.*/)?)?[^/]+\.(?:md|rst|adoc)"
    r"|(?:LICEN[CS]E|COPYING|AUTHORS|CHANGE(?:LOG|S)|NEWS|README)(?:\.txt)?"
    r"|\.(?:pre-commit-config\.ya?ml|editorconfig|git-blame-ignore-revs|gitignore|flake8|pylintrc)"
    r"|\.?ruff\.toml|biome\.jsonc?|\.(?:oxlint|eslint|prettier)rc(?:\.\w+)?|\.rubocop\.yml|\.clang-tidy",
    re.IGNORECASE,
)
_LINT_TABLES = ("ruff", "black", "isort", "flake8", "pylint", "mypy", "pyright", "ty", "codespell")
_MOST_NEW_FILES = 20  # each takes a replay

StepThatLoads = Callable[[str], Evidence | None]


def proofs_of(
    changes: Changes, environment: Environment, examined: Collection[str], step_that_loads: StepThatLoads
) -> dict[str, Proof]:
    """By file, where there is more to say than that nothing is known. The tests passed with `changes`."""
    suffixes = {PurePosixPath(file).suffix for file in examined}
    proofs, new_sources = {}, []
    for file in changes.keys() - examined:
        old = environment.workspace.read(file)
        is_new = old is None
        if _NO_PART_OF_THE_PROGRAM.fullmatch(file) or _changes_only_lint(file, old, changes[file]):
            proofs[file] = Proof((Evidence.SYNTAX,))
        elif environment.language.declares_dependencies(file):
            proofs[file] = Proof(reason="it may change what is installed, and all runs had the same packages")
        elif is_new and is_test_file(file):
            proofs[file] = Proof((Evidence.TESTS,))
        elif is_new and PurePosixPath(file).suffix in suffixes:
            new_sources.append(file)
    # New code acts only through the old code that now loads it, whose hunks need evidence of their own.
    for file in sorted(new_sources)[:_MOST_NEW_FILES]:
        step = step_that_loads(file)
        proofs[file] = Proof((step,)) if step else Proof(reason="it is new, and nothing that ran loads it")
    return proofs


def _changes_only_lint(file: str, old: bytes | None, new: bytes | None) -> bool:
    """Whether it is a pyproject.toml in which only the tables of linters differ."""
    if PurePosixPath(file).name != "pyproject.toml" or old is None or new is None:
        return False
    try:
        return _without_lint(old) == _without_lint(new)
    except (ValueError, AttributeError):
        return False


def _without_lint(text: bytes) -> dict[str, object]:
    manifest = tomllib.loads(text.decode("utf-8-sig"))
    tools = {name: table for name, table in manifest.get("tool", {}).items() if name not in _LINT_TABLES}
    return manifest | {"tool": tools}
