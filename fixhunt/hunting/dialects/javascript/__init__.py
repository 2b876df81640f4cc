"""Generating JavaScript programs."""

import re

from fixhunt.hunting.dialect import Dialect
from fixhunt.hunting.dialects.javascript import harness, mutate, reduce, running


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
