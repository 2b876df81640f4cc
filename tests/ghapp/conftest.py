"""Shares the stand-in's fixtures."""

from tests.standin.fixtures import github, hosted, service  # noqa: F401
