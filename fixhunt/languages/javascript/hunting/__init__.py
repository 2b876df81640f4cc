"""Generating JavaScript, TypeScript and JSX programs."""

import re

from fixhunt.languages.dialect import Dialect
from fixhunt.languages.javascript.compiler import COMPILER
from fixhunt.languages.javascript.evidence.standalone import standalone
from fixhunt.languages.javascript.hunting import harness, mutate, running, stand_ins
from fixhunt.languages.javascript.hunting import reductions as reduce

DIALECT = Dialect(
    extension=running.EXTENSION,
    other_extensions=(".cjs", ".mjs", *COMPILER.extensions),
    stand_ins=stand_ins.FILES,
    fences=("js", "javascript", "cjs", "mjs", "jsx", "ts", "tsx"),
    batch=360,
    introspection=re.compile(r"\.(?:stack|callee|caller)\b|\bFunction\.prototype\.toString\b|\beval\("),
    runnable=harness.runnable,
    mutants=mutate.mutants,
    whole_mutants=mutate.whole_mutants,
    reductions=reduce.reductions,
    run_all=running.run_all,
    standalone=standalone,
)
