"""Finding the rules that a project can turn on today, and making the patch that does it.

Start at `pipeline.py`. `survey.py` lints with the rules that `candidates.py` picks, a scan's experiment tries
their fixes, and `gate.py` lets a rule into the patch only whole. `configuration.py` finds the files to edit,
and `editing/` edits them.
"""
