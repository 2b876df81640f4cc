"""Shares the stand-in's fixtures."""

from tests.standin.fixtures import github, hosted, repository  # noqa: F401
