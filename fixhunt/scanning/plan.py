"""A scan's plan. Its options are resolved here, once, and the pipeline sees nothing else."""

import os
from dataclasses import dataclass

from fixhunt.changes.diff import DiffSource
from fixhunt.changes.fixer import FixerSource
from fixhunt.changes.linter import LinterSource
from fixhunt.changes.source import FixSource
from fixhunt.domain.spend import Role
from fixhunt.planning.config import Accepted, RepositoryConfig
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import CheckoutPlan, choose, trusted_config
from fixhunt.project import Project
from fixhunt.sandbox.command import Network
from fixhunt.settings import Settings

MAX_DEFAULT_JOBS = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanPlan:
    checkout: CheckoutPlan
    source: FixSource
    accept: tuple[Accepted, ...]  # the findings that fixhunt.yml knows
    each: bool  # first try each rule by itself
    minimize: bool  # search down to sites, not only to rules
    exercised_only: bool
    tests_only: bool  # no step beyond the tests
    include_unproven: bool
    judge: bool  # a model will grade the findings
    budget: int  # of runs
    jobs: int  # runs side by side


def plan_scan(options: ScanOptions, settings: Settings) -> ScanPlan:
    project = Project.at(options.directory)
    config = trusted_config(options, project)
    checkout = CheckoutPlan.of(options, settings, project, config)
    # Runs on the host's network would fight over its ports and databases.
    default_jobs = 1 if checkout.network.value is Network.HOST else min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)
    return ScanPlan(
        checkout=checkout,
        source=_source(options, config, checkout),
        accept=config.accept,
        each=options.each,
        minimize=options.minimize,
        exercised_only=options.exercised_only,
        tests_only=choose(options.tests_only, config.tests_only, False).value,
        include_unproven=choose(options.include_unproven, config.include_unproven, False).value,
        judge=options.judge and bool(settings.llm.name(Role.JUDGE)),
        budget=options.budget,
        jobs=options.jobs or default_jobs,
    )


def _source(options: ScanOptions, config: RepositoryConfig, checkout: CheckoutPlan) -> FixSource:
    if options.base:
        return DiffSource(options.base)
    asks_for_a_linter = options.tool or options.tool_file or options.tool_version or options.rules
    fixer = choose(options.fixer, None if asks_for_a_linter else config.fixer, "")
    if fixer.value:
        return FixerSource(fixer, options.in_scope)
    return LinterSource.of(options, config, checkout)
