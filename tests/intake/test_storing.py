from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import pytest
from redis import Redis
from sqlalchemy import func, select

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.settings import Settings, load_settings
from jobs.clock import DUTIES
from jobs.columns import now
from jobs.errors import tokens
from jobs.errors.batching import flush
from jobs.errors.intake import record, record_asked
from jobs.errors.marks import mark_fixed, working_on
from jobs.errors.receipts import read_receipts, write_receipts
from jobs.errors.relocation import route_the_unrouted
from jobs.errors.routing import candidates
from jobs.errors.table import ErrorHourRow, Stage
from jobs.errors.unreadable import UnreadableMessage, UnreadableRow, keep
from jobs.errors.versions import is_newer, refs_of
from jobs.service import Service
from tests.intake.groups import change, groups, orders, total, with_batch
from tests.servers.postgres import postgres

EVENT = ErrorEvent("abc", "KeyError", lex="shop", version="1.9.0")
PAST = now() - timedelta(hours=1)


def seen_in(*versions):
    return [replace(EVENT, version=version) for version in versions]


@pytest.mark.parametrize(
    "ascending",
    [
        "0.9 1.0.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1 1.0.1 1.9 1.10",
        "1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 v1.0.0",
        "2.0.0.beta9 2.0.0.beta10 2.0.0.pre 2.0.0.rc1 2.0.0 2.0.0.1",
        "shop@1.9.0 @acme/shop@1.10.0+9 shop@1.10.0+10 shop-2.0",
        "v1.2.3 v1.2.3-4-gabcdef0 v1.2.3-12-g0123abc v1.2.4",
        "v9 v10 20260101",
    ],
)
def test_versions_are_ordered(ascending):
    for older, newer in combinations(ascending.split(), 2):
        assert (is_newer(newer, older), is_newer(older, newer)) == (True, False), (older, newer)


def test_versions_that_are_equal_or_absent_are_not_newer():
    assert not any([is_newer("1.0.0", "v1.0"), is_newer("shop@1.0", "1.0.0"), is_newer("", "1.0")])


def test_a_version_names_its_commit_or_its_tags():
    for version in ["9F3C2AB", "shop@9f3c2ab", "1.2.3+9f3c2ab", "v1.2.3-4-g9f3c2ab-dirty"]:
        assert refs_of(version) == ["9f3c2ab"]
    assert list(map(refs_of, ["1.2", "", "../a", "a:b", "1...2"])) == [["v1.2", "1.2"], [], [], [], []]


def test_the_sample_is_of_the_newest_version_and_has_a_backtrace(service):
    record(service, seen_in("1.9.0", "1.10.0", "1.2.0", ""))
    record(service, [replace(EVENT, version="1.10.0", frames=(Frame("a.py"),)), *seen_in("1.10.0", "1.9.0")])
    [group] = groups(service)
    assert (group.count, group.event["version"], len(group.event["frames"])) == (7, "1.10.0", 1)


def test_a_commit_hash_is_newer_the_first_time_only(service):
    for version in ["9f3c2ab", "shop@1e44d07", "9f3c2ab"]:
        record(service, seen_in(version))
    assert groups(service)[0].event["version"] == "shop@1e44d07"


@pytest.mark.parametrize(
    ("fields", "allowed", "expected"),
    [
        ({"lex": "Shop"}, [], "acme/shop"),
        ({"lex": "acme/shop"}, [], "acme/shop"),
        ({"package": "cart"}, [], "acme/cart"),
        ({"lex": "pay"}, [], "bank/payments"),
        ({"lex": "x", "package": "pay"}, [], "bank/payments"),
        *[({"lex": lex}, [], "") for lex in ["", "..", "other/shop", "a b", "a?b", "é", "a" * 101]],
        ({"lex": "pay"}, ["One/Only"], "one/only"),
        ({"lex": "b", "package": "lex-b"}, ["x/b", "x/lex-b"], "x/lex-b"),
        ({"lex": "b"}, ["x/a", "x/lex-b"], "x/lex-b"),
        ({"lex": "b"}, ["x/a", "x/b"], "x/b"),
        ({"lex": "a"}, ["x/a", "y/a"], ""),
        ({"lex": "pay"}, ["x/a", "bank/payments"], "bank/payments"),
        ({"lex": "pay"}, ["x/a", "x/b"], ""),
        ({"lex": "shop"}, ["x/a", "x/b"], ""),
    ],
)
def test_routing(fields, allowed, expected):
    settings = Settings(github={"org": "Acme"}, repair={"repositories": {"Pay": "Bank/Payments"}})
    assert [*candidates(settings, ErrorEvent("f", **fields), allowed), ""][0] == expected


def test_the_threshold_flushes_at_once_and_only_once(service):
    record(service, [EVENT] * 2)
    assert orders(service) == []
    record(service, [EVENT])
    assert orders(service) == [("triage", [1])]
    service.redis.flushall()
    record(service, [EVENT] * 5)
    assert (orders(service), total(service)) == ([("triage", [1])], 8)


def test_the_clock_flushes_by_the_window_with_one_triage_for_each_repository(service):
    record(service, [EVENT, replace(EVENT, fingerprint="def"), replace(EVENT, lex="till")])
    flush(service)
    assert orders(service) == []
    for duty, _ in DUTIES:
        duty(with_batch(service, window_seconds=0))
    assert [order for order in orders(service) if order[0] == "triage"] == [
        ("triage", [1, 2]),
        ("triage", [3]),
    ]


@pytest.mark.parametrize("key", ["autofix:wip:abc", "autofix:fixed:abc"])
def test_a_key_that_somebody_else_set_means_counted_and_skipped(service, key):
    service.redis.set(key, "")
    record(service, [EVENT] * 3)
    assert (orders(service), total(service), key in groups(service)[0].remark) == ([], 3, True)
    service.redis.delete(key)
    change(service, 1, held_until=PAST)
    record(service, [EVENT] * 3)
    assert orders(service) == [("triage", [1])]


def test_the_wip_key_expires_and_is_removed(service):
    with working_on(service, "abc"):
        assert 0 < service.redis.ttl("autofix:wip:abc") <= service.settings.lease_seconds
    assert not service.redis.exists("autofix:wip:abc")


def test_an_issue_is_refreshed_once_a_window_and_the_last_events_are_not_forgotten(service):
    change(service, record_asked(service, EVENT, "Acme/Shop"), stage=Stage.OFFERED, issue_number=4)
    for _ in range(3):
        record(service, [EVENT] * 3)
    assert orders(service) == [("refresh", 1)]
    change(service, 1, held_until=PAST)
    flush(service)
    assert (orders(service), groups(service)[0].pending) == ([("refresh", 1)] * 2, 0)


@pytest.mark.parametrize("fingerprint", ["abc", "duplicate"])
def test_a_fixed_error_is_checked_only_in_a_version_that_may_have_the_fix(service, fingerprint):
    change(
        service,
        record_asked(service, EVENT, "acme/shop"),
        stage=Stage.FIXED,
        issue_number=4,
        fixed_version="1.9.0",
    )
    change(
        service,
        record_asked(service, replace(EVENT, fingerprint="duplicate"), "acme/shop"),
        stage=Stage.DUPLICATE,
        same_as=1,
    )
    mark_fixed(service, "abc")
    record(service, [replace(each, fingerprint=fingerprint) for each in seen_in("1.9.0", "1.8.0", "1.9")])
    assert orders(service) == [("refresh", 1)]
    record(service, [replace(EVENT, fingerprint=fingerprint, version="1.10.0")] * 3)
    assert [kind for kind, _ in orders(service)] == ["refresh", "return"]


def test_a_fix_or_a_repair_in_one_repository_does_not_hold_up_another(service):
    events = [replace(EVENT, fingerprint=name) for name in ("fixed", "duplicate", "erased", "busy")]
    change(service, record_asked(service, events[0], "acme/till"), stage=Stage.FIXED)
    change(service, record_asked(service, events[1], "acme/till"), stage=Stage.DUPLICATE, same_as=1)
    service.redis.mset({"autofix:fixed:fixed": 1, "autofix:fixed:duplicate": 1})
    mark_fixed(service, "erased")
    with working_on(service, "busy"):
        record(service, events * 3)
    assert orders(service) == [("triage", [3, 4, 5, 6])]


def test_a_transient_error_is_triaged_again_at_ten_times_the_count(service):
    record(service, [EVENT] * 3)
    change(service, 1, stage=Stage.TRANSIENT)
    record(service, [EVENT] * 26)
    assert len(orders(service)) == 1
    record(service, [EVENT] * 3)
    assert len(orders(service)) == 2


def test_a_group_moves_to_its_repository_once_that_is_known(service):
    without_org = replace(service, settings=Settings())
    record(without_org, [EVENT] * 3)
    record(without_org, [EVENT] * 4, repositories=["x/a", "x/b"])
    route_the_unrouted(service)
    flush(service)
    assert [(group.repository, group.count) for group in groups(service)] == [("acme/shop", 3), ("", 4)]
    assert orders(service) == [("triage", [1])]


@pytest.mark.parametrize(("field", "kept"), [("fingerprint", 2), ("lex", 20)])
def test_a_flood_of_new_errors_is_counted_but_makes_few_groups(service, field, kept):
    service = with_batch(service, new_groups_per_hour=2, window_seconds=0)
    for start in (0, 50):
        record(service, [replace(EVENT, **{field: f"n{start + number}"}) for number in range(50)])
    assert (len(groups(service)), total(service)) == (kept + 1, 100)
    assert sum(len(ids) for _, ids in orders(service)) == kept
    assert [group.stage for group in groups(service)].count(Stage.OVERFLOW) == 1


def test_without_redis_events_are_stored_and_flushed_later(service, tmp_path):
    record(replace(service, redis=Redis(unix_socket_path=str(tmp_path / "none"), retry=None)), [EVENT] * 3)
    assert (total(service), orders(service)) == (3, [])
    flush(service)
    assert orders(service) == [("triage", [1])]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_many_writers_count_exactly_and_triage_each_group_once(service, monkeypatch, database):
    events = [replace(EVENT, fingerprint=f"f{number}") for number in range(6)]
    with ExitStack() as stack:
        if database == "postgresql":
            monkeypatch.setenv("DATABASE_URL", stack.enter_context(postgres()))
            service = Service.open(load_settings())
            stack.callback(service.database.dispose)

        def write(turn):
            record(service, [replace(each, version=f"1.{turn}") for each in events[:: turn % 2 or -1]])

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(write, range(30)))
        stored = groups(service)
        assert [(group.count, group.event["version"]) for group in stored] == [(30, "1.29")] * 6
        assert sorted(each for _, ids in orders(service) for each in ids) == [group.id for group in stored]
        with service.database.connect() as connection:
            assert connection.scalar(select(func.sum(ErrorHourRow.count))) == 180
        with service.database.begin() as connection:
            for digests in ["ab", "aa"]:
                write_receipts(connection, "queue", Counter(digests))
            assert read_receipts(connection, "queue") == {"a": 2}
            for _ in range(2):
                keep(connection, [UnreadableMessage("a", "key", 1, "No JSON.", "x")] * 2)
            assert connection.scalar(select(UnreadableRow.count)) == 4
        record(
            service,
            [replace(each, lex="", package="till") for each in events[:1]] * 3,
            repositories=["x/a", "x/b"],
        )
        tokens.create(service.database, ["x/a", "x/b"])
        route_the_unrouted(replace(service, settings=Settings(repair={"repositories": {"till": "x/b"}})))
        assert (groups(service)[-1].repository, groups(service)[-1].fingerprint) == ("x/b", "f0")
        assert tokens.revoke(service.database, tokens.create(service.database, ["a/b"])[0]).revoked_at
