"""Any other language, for a scan of hunks: the command has to be given, and nothing is known of the code."""

import re
from collections.abc import Collection, Iterator, Sequence

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.language import Read, Recipe, Situation
from fixhunt.project import Project


class Other:
    build_error = no_tests = re.compile(r"(?!)")
    dependency_files = ("*.lock", "*.sum")
    runtime_command = "true"

    def recipes(self, situation: Situation) -> Iterator[Recipe]:
        yield Recipe()

    def probe(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        return None

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return set()

    def too_new(self, project: Project, changes: Changes, read: Read) -> dict[str, str]:
        return {}
