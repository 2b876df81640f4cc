"""Runs a hunt with the model as a writer, the judge and the upstream search, and enters it in the ledger."""

from dataclasses import replace

from fixhunt.assistance.assistant import Assistant, assistant_for_command
from fixhunt.domain.hunt import HuntResult
from fixhunt.errors import FixhuntError
from fixhunt.hunting.options import HuntOptions, Journal
from fixhunt.hunting.pipeline import hunt
from fixhunt.settings import Settings


def assisted_hunt(
    options: HuntOptions, settings: Settings, journal: Journal | None = None, *, judge: bool, upstream: bool
) -> HuntResult:
    if options.choice.tool_path and options.choice.tool_version:
        raise FixhuntError("--tool-path and --tool-version contradict each other.")
    job = " ".join(["hunt", options.choice.tool or "", *(options.rules or ())[:3]])
    with assistant_for_command(settings, judge=judge, upstream=upstream, job=job) as assistant:
        return hunt_with(assistant, options, settings, journal)


def hunt_with(
    assistant: Assistant, options: HuntOptions, settings: Settings, journal: Journal | None
) -> HuntResult:
    result = hunt(options, settings, journal, assistant.writer if options.n else None, assistant.review)
    assistant.count_runs(result.spend.sandbox_runs)
    return replace(result.noting(*assistant.notes), spend=assistant.spend)
