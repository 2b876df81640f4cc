"""Exits 0 if the sandbox starts here, and otherwise prints the cause and the remedy."""

import sys

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.sandbox import sandbox_problem
from fixhunt.settings import load_settings

try:
    problem = sandbox_problem(load_settings().sandbox)
except FixhuntError as error:
    problem = Problem.of(error)
if problem:
    sys.exit("\n".join(filter(None, (problem.cause, problem.detail, problem.remedy))))
