import json
import re
from dataclasses import replace
from html import unescape

import pytest
from sqlalchemy import insert

from fixhunt.domain.hunt import HuntResult, RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.report.markdown.sheet import evidence_sheet
from fixhunt.store import shipped
from fixhunt.store.bank_rows import deposit, keep_hunt
from ghapp.dashboard.filters import SHOWN, highlighted, highlighted_diff
from ghapp.dashboard.findings import lists
from jobs.columns import now
from jobs.hunts.table import WatchedReleaseRow
from tests.dashboard.seeding import SHOP, VAULT, seed


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    """A small shipped bank, without counts."""
    document = json.loads((shipped.FOLDER / "eslint.json").read_text()) | {"rules": []}
    monkeypatch.setattr(shipped, "FOLDER", tmp_path)
    (tmp_path / "eslint.json").write_text(json.dumps(document))
    return shipped.shipped_sweep("eslint")


def linked(page):
    return re.findall(r'href="(/findings/[^"]+)"', page)


def walk(client, path, relation):
    while path:
        page = client.get(path).text
        yield path, linked(page)
        path = next(map(unescape, re.findall(f'rel="{relation}" href="([^"]+)"', page)), None)


def text_of(markup):
    return unescape(re.sub("<[^>]+>", "", str(markup)))


def test_the_bank_is_paged_both_ways_and_each_finding_has_its_sheet(sweep, member, service, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 4)
    client = member(reads=[1])
    for start in ("/findings?tool=+ESLint", "/findings?q=eslint"):
        pages = list(walk(client, start, "next"))
        names = [name for _, page in pages for name in page]
        assert len(names) == len(set(names)) == len(sweep.findings) > 8
        assert [page for _, page in walk(client, pages[-1][0], "prev")] == [page for _, page in pages][::-1]
        assert f"{len(names)} findings." in client.get(start).text
    monkeypatch.setattr(lists, "MOST_COUNTED", 7)
    assert "More than 7 findings." in client.get("/findings?q=eslint").text

    finding = sweep.findings[0]
    group = f"/findings?rule={finding.rule}&cause={finding.reproducer.cause}"
    page = client.get(linked(client.get(group).text)[0]).text
    report = re.search(r'<code id="report">(.*?)</code>', page, re.DOTALL)[1]
    assert unescape(report) == evidence_sheet(Tool(sweep.tool, sweep.release), finding)
    for part in ('class="line added"', '<span class="kd">const', "No model graded", 'href="/about"'):
        assert part in page

    another = replace(finding, reproducer=replace(finding.reproducer, program="other", programs=1))
    deposit(service.database, Tool("eslint", "1.0"), [another])
    assert "All 2 findings" in client.get(f"/findings?rule={finding.rule}").text
    shouted = client.get(f"/findings?rule={finding.rule.upper()}").text
    assert re.search(rf"Only <code>{finding.rule}</code>\.\s+\d+ findings", shouted)
    assert len(linked(client.get(f"{group}&release=1.0").text)) == 1
    assert "no counts by rule" in client.get("/rules").text
    assert "no counts by rule" in client.get("/rules/eslint?state=swept").text


def test_a_rule_shows_its_latest_release_and_no_sum_of_programs(sweep, member, service):
    finding = sweep.findings[0]
    finding = replace(finding, rule="SIM118", reproducer=replace(finding.reproducer, programs=9))
    for release, fixed in (("0.16.1", 5), ("0.4.0", 50), ("0.16.1", 5)):
        hunted = RuleHunt("SIM118", 70, fixed, (finding,), name="in-dict-keys")
        keep_hunt(service.database, HuntResult(Tool("ruff", release), rules=(hunted,)))
    client = member(reads=[1])

    def read(path):
        return " ".join(unescape(re.sub("<[^>]+>", " ", client.get(path).text)).split())

    assert "0.16.1 also in 0.4.0 9 programs" in read("/findings?tool=ruff")
    for path in ("/rules/ruff", "/rules/ruff?q=dict", "/rules?q=sim1+In-Dict"):
        assert "with findings 0.16.1 70 5 2 findings in 0.16.1, 0.4.0" in read(path)
    assert "No such rule is known" in read("/rules/eslint?q=sim118")
    assert "2 findings." in read("/findings?q=in-dict-keys")
    assert "The filters hide every match" in read("/findings?q=in-dict-keys&release=9.9")
    assert "No finding matches" in read("/findings?q=in-dict-values&release=9.9")
    assert 'name="rule"' not in client.get("/findings?rule=SIM118").text


def test_a_watched_release_shows_what_is_new_and_what_was_fixed(sweep, member, service):
    client = member(reads=[1])
    assert "FIXHUNT_WATCH" in client.get("/releases").text
    [fixed] = deposit(service.database, Tool("eslint", "1.0"), sweep.findings[:1])
    [new] = deposit(service.database, Tool("eslint", "2.0"), sweep.findings[1:2])
    swept = {"swept_at": now(), "previous": "1.0", "new_ids": [new], "fixed_ids": [fixed], "findings": 1}
    with service.database.begin() as connection:
        for values in (swept | {"release": "2.0"}, {"release": "3.0"}):
            connection.execute(insert(WatchedReleaseRow).values(tool="eslint", job_id="gone", **values))
    page = client.get("/releases").text
    assert linked(page) == [f"/findings/{new}", f"/findings/{fixed}"]
    assert re.search(r"3\.0.*did not finish.*Since 1\.0: 1 new, 1 fixed.*New in.*Fixed in", page, re.DOTALL)


def test_viewers_see_their_own_scans_and_bad_addresses_are_refused(sweep, operator, member, service):
    seed(service.database)
    scanned = "/findings?rule=RUF005&cause=seen+in+a+project"
    shop, vault, outsider = member(reads=[SHOP]), member(reads=[VAULT]), member(reads=[1])
    everyones, shops, vaults = (linked(each.get(scanned).text) for each in (operator, shop, vault))
    assert (len(everyones), len(shops), len(vaults)) == (3, 1, 1)
    assert [path for path in everyones if shop.get(path).status_code == 200] == shops
    for path in ("/findings", "/findings?q=RUF005", "/rules/ruff"):
        assert ", 1 from scans" in shop.get(path).text
        assert "from scans" not in outsider.get(path).text

    page = vault.get(vaults[0]).text
    assert "Acme/Vault" in page
    assert not re.search('<script>|href="javascript|[\0\x1b\u202e]', page)

    refused = [
        "kind=x",
        "grade=x",
        "cause=x",
        "q=%00",
        "q=" + "x" * 201,
        "after=[1]",
        "q=a&after=" + "9" * 30,
    ]
    assert {operator.get(f"/findings?{query}").status_code for query in refused} == {400}
    assert {operator.get(f"/rules/ruff?{query}").status_code for query in ("page=0", "state=x")} == {400}
    missing = ["findings/" + "9" * 30, "findings/²", "findings/bank-x", "rules/%00", "rules/ruff?page=9"]
    assert {operator.get(f"/{path}").status_code for path in missing} == {404}
    assert "No finding matches" in operator.get("/findings?tool=nope").text


@pytest.mark.parametrize("code", ['\n\nx = "<b>"\n', "a\rb\n", "\ufeffx\n", '"""a\n\nb\x0c\u2028"""\n'])
def test_highlighting_changes_no_character(code):
    assert text_of(highlighted(code, "a.py")) + "\n" == code
    lines = "".join(f"{sign}{line}\n" for sign in "-+ " for line in code.split("\n"))
    patch = f"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n{lines}\\ No newline at end of file\n"
    assert text_of(highlighted_diff(patch)) == patch


def test_a_diff_tells_dashes_from_headers_and_says_when_it_is_cut():
    drawn = highlighted_diff("--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n--- x\n+++ x\n")
    assert re.findall(r'"line (\w+)"', drawn) == ["hunk", "hunk", "hunk", "removed", "added"]
    assert "10 more characters left out" in highlighted_diff("+" * (SHOWN + 10))
