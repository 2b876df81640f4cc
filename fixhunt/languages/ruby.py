"""Ruby."""

import re
from collections.abc import Collection, Sequence

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.language import Read, Recipe, Situation
from fixhunt.project import Project


class Ruby:
    build_error = re.compile(
        r"(?m)\((?:SyntaxError|LoadError)\)$|^\s*(?:SyntaxError|LoadError):|^Could not (?:find gem|locate Gemfile)"
    )
    no_tests = re.compile(
        r"(?m)^No examples found\.|^0 (?:runs|tests), 0 assertions|^Don't know how to build task"
    )
    dependency_files = ("Gemfile", "Gemfile.lock", "gems.rb", "gems.locked", "*.gemspec", ".ruby-version")
    runtime_command = "ruby --version"

    def detect(self, situation: Situation) -> Recipe:
        return Recipe()

    def probe(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        return None

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return set()

    def too_new(self, project: Project, changes: Changes, read: Read) -> list[str]:
        return []
