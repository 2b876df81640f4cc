"""What a scan needs of C and C++."""

import re
from collections.abc import Iterator, Sequence

from fixhunt.domain.fix import Fix
from fixhunt.languages.cpp.probe import CppProbe
from fixhunt.languages.cpp.syntax import GRAMMAR
from fixhunt.languages.language import Language, Recipe, Situation


class Cpp(Language):
    name = "cpp"
    build_error = re.compile(
        r"(?m)^\S.*:(?:N|\d+): (?:fatal )?error: |\bundefined reference to "
        r"|^CMake Error\b|\bld(?:\.\w+)?: error"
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
    probe = CppProbe

    def recipes(self, situation: Situation) -> Iterator[Recipe]:
        project = situation.project
        if situation.run:
            yield Recipe()
        if project.find("CMakeLists.txt"):
            yield _with_cmake(situation)
        makefile = project.find("GNUmakefile", "makefile", "Makefile")
        target = re.search(r"(?m)^(test|check|tests)\s*:(?!=)", project.text(makefile)) if makefile else None
        if target:
            # A makefile may not know which headers an object depends on, so it remakes everything.
            yield Recipe(f"make -B {target[1]}")

    def same_syntax_tree(self, file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        return GRAMMAR.same_syntax_tree(source, fixes)


def _with_cmake(situation: Situation) -> Recipe:
    project = situation.project
    # The user's own build folder holds objects made from the unfixed sources.
    folder = "build-fixhunt" if project.find("build") else "build"
    options = re.findall(
        r"(?i)\boption\s*\(\s*((?:\w*(?:BUILD|ENABLE|WITH)_|[^\W_]+_)TEST(?:S|ING)?)\b",
        project.text("CMakeLists.txt"),
    )
    switches = "".join(f" -D{option}=ON" for option in dict.fromkeys(options))
    configure = f"cmake -S . -B {folder} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON{switches}"
    run = f"cmake --build {folder} --parallel 2 && cd {folder} && ctest --output-on-failure"
    return Recipe(run, configure) if situation.setup is None else Recipe(f"{configure} && {run}")


LANGUAGE = Cpp()
