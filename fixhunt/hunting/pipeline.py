"""A hunt or a sweep, from its options to its result."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import OWN_BUILD, Problem, Tool
from fixhunt.domain.spend import Spend
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.hunting import examples
from fixhunt.hunting.examine import UnfitProgramError, examine
from fixhunt.hunting.options import HuntOptions, Journal, ProgramWriter
from fixhunt.hunting.rule import Hunter
from fixhunt.hunting.workbench import Source, Workbench, chosen_spec, open_workbench
from fixhunt.languages.registry import dialect_of
from fixhunt.linters.rules import Rule, RuleDocs, rules_named
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.template import numbers
from fixhunt.settings import Settings

# Adds a grade and upstream matches to findings.
Annotate = Callable[[Tool, str | None, Mapping[str, RuleDocs], Sequence[Finding]], Sequence[Finding]]


def hunt(
    options: HuntOptions,
    settings: Settings,
    journal: Journal | None = None,
    writer: ProgramWriter | None = None,
    annotate: Annotate | None = None,
) -> HuntResult:
    """Hunt the chosen rules. A FixhuntError becomes the result's `problem`, beside whatever was learned."""
    started, result, journal = time.monotonic(), HuntResult(seed=options.seed), journal or Journal()
    try:
        spec = chosen_spec(options.choice, settings)
        dialect = dialect_of(spec.language)
        given = examples.given(options.examples, spec.program.extensions if spec.program else [], dialect)
        with (
            open_workbench(spec, options.choice, settings) as workbench,
            open_other(spec, options, settings) as other,
        ):
            result = replace(result, tool=workbench.linter.tool, runtime=workbench.runtime)
            rules, fixless = _rules(workbench, options)
            if fixless:
                result = result.noting(
                    f"Left out, since {workbench.linter} has no fix for it: {', '.join(fixless)}."
                )
            ids = [rule.id for rule in rules]
            done = {hunted.rule: hunted for hunted in journal.begin(workbench.linter.tool, ids)}
            with workbench.workspace.copy({}) as copy:
                docs = workbench.linter.docs(copy, ids)
            seeds = examples.by_rule(workbench, dialect, rules, docs, given)
            if given and set(given).isdisjoint(seed.text for each in seeds.values() for seed in each):
                result = result.noting("No program of --examples sets off a hunted rule, so none was used.")
            waiting = [rule for rule in rules if rule.id not in done]
            for hunted in _hunt_each(Hunter(workbench, dialect, options, writer), waiting, seeds, docs):
                journal.finished(done.setdefault(hunted.rule, hunted))
            result = replace(
                result,
                rules=tuple(replace(done[rule.id], name=rule.name) for rule in rules),
                spend=Spend(sandbox_runs=workbench.workspace.runs),
            )
            result = replace(result, problem=_trouble(result.rules))
            if other:
                result = compared(result, workbench, other, options)
        if annotate:
            result = result.with_findings(
                annotate(workbench.linter.tool, spec.repository, docs, result.findings)
            )
    except OSError as error:
        result = replace(result, problem=Problem(f"The hunt could not go on: {error}"))
    except FixhuntError as error:
        result = replace(result, problem=Problem.of(error))
    return replace(result, seconds=time.monotonic() - started)


def _trouble(rules: Sequence[RuleHunt]) -> Problem | None:
    troubles = {rule.rule: rule.trouble for rule in rules if rule.trouble}
    first = next(iter(troubles.values()), None)
    return first and replace(first, cause=f"Could not hunt {some_of(list(troubles), 1)}: {first.cause}")


def _rules(workbench: Workbench, options: HuntOptions) -> tuple[list[Rule], list[str]]:
    """The rules to hunt, and the names that stand for no fix. A group includes its rules in preview."""
    fixless = []
    if options.rules:
        named = {
            name: [
                rule
                for rule in rules_named(workbench.catalog, name, str(workbench.linter))
                if rule.fix != "none"
            ]
            for name in options.rules
        }
        fixless = [name for name, fixing in named.items() if not fixing]
        rules = list(dict.fromkeys(rule for fixing in named.values() for rule in fixing))
        if not rules:
            raise FixhuntError(f"{workbench.linter} has no fix for {', '.join(fixless)}.")
    else:
        with workbench.workspace.copy({}) as copy:
            catalog = workbench.linter.catalog(copy, isolated=True)
        rules = [rule for rule in catalog if rule.fix != "none" and (options.unsafe or rule.fix != "unsafe")]
    return rules[: options.limit], fixless


def _hunt_each(
    hunter: Hunter,
    rules: Sequence[Rule],
    seeds: Mapping[str, Sequence[examples.Example]],
    docs: Mapping[str, RuleDocs],
) -> Iterator[RuleHunt]:
    def hunt_one(rule: Rule) -> RuleHunt:
        try:
            return hunter.hunt(rule, seeds[rule.id], docs.get(rule.id))
        except FixhuntError as error:
            # One rule's trouble need not end a sweep.
            return RuleHunt(rule.id, remark=error.cause, trouble=Problem.of(error))

    pool = ThreadPoolExecutor(hunter.options.jobs or os.cpu_count())
    try:
        yield from (
            future.result() for future in as_completed([pool.submit(hunt_one, rule) for rule in rules])
        )
    except BaseException:
        hunter.workbench.workspace.sandbox.close()
        if hunter.writer:
            hunter.writer.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def open_other(
    spec: ToolSpec, options: HuntOptions, settings: Settings
) -> AbstractContextManager[Workbench | None]:
    """Open the release of --against before the hunt, so that a mistyped one does not cost a whole sweep."""
    if options.against is None:
        return nullcontext()
    return open_workbench(
        spec, replace(options.choice, tool_version=options.against, tool_path=None), settings
    )


def compared(result: HuntResult, workbench: Workbench, other: Workbench, options: HuntOptions) -> HuntResult:
    """Rerun the findings on `other`."""
    absent = standing_if_absent(workbench, other)
    findings, notes = [], []
    standing: Standing | None
    for finding in result.findings:
        try:
            standing = Standing.STILL_THERE if shown_again(other, finding, unsafe=options.unsafe) else absent
        except UnfitProgramError as error:
            # Such as syntax that an older release can't read. That is no proof of a repair.
            standing = Standing.NEW if absent is Standing.NEW else None
            notes.append(f"A program of {finding.rule} could not be rerun: {error.cause}")
        findings.append(_with_standing(finding, standing))
    return replace(result.with_findings(findings), against=other.linter.tool).noting(*notes)


def standing_if_absent(workbench: Workbench, other: Workbench) -> Standing:
    """A finding that `other` lacks is new if that release is older, and fixed if it is newer."""
    own, theirs = workbench.linter.release, other.linter.release
    is_newer = numbers(theirs.version) > numbers(own.version)
    return Standing.FIXED if is_newer and own.origin != OWN_BUILD else Standing.NEW


def shown_again(workbench: Workbench, finding: Finding, *, unsafe: bool) -> Finding | None:
    """What a finding's program shows in this release."""
    reproducer = finding.reproducer
    assert reproducer is not None
    program = Source(reproducer.file, reproducer.program.encode(), reproducer.companions)
    try:
        rule = workbench.rule_named(finding.rule)
    except FixhuntError:
        return None  # that release has no such rule
    return examine(workbench, rule, program, unsafe=unsafe).finding


def _with_standing(finding: Finding, standing: Standing | None) -> Finding:
    return replace(finding, reproducer=finding.reproducer and replace(finding.reproducer, standing=standing))
