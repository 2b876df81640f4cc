"""Generating Ruby programs."""

import re

from fixhunt.languages.dialect import Dialect
from fixhunt.languages.ruby.hunting import harness, mutate, running
from fixhunt.languages.ruby.hunting import reductions as reduce

DIALECT = Dialect(
    extension=running.EXTENSION,
    fences=("ruby", "rb"),
    batch=200,
    introspection=re.compile(
        r"\b(?:__LINE__|source_location|caller|backtrace|parameters|local_variables|instance_methods)\b"
        r"|\.source\b|\bls\b"
    ),
    unspecified=re.compile(r"\.shuffle\b"),
    runnable=harness.runnable,
    mutants=mutate.mutants,
    whole_mutants=mutate.whole_mutants,
    reductions=reduce.reductions,
    run_all=running.run_all,
)
