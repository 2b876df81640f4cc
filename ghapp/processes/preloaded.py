"""Loads every kind of job, and all that a job would load as it runs. The web process never imports this."""

# ruff: noqa: F401
from contextlib import suppress

import httpcore
from sqlalchemy.orm import configure_mappers

import fixhunt.github.push
import fixhunt.repair.pipeline
import fixhunt.sandbox.availability
import jobs.hunts.linted
import jobs.hunts.running
import jobs.kinds
import jobs.scans.fetch
import jobs.scans.running
from fixhunt.domain.spend import Role
from fixhunt.github.api import certificates
from fixhunt.languages import registry
from fixhunt.llm import provider
from fixhunt.report.markdown.rendering import compile_templates
from fixhunt.settings import Settings

with suppress(ImportError, RuntimeError):  # these need Linux and libseccomp, and a job says so
    import fixhunt.sandbox.bubblewrap
    import fixhunt.sandbox.landlock


def preload(settings: Settings) -> None:
    configure_mappers()
    compile_templates()
    certificates()
    for name in registry.NAMES:
        registry.language_named(name)
    if any(map(settings.llm.name, Role)):
        with suppress(provider.RequestError):  # a job then says so
            provider.load()  # it takes seconds
