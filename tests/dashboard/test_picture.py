from dataclasses import replace

import pytest

from fixhunt.domain.finding import Site
from fixhunt.domain.result import Coverage, RuleResult, SafeSite, ScanResult, Verdict
from ghapp.dashboard.scans.picture import MAX_BARS, MIN_WIDTH, Fate, picture_of
from tests.report.samples import FINDING


def counts(bar):
    return {part.fate: part.count for part in bar.segments}


def test_one_guilty_site_shows_among_twenty_thousand_and_every_site_is_counted():
    sites = [Site(f"f{n % 2000}.py", n, 1, n, f"R{n % 100}") for n in range(20_000)]
    result = ScanResult(
        rules=tuple(RuleResult(f"R{n}", 200, Verdict.UNDECIDED) for n in range(100)),
        sites_by_file={f"f{n}.py": 10 for n in range(2000)},
        findings=(
            replace(FINDING, sites=(sites[-1],)),
            replace(FINDING, sites=tuple(sites[-3:]), minimal=False),
        ),
        safe_sites=tuple(SafeSite(site, list(Coverage)[site.line % 4]) for site in sites[:19_000]),
    )
    picture = picture_of(result)
    cleared = dict.fromkeys([Fate.TESTED, Fate.SAME_TREE, Fate.NEVER_RAN, Fate.UNKNOWN], 4750)
    assert counts(picture.whole) == {Fate.GUILTY: 1, Fate.SUSPECT: 2, Fate.UNDECIDED: 997} | cleared
    assert sum(part.width for part in picture.whole.segments) == pytest.approx(100, abs=0.1)
    for bars, worst in [(picture.by_rule, "R99"), (picture.by_file, "f1999.py")]:
        assert (len(bars), sum(bar.total for bar in bars), bars[0].label) == (MAX_BARS, 20_000, worst)
        assert bars[0].segments[0].width >= MIN_WIDTH


def test_a_scan_that_stopped_early_has_only_undecided_sites():
    result = ScanResult(rules=(RuleResult("A", 3, Verdict.UNDECIDED),), sites_by_file={"a.py": 3})
    assert counts(picture_of(result).by_file[0]) == {Fate.UNDECIDED: 3}
    assert picture_of(ScanResult()) is None
