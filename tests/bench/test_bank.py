"""The sweeps that ship, against their labels."""

import json

import pytest

from bench.hunts import LABELS, NOT_REAL, finding_key
from fixhunt.store.shipped import FOLDER, shipped_sweep


@pytest.mark.parametrize("tool", sorted(file.stem for file in FOLDER.glob("*.json")))
def test_every_finding_that_ships_is_labelled_real(tool):
    labels = json.loads(LABELS.read_text(encoding="utf-8"))[tool]
    keys = [finding_key(each.rule, each.reproducer.program) for each in shipped_sweep(tool).findings]
    assert keys
    assert [key for key in keys if labels.get(key, NOT_REAL).startswith(NOT_REAL)] == []
