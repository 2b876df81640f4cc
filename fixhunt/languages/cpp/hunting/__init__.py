"""Hunting in C++17."""

import re
from random import Random

from fixhunt.languages.cpp.hunting.mutate import mutants
from fixhunt.languages.cpp.hunting.reductions import reductions
from fixhunt.languages.cpp.hunting.running import run_all
from fixhunt.languages.cpp.hunting.source import CppProgram
from fixhunt.languages.dialect import Dialect


def _runnable(example: str, rng: Random) -> list[str]:
    """Without a `main`, an example is declarations or statements. The compiler tells which."""
    if CppProgram(example).main:
        return [example]
    lines = example.splitlines()
    directives = [line for line in lines if line.startswith("#include")]
    statements = [f"  {line}" for line in lines if line not in directives]
    return [
        "\n".join([*lines, "int main() {}", ""]),
        "\n".join([*directives, "int main() {", *statements, "}", ""]),
    ]


DIALECT = Dialect(
    extension=".cpp",
    fences=("cpp", "c++", "cxx"),
    batch=90,
    introspection=re.compile(r"\b(?:__LINE__|__func__|__(?:PRETTY_)?FUNCTION__|typeid)\b"),
    runnable=_runnable,
    mutants=mutants,
    reductions=reductions,
    run_all=run_all,
)
