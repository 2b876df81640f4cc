"""The overview's counts of findings."""

from dataclasses import dataclass

from sqlalchemy import Engine

from fixhunt.store.rules import rules_with_findings
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.shipped_rows import copy_shipped_sweeps
from fixhunt.store.totals import Count, facets, selected, total
from ghapp.dashboard.viewer import Viewer


@dataclass(frozen=True, slots=True)
class FindingCounts:
    total: Count
    rules: int  # with a finding
    by_tool: dict[str, Count]
    by_kind: dict[str, Count]


def reader_of(viewer: Viewer) -> FindingReader:
    return FindingReader(None if viewer.is_operator else viewer.repositories)


def finding_counts(engine: Engine, viewer: Viewer) -> FindingCounts:
    """From summaries alone, the shipped bank included."""
    copy_shipped_sweeps(engine)
    reader = reader_of(viewer)
    with engine.connect() as connection:
        known, faulty = facets(connection, reader), rules_with_findings(connection, reader)
    tools, kinds = sorted({each.tool for each in known} - {""}), sorted({each.kind for each in known})
    return FindingCounts(
        total(known),
        len(faulty),
        {tool: total(selected(known, FindingFilter(tool=tool))) for tool in tools},
        {kind: total(selected(known, FindingFilter(kind=kind))) for kind in kinds},
    )
