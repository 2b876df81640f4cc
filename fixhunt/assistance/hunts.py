"""Runs a hunt with the model as a writer, the judge and the upstream search, and enters it in the ledger."""

from dataclasses import replace

from fixhunt.assistance.assistant import Assistant, assistant_for_command
from fixhunt.domain.finding import Finding
from fixhunt.domain.hunt import HuntResult
from fixhunt.domain.likelihood import ranked
from fixhunt.domain.result import OWN_BUILD
from fixhunt.errors import FixhuntError
from fixhunt.hunting.options import HuntOptions, Journal
from fixhunt.hunting.pipeline import hunt
from fixhunt.settings import Settings
from fixhunt.store.bank import bank_findings


def assisted_hunt(
    options: HuntOptions, settings: Settings, journal: Journal | None = None, *, judge: bool, upstream: bool
) -> HuntResult:
    options.choice.require_one_release()
    job = " ".join(["hunt", options.choice.tool or "", *(options.rules or ())[:3]])
    with assistant_for_command(settings, judge=judge, upstream=upstream, job=job) as assistant:
        return hunt_with(assistant, options, settings, journal)


def hunt_with(
    assistant: Assistant, options: HuntOptions, settings: Settings, journal: Journal | None
) -> HuntResult:
    result = hunt(options, settings, journal, assistant.writer if options.n else None, assistant.review)
    assistant.count_runs(result.spend.sandbox_runs)
    known = _known(result, settings, with_private=not options.choice.service)
    return replace(result.noting(*assistant.notes), spend=assistant.spend, known=known)


def _known(result: HuntResult, settings: Settings, *, with_private: bool) -> tuple[Finding, ...]:
    """What the bank has for the rules that showed nothing, since other programs or flags may have."""
    quiet = {each.rule for each in result.rules} - {finding.rule for finding in result.findings}
    if not (quiet and result.tool) or result.tool.origin == OWN_BUILD:
        return ()
    try:
        by_release = bank_findings(settings, result.tool.id, with_private=with_private)
    except FixhuntError:
        return ()  # storing the result reports a broken database
    return tuple(ranked(each for each in by_release.get(result.tool.version, ()) if each.rule in quiet))
