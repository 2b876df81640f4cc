"""Generating Python programs."""

import re

from fixhunt.languages.python.hunting.mutate import mutants
from fixhunt.languages.python.hunting.reductions import reductions
from fixhunt.languages.python.hunting.runnable import runnable
from fixhunt.languages.python.hunting.running import run_all


class PythonDialect:
    extension = ".py"
    fences = ("python", "py", "pyi", "pycon", "")
    batch = 300
    introspection = re.compile(
        r"=\s*(?:![rsa])?(?::[^{}]*)?\}|__(?:doc|annotations|code|qualname|slots|all|dict)__\W*(?:\)|$)"
        r"|\b(?:inspect|locals|globals|vars|dir|get_type_hints|Anything)\b",
        re.MULTILINE,
    )
    # The identity of a literal, and the order of a set.
    unspecified = re.compile(r"\bis (?:not )?[-\d'\"]|\bfor [^\n]+ in \{[^:\n]+,[^:\n]+\}(?![.[])")
    runnable = staticmethod(runnable)
    mutants = staticmethod(mutants)
    reductions = staticmethod(reductions)
    run_all = staticmethod(run_all)


DIALECT = PythonDialect()
