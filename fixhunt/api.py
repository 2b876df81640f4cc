"""`scan`, `adopt`, `check` and `hunt` for programs: they print nothing, and may run in any thread."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from fixhunt import arguments
from fixhunt.adopting import pipeline as adopting
from fixhunt.arguments import AnyPath, Names
from fixhunt.assistance.hunts import assisted_hunt
from fixhunt.assistance.scans import review_scan
from fixhunt.domain.finding import Finding
from fixhunt.domain.hunt import HuntResult
from fixhunt.domain.result import CheckResult, Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.hunting import check as checking
from fixhunt.hunting.options import ONE_RULE_EFFORT, HuntOptions
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.planning.options import DEFAULT_BUDGET, ScanOptions, scan_options
from fixhunt.scanning import pipeline
from fixhunt.settings import Settings, load_settings
from fixhunt.store.bank import faulty_rules
from fixhunt.store.ledger import command_ledger
from fixhunt.trial.progress import Progress

__all__ = ["CheckResult", "Finding", "HuntResult", "ScanResult", "adopt", "check", "hunt", "scan"]

Value = TypeVar("Value")


def scan(
    dir: AnyPath = ".",
    *,
    tool: str | None = None,
    tool_file: AnyPath | None = None,
    tool_version: str | None = None,
    run: str | None = None,
    setup: str | None = None,
    fresh: bool = False,
    base: str | None = None,
    fixer: str | None = None,
    rules: Names | None = None,
    exclude: Names | None = None,
    limit: int | None = None,
    unsafe: bool | None = None,
    isolated: bool = False,
    each: bool = False,
    no_minimize: bool = False,
    exercised_only: bool = False,
    tests_only: bool | None = None,
    include_unproven: bool | None = None,
    timeout: float | None = None,
    budget: int = DEFAULT_BUDGET,
    max_time: float | None = None,
    jobs: int | None = None,
    env: Names = (),
    no_net: bool = False,
    host_net: bool = False,
    no_sandbox: bool = False,
    no_judge: bool = False,
    no_upstream: bool = False,
) -> ScanResult:
    """Find the linter fixes that change what the project in `dir` does. It is not written to.

    The arguments are the flags of `fixhunt scan`. Raises FixhuntError if the scan could not decide.
    """
    return _reviewed(pipeline.scan, _scan_options(locals()))


def adopt(
    dir: AnyPath = ".",
    *,
    tool: str | None = None,
    tool_file: AnyPath | None = None,
    tool_version: str | None = None,
    run: str | None = None,
    setup: str | None = None,
    fresh: bool = False,
    rules: Names | None = None,
    exclude: Names | None = None,
    limit: int | None = None,
    unsafe: bool | None = None,
    each: bool = False,
    no_minimize: bool = False,
    exercised_only: bool = False,
    tests_only: bool | None = None,
    include_unproven: bool | None = None,
    timeout: float | None = None,
    budget: int = DEFAULT_BUDGET,
    max_time: float | None = None,
    jobs: int | None = None,
    env: Names = (),
    no_net: bool = False,
    host_net: bool = False,
    no_sandbox: bool = False,
    no_judge: bool = False,
    no_upstream: bool = False,
) -> ScanResult:
    """Find the rules that the project in `dir` can turn on today. It is not written to.

    The arguments are the flags of `fixhunt adopt`. The result's `adoption` has each rule's state, and its
    `safe_patch` the new configuration with the fixes. Raises FixhuntError if it could not decide.
    """
    return _reviewed(
        adopting.adopt, _scan_options({"base": None, "fixer": None, "isolated": False, **locals()})
    )


def _scan_options(given: Mapping[str, Any]) -> ScanOptions:
    """From the arguments of `scan`, by name."""
    return scan_options(
        directory=_checked("dir", given["dir"], arguments.folder),
        tool=_optional("tool", given["tool"], arguments.word),
        tool_file=_optional("tool_file", given["tool_file"], arguments.file),
        tool_version=_optional("tool_version", given["tool_version"], arguments.word),
        run=_optional("run", given["run"], arguments.filled),
        setup=_optional("setup", given["setup"], arguments.text),
        fresh=given["fresh"],
        base=_optional("base", given["base"], arguments.word),
        fixer=_optional("fixer", given["fixer"], arguments.filled),
        rules=_optional("rules", given["rules"], arguments.some_rules),
        exclude=_optional("exclude", given["exclude"], arguments.names),
        limit=_optional("limit", given["limit"], arguments.count),
        unsafe=given["unsafe"],
        isolated=given["isolated"],
        each=given["each"],
        no_minimize=given["no_minimize"],
        exercised_only=given["exercised_only"],
        tests_only=given["tests_only"],
        include_unproven=given["include_unproven"],
        timeout=_optional("timeout", given["timeout"], arguments.seconds),
        budget=_checked("budget", given["budget"], arguments.count),
        max_time=_optional("max_time", given["max_time"], arguments.seconds),
        jobs=_optional("jobs", given["jobs"], arguments.count),
        env=_checked("env", given["env"], arguments.variables),
        no_net=given["no_net"],
        host_net=given["host_net"],
        no_sandbox=given["no_sandbox"],
        no_judge=given["no_judge"],
        no_upstream=given["no_upstream"],
    )


def _reviewed(run: Callable[[ScanOptions, Settings], ScanResult], options: ScanOptions) -> ScanResult:
    settings = load_settings()
    result = run(replace(options, faulty_rules=partial(faulty_rules, settings)), settings)
    with command_ledger(settings, f"scan {options.directory}") as ledger:
        result = review_scan(result, options, settings, ledger, Progress())
    _refuse_undecided(result.problem, found=bool(result.findings))
    return result


def check(
    file: AnyPath,
    *,
    rule: str,
    tool: str | None = None,
    tool_file: AnyPath | None = None,
    tool_version: str | None = None,
    plugin: str | Iterable[str] = (),
    unsafe: bool = False,
    timeout: float | None = None,
    no_sandbox: bool = False,
) -> CheckResult:
    """Run the program in `file` before and after one rule's fix. It is not written to.

    The arguments are the flags of `fixhunt check`. Raises FixhuntError if the check could not decide.
    """
    result = checking.check(
        _choice(tool, tool_file, tool_version, None, plugin, no_sandbox),
        _checked("rule", rule, arguments.word),
        _checked("file", file, arguments.file),
        load_settings(),
        unsafe=unsafe,
        timeout=_optional("timeout", timeout, arguments.seconds),
    )
    _refuse_undecided(result.problem, found=result.finding is not None)
    return result


def hunt(
    rule: str,
    *,
    tool: str | None = None,
    tool_file: AnyPath | None = None,
    tool_version: str | None = None,
    tool_path: AnyPath | None = None,
    plugin: str | Iterable[str] = (),
    unsafe: bool = False,
    n: int = 8,
    rounds: int = 1,
    seed: int = 0,
    examples: AnyPath | Iterable[AnyPath] = (),
    against: str | None = None,
    jobs: int | None = None,
    no_sandbox: bool = False,
    no_judge: bool = False,
    no_upstream: bool = False,
) -> HuntResult:
    """Generate programs that expose a fault in the fix of `rule`. Needs no model.

    The arguments are the flags of `fixhunt hunt`. Raises FixhuntError if the hunt could not decide.
    """
    options = HuntOptions(
        _choice(tool, tool_file, tool_version, tool_path, plugin, no_sandbox),
        rules=(_checked("rule", rule, arguments.word),),
        unsafe=unsafe,
        n=_checked("n", n, partial(arguments.count, least=0, most=arguments.MAX_PROGRAMS)),
        rounds=_checked("rounds", rounds, partial(arguments.count, most=arguments.MAX_ROUNDS)),
        effort=ONE_RULE_EFFORT,
        seed=_checked("seed", seed, int),
        examples=_checked("examples", examples, arguments.folders),
        against=_optional("against", against, arguments.word),
        jobs=_optional("jobs", jobs, arguments.count),
    )
    result = assisted_hunt(options, load_settings(), judge=not no_judge, upstream=not no_upstream)
    _refuse_undecided(result.problem, found=bool(result.findings))
    return result


def _choice(
    tool: str | None,
    file: AnyPath | None,
    version: str | None,
    path: AnyPath | None,
    plugin: str | Iterable[str],
    no_sandbox: bool,
) -> ToolChoice:
    return ToolChoice(
        _optional("tool", tool, arguments.word),
        _optional("tool_file", file, arguments.file),
        _optional("tool_version", version, arguments.word),
        _optional("tool_path", path, arguments.file),
        no_sandbox,
        plugins=_checked("plugin", plugin, arguments.words),
    )


def _checked(name: str, value: object, convert: Callable[[Any], Value]) -> Value:
    try:
        return convert(value)
    except (TypeError, ValueError) as error:
        raise FixhuntError(f"Invalid value for {name}: {error}") from None


def _optional(name: str, value: object, convert: Callable[[Any], Value]) -> Value | None:
    return None if value is None else _checked(name, value, convert)


def _refuse_undecided(problem: Problem | None, *, found: bool) -> None:
    """As a result, it would have no findings, and a caller would take that for a clean one."""
    if problem and not found:
        raise problem.as_error()
