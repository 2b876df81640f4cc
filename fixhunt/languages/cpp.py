"""C and C++."""

import re
from collections.abc import Collection, Sequence

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.language import Read, Recipe, Situation
from fixhunt.project import Project


class Cpp:
    build_error = re.compile(
        r"(?m)^\S.*:(?:N|\d+): (?:fatal )?error: |\bundefined reference to |^CMake Error\b|\bld(?:\.\w+)?: error"
    )
    no_tests = re.compile(
        r"(?m)^No tests were found|\bNo rule to make target .(?:test|check).\.|^\[=+\] Running 0 tests"
    )
    dependency_files = (
        "CMakeLists.txt",
        "*/CMakeLists.txt",
        "CMakePresets.json",
        "cmake/*.cmake",
        "Makefile",
        "conanfile.*",
        "vcpkg.json",
    )
    runtime_command = "${CXX:-c++} --version"

    def detect(self, situation: Situation) -> Recipe:
        return Recipe()

    def probe(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        return None

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return set()

    def too_new(self, project: Project, changes: Changes, read: Read) -> list[str]:
        return []
