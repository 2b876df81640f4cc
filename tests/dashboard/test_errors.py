"""The overview and the errors' pages."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import insert

from fixhunt.domain.error import ErrorEvent
from fixhunt.settings import load_settings
from ghapp.dashboard.errors.reading import MONTH, TWO_DAYS, histories
from ghapp.dashboard.listing import PAGE_SIZE
from ghapp.dashboard.site.pages import error_pages
from ghapp.dashboard.templating import environment
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, Stage
from jobs.service import open_service_database
from tests.dashboard.seeding import SHOP, seed
from tests.dashboard.seeding_errors import add_group, seed_errors


def listed(answer):
    return [int(each) for each in re.findall(r'href="/errors/(\d+)"', answer.text)]


def stat(answer, label):
    return re.search(f'>{label}</a></span>\\s*<span class="stat-value">(.*?)<', answer.text)[1]


def test_a_group_shows_its_stage_reason_links_event_and_repair(service, operator, github):
    ids = seed_errors(service.database, "acme/shop", "acme/vault")
    links = [f'href="{github.url}/acme/shop/{path}"' for path in ("issues/131", "pull/132")]
    for path in ("/errors", f"/errors/{ids['offered']}"):
        text = operator.get(path).text
        for part in ["ZeroDivisionError", "Fix offered", "not a fault of the network", "<rect", *links]:
            assert part in text
    for part in ["totals.py:41", "212 passed both", "It swallows the exception.", "float division by zero"]:
        assert part in text
    assert ids["offered"] in listed(operator.get(f"/errors/{ids['duplicate']}"))
    assert listed(operator.get("/errors?stage=+Transient&repository=Acme/Shop")) == [ids["transient"]]
    assert listed(operator.get("/errors?order=count"))[0] == ids["transient"]
    assert "Clear the filters" in operator.get("/errors?stage=declined").text
    for query in ["stage=x", "order=id", "repository=%00", "page=0", "page=two", f"page={'9' * 30}"]:
        assert operator.get(f"/errors?{query}").status_code == 400
    for path in ["/errors?page=2", "/errors/999", f"/errors/{'9' * 30}", "/errors/x"]:
        assert operator.get(path).status_code == 404


def test_a_member_sees_and_counts_only_their_repositories(service, operator, member):
    ids, reader = seed(service.database).errors, member(reads=[SHOP])
    hidden = {ids["hostile"], ids["unrouted"]}
    assert set(listed(reader.get("/errors"))) == set(ids.values()) - hidden
    assert {reader.get(f"/errors/{each}").status_code for each in hidden} == {404}
    assert listed(reader.get("/errors?repository=acme/vault")) == []
    assert "vault" not in (reader.get("/").text + reader.get("/errors").text).lower()
    ours, theirs = operator.get("/"), reader.get("/")
    assert [stat(each, "Errors") for each in (ours, theirs)] == ["8", "6"]
    assert [stat(each, "Jobs under way") for each in (ours, theirs)] == ["2", "1"]
    assert [len(re.findall(r'"/scans/\d+"', each.text)) for each in (ours, theirs)] == [5, 3]
    assert ["/hunts/new" in each.text for each in (ours, theirs)] == [True, False]
    assert "fixhunt token create" in member().get("/errors").text


def test_pages_hold_every_group_once_served_or_static(service, operator, monkeypatch):
    stages = list(Stage)
    ids = [
        add_group(service.database, "a/b", ErrorEvent(f"f{n}"), {1: 1}, stage=stages[n % len(stages)])
        for n in range(PAGE_SIZE + 2)
    ]
    first = operator.get("/errors?order=count")
    following = re.search('rel="next" href="(.*?)"', first.text)[1].replace("&amp;", "&")
    assert listed(first) + listed(operator.get(following)) == ids[::-1]

    monkeypatch.setattr("ghapp.dashboard.site.pages.PAGE_SIZE", PAGE_SIZE)
    static = environment(static_sections=("errors",))
    pages = {
        path: static.get_template(name).render(values)
        for path, name, values in error_pages(
            service.database, ErrorGroupRow.id != ids[0], "https://g.example"
        )
    }
    assert set(pages) == {"/errors", "/errors/page-2", *(f"/errors/{each}" for each in ids[1:])}
    assert 'href="/errors/page-2"' in pages["/errors"]
    assert "<form" not in "".join(pages.values())


@pytest.mark.parametrize(("span", "last_bars"), [(TWO_DAYS, [1, 2, 12]), (MONTH, [0, 1, 14])])
def test_bars_begin_at_round_times_and_leave_older_counts_out(monkeypatch, span, last_bars):
    engine = open_service_database(load_settings())
    midnight = datetime(2001, 3, 4, tzinfo=UTC)
    monkeypatch.setattr("ghapp.dashboard.errors.reading.now", lambda: midnight + timedelta(minutes=90))
    # Its own count, of 8, is from a clock that is far ahead.
    group = add_group(engine, "a/b", ErrorEvent("f"), {0: 8})
    counts = {-24 * 30: 100, -1: 1, 0: 2, 1: 4}
    hours = [{"hour": midnight + timedelta(hours=at), "count": count} for at, count in counts.items()]
    with engine.begin() as connection:
        connection.execute(insert(ErrorHourRow).values(group_id=group), hours)
        history = histories(connection, [group], span)[group]
    engine.dispose()
    assert history.counts == [0] * (span.bars - 3) + last_bars
