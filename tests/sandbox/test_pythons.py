"""Which of the environments that Poetry and Pipenv keep outside a project are that project's."""

from pathlib import Path

import pytest

from fixhunt.sandbox.pythons import belongs_to


@pytest.mark.parametrize(
    ("name", "project", "is_its_own"),
    [
        ("acme-backend-FLeaAA-J-py3.11", "/nowhere/backend", True),
        ("backend-HoQENDvk", "/nowhere/backend", True),
        ("acme-backend-FLeaAA-J-py3.11", "/nowhere/clones/acme", False),
        ("backend-HoQENDvk", "/nowhere/clones/backend", False),
    ],
)
def test_a_clone_does_not_get_an_environment_by_its_name(tmp_path, name, project, is_its_own):
    assert belongs_to(tmp_path / name, Path(project)) is is_its_own
