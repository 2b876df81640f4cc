"""Exits 0 if the sandbox starts here, and otherwise prints the cause and the remedy."""

import sys

from fixhunt.sandbox import sandbox_problem

if problem := sandbox_problem():
    sys.exit("\n".join(filter(None, (problem.cause, problem.detail, problem.remedy))))
