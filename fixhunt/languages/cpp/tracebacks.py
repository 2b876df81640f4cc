"""Reading the uncaught exception that ended a C++ program."""

import re

from fixhunt.languages.tracebacks import Tracebacks

TRACEBACKS = Tracebacks(last_error=re.compile(r"(?m)^(terminate called[^\n]*(?:\n +what\(\):[^\n]*)?)"))
