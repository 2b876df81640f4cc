"""What differs between programming languages. Each has a folder that holds all that it needs.

To add one, make its folder and add its name to `registry.NAMES`. Only the first part is required:

    in the folder   defines      described in    what it makes possible
    language.py     LANGUAGE     language.py     scans: detecting set-up and tests, marks, syntax
    runners.py      RUNNERS      runners.py      each test's outcome, beyond JUnit XML and TAP
    hooks/                                       what its runners and marks load inside the sandbox
    output.py       OUTPUT       output.py       remedies for a failed set-up; masks for its tools' output
    own_tools.py    OWN_TOOLS    own_tools.py    a project's own type checker, build and formatter
    tracebacks.py   TRACEBACKS   tracebacks.py   reading errors that are reported or pasted
    guards.py       GUARDS       guards.py       repairs: checking a model's edits
    compiler.py     COMPILER     compiler.py     hunts and checks of files that the runtime can't run itself
    hunting/        DIALECT      dialect.py      hunts: hazards, and programs to start from in seeds/

A part is imported when it is first asked for, so a folder's `__init__.py` imports nothing.
"""
