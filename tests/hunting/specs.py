"""Copies of the shipped tool specs, changed for a test."""

import json

from fixhunt.linters.specs import SHIPPED


def shallow_ruff_spec(folder):
    """Writes a spec of ruff whose sweeps make one generation of mutants, and gives its path."""
    spec = json.loads((SHIPPED / "ruff.json").read_text())
    spec["program"]["generations"] = 1
    file = folder / "ruff.json"
    file.write_text(json.dumps(spec))
    return file
