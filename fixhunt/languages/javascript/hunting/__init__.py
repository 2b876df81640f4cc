"""Generating JavaScript programs."""

import re

from fixhunt.languages.dialect import Dialect
from fixhunt.languages.javascript.hunting import harness, mutate, running
from fixhunt.languages.javascript.hunting import reductions as reduce


class JavaScriptDialect:
    extension = ".js"
    fences = ("js", "javascript", "cjs", "mjs")
    batch = 360
    introspection = re.compile(r"\.(?:stack|callee|caller)\b|\bFunction\.prototype\.toString\b|\beval\(")
    unspecified = None

    runnable = staticmethod(harness.runnable)
    mutants = staticmethod(mutate.mutants)
    reductions = staticmethod(reduce.reductions)
    run_all = staticmethod(running.run_all)


DIALECT: Dialect = JavaScriptDialect()
