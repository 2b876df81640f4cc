"""Sorts a scan's sites into classes, and lays them out as bars: a bounded number, however many sites."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import Site
from fixhunt.domain.result import Coverage, ScanResult
from fixhunt.report.phrases import rests_on

MAX_BARS = 20
MIN_WIDTH = 1.5  # in percent, so that one guilty site shows among thousands


class Fate(Enum):
    """Worst first. Each has a label, and what it means."""

    GUILTY = "Guilty", "part of a finding"
    SUSPECT = "Suspect", "the search stopped here, so it may be innocent"
    UNDECIDED = "Undecided", "neither blamed nor in the safe patch"
    UNPROVEN = "Unproven", "no finding, but too little evidence for the safe patch"
    NEVER_RAN = "Never ran", "in the safe patch, but no test ran it"
    UNKNOWN = "Unknown", "in the safe patch, and may not have run"
    TESTED = "Tests only", "it ran under tests, whose outcomes stayed the same"
    SAME_TREE = "Same code", "it changes only layout, or text that nothing reads"
    IMPORTED = "Same imports", "importing its module and their importers gives the same"
    WATCHED = "Same values", "its function did the same while the tests ran"
    CALLED = "Same on calls", "its function did the same on generated inputs"

    __hash__ = object.__hash__  # Enum's own runs in Python, and a tally asks for it four times a site

    def __init__(self, label: str, meaning: str) -> None:
        self.label, self.meaning = label, meaning


_RESTING_ON: dict[Evidence | Coverage, Fate] = {
    Evidence.CALLS: Fate.CALLED,
    Evidence.VALUES: Fate.WATCHED,
    Evidence.INTERFACE: Fate.IMPORTED,
    Evidence.SYNTAX: Fate.SAME_TREE,
    Evidence.TESTS: Fate.TESTED,
    Coverage.EXERCISED: Fate.TESTED,
    Coverage.SAME_SYNTAX_TREE: Fate.SAME_TREE,
    Coverage.NOT_EXERCISED: Fate.NEVER_RAN,
    Coverage.UNKNOWN: Fate.UNKNOWN,
}


@dataclass(frozen=True, slots=True)
class Segment:
    fate: Fate
    count: int
    x: float  # in percent, like the width
    width: float


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    total: int
    segments: tuple[Segment, ...]
    merged: int = 0  # how many rules or files it stands for, if it is the rest of them


@dataclass(frozen=True, slots=True)
class Picture:
    whole: Bar
    by_rule: tuple[Bar, ...]
    by_file: tuple[Bar, ...]


def picture_of(result: ScanResult) -> Picture | None:
    if not any(rule.sites for rule in result.rules):
        return None
    fates = _fates(result)
    by_rule = _tally(fates, lambda site: site.rule, {rule.rule: rule.sites for rule in result.rules})
    by_file = _tally(fates, lambda site: site.file, result.sites_by_file)
    return Picture(_bar("All", _added(by_rule.values())), _bars(by_rule), _bars(by_file))


def _fates(result: ScanResult) -> list[tuple[Site, Fate]]:
    """A list, since a linter may report two fixes at one place in the same words."""
    blamed: dict[Site, Fate] = {}
    for finding in sorted((*result.findings, *result.accepted), key=lambda each: each.minimal):
        blamed |= dict.fromkeys(finding.sites, Fate.GUILTY if finding.minimal else Fate.SUSPECT)
    unproven = [(each.site, Fate.UNPROVEN) for each in result.unproven_sites]
    return [
        *blamed.items(),
        *unproven,
        *((safe.site, _RESTING_ON[rests_on(safe)]) for safe in result.safe_sites),
    ]


def _tally(
    fates: list[tuple[Site, Fate]], key: Callable[[Site], str], totals: Mapping[str, int]
) -> dict[str, Counter[Fate]]:
    tally: dict[str, Counter[Fate]] = defaultdict(Counter)
    for site, fate in fates:
        tally[key(site)][fate] += 1
    for name, total in totals.items():
        tally[name][Fate.UNDECIDED] = max(total - tally[name].total(), 0)
    return tally


def _bars(tally: Mapping[str, Counter[Fate]]) -> tuple[Bar, ...]:
    def rank(name: str) -> tuple[int, int, int, str]:
        counts = tally[name]
        return -counts[Fate.GUILTY], -counts[Fate.SUSPECT], -counts.total(), name

    names = sorted(tally, key=rank)
    shown = len(names) if len(names) <= MAX_BARS else MAX_BARS - 1
    bars = [_bar(name, tally[name]) for name in names[:shown]]
    if rest := names[shown:]:
        bars.append(_bar("", _added([tally[name] for name in rest]), len(rest)))
    return tuple(bars)


def _added(tallies: Collection[Counter[Fate]]) -> Counter[Fate]:
    return Counter({fate: sum(counts.get(fate, 0) for counts in tallies) for fate in Fate})


def _bar(label: str, counts: Counter[Fate], merged: int = 0) -> Bar:
    """Each has the full width: on one scale, most bars of a large scan would be too short to read."""
    present = [fate for fate in Fate if counts[fate]]
    shared, x, segments = 100 - MIN_WIDTH * len(present), 0.0, []
    for fate in present:
        width = MIN_WIDTH + shared * counts[fate] / counts.total()
        segments.append(Segment(fate, counts[fate], round(x, 2), round(width, 2)))
        x += width
    return Bar(label, counts.total(), tuple(segments), merged)
