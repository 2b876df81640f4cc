"""Shares the stand-in's fixtures."""

from tests.standin.fixtures import github  # noqa: F401
