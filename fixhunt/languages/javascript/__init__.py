"""JavaScript and TypeScript."""

import re
from collections.abc import Collection, Sequence

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.language import Read, Recipe, Situation
from fixhunt.project import Project


class JavaScript:
    build_error = re.compile(
        r"(?m)^\s*(?:# )?SyntaxError\b(?!.*\bJSON\b)|\berror TS\d+:|\bCannot find (?:module|package) '"
        r"|\bERR_(?:MODULE_NOT_FOUND|REQUIRE_ESM)\b|\bTransform failed\b|\bFailed to (?:parse source|resolve import)\b"
        r"|\bis not defined in ES module scope"
    )
    no_tests = re.compile(
        r"(?m)^(?:Error: )?No test(?:s| files) found|^1\.\.0\s*$|^[#ℹ] tests 0$|^\s*0 passing|Error: no test specified"
        r"|\bMissing script: |^Could not find '"
    )
    dependency_files = (
        "package.json",
        "*/package.json",
        "*/*/package.json",
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "yarn.lock",
        ".yarnrc*",
        ".npmrc",
        "patches/*.patch",
    )
    runtime_command = "node --version"

    def detect(self, situation: Situation) -> Recipe:
        return Recipe()

    def probe(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        return None

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return set()

    def too_new(self, project: Project, changes: Changes, read: Read) -> list[str]:
        return []
