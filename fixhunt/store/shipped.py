"""The part of the bank that comes with fixhunt: one file of sweep results for each linter."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from fixhunt.domain.finding import Finding
from fixhunt.domain.hunt import HuntResult
from fixhunt.domain.result import Tool

FOLDER = Path(__file__).parent / "sweeps"


@dataclass(frozen=True, slots=True)
class SweptRule:
    rule: str
    programs: int = 0
    fixed: int = 0  # programs that ran, and in which the fix applied
    remark: str = ""  # why `fixed` is 0
    name: str = ""  # where the rule's id is only a code


@dataclass(frozen=True, slots=True)
class Sweep:
    tool: str
    release: str
    findings: tuple[Finding, ...]
    rules: tuple[SweptRule, ...] = ()  # empty in a file that has no counts
    dismissed: tuple[str, ...] = ()  # rules whose findings were all left out, such as those labelled no fault


_SWEEP = TypeAdapter(Sweep)


def shipped_sweep(tool: str) -> Sweep | None:
    file = FOLDER / f"{tool}.json"
    return _SWEEP.validate_json(file.read_bytes()) if file.is_file() else None


def swept_rules(result: HuntResult) -> tuple[SweptRule, ...]:
    """A hunt's counts by rule, without the rules that trouble kept from being hunted."""
    hunted = (each for each in result.rules if each.programs or not each.trouble)
    return tuple(SweptRule(each.rule, each.programs, each.fixed, each.remark, each.name) for each in hunted)


def sweep_text(tool: Tool, result: HuntResult) -> str:
    """A hunt as a file of the bank. It has no timings, so that the same sweep gives the same file."""
    untimed = {"findings": {"__all__": {"before": {"seconds"}, "after": {"seconds"}}}}
    sweep = Sweep(tool.id, tool.version, tuple(result.findings), swept_rules(result))
    return json.dumps(_SWEEP.dump_python(sweep, exclude=untimed, exclude_defaults=True), indent=1) + "\n"
