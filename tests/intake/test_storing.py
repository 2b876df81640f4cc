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
from jobs.errors.routing import route
from jobs.errors.table import ErrorHourRow, Stage
from jobs.errors.versions import is_newer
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
        ({"lex": "b"}, ["x/a", "x/b"], "x/b"),
        ({"lex": "a"}, ["x/a", "y/a"], ""),
        ({"lex": "pay"}, ["x/a", "bank/payments"], "bank/payments"),
        ({"lex": "pay"}, ["x/a", "x/b"], ""),
        ({"lex": "shop"}, ["x/a", "x/b"], ""),
    ],
)
def test_routing(fields, allowed, expected):
    settings = Settings(github={"org": "Acme"}, repair={"repositories": {"Pay": "Bank/Payments"}})
    assert route(settings, ErrorEvent("f", **fields), allowed) == expected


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
    assert (orders(service), total(service)) == ([], 3)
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
def test_a_fixed_error_returns_only_in_a_newer_version(service, fingerprint):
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
    record(service, [replace(each, fingerprint=fingerprint) for each in seen_in("1.9.0", "1.8.0", "")])
    assert orders(service) == [("refresh", 1)]
    record(service, [replace(EVENT, fingerprint=fingerprint, version="1.10.0")] * 3)
    assert (orders(service)[1:], groups(service)[0].stage) == ([("diagnose", 1)], Stage.DIAGNOSING)
    assert not service.redis.exists("autofix:fixed:abc")


def test_a_fix_in_one_repository_does_not_silence_another(service):
    change(service, record_asked(service, EVENT, "acme/till"), stage=Stage.FIXED)
    mark_fixed(service, "abc")
    record(service, [EVENT] * 3)
    assert orders(service) == [("triage", [2])]


def test_a_transient_error_is_triaged_again_at_ten_times_the_count(service):
    record(service, [EVENT] * 3)
    change(service, 1, stage=Stage.TRANSIENT)
    record(service, [EVENT] * 26)
    assert len(orders(service)) == 1
    record(service, [EVENT] * 3)
    assert len(orders(service)) == 2


def test_a_group_moves_to_its_repository_once_that_is_known(service):
    record(service, [replace(EVENT, message="from a token of others")] * 3, repositories=["x/a", "x/b"])
    assert [(group.repository, group.stage) for group in groups(service)] == [("", Stage.UNROUTED)]
    record(service, [EVENT] * 3)
    [group] = groups(service)
    assert (group.repository, group.count, group.event["message"]) == ("acme/shop", 6, "")
    assert orders(service) == [("triage", [1])]


@pytest.mark.parametrize(("field", "kept"), [("fingerprint", 2), ("lex", 20)])
def test_a_flood_of_new_errors_is_counted_but_makes_few_groups(service, field, kept):
    service = with_batch(service, new_groups_per_hour=2, window_seconds=0)
    for start in (0, 50):
        record(service, [replace(EVENT, **{field: f"n{start + number}"}) for number in range(50)])
    assert (len(groups(service)), total(service)) == (kept + 1, 100)
    assert sum(len(ids) for _, ids in orders(service)) == kept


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
        assert tokens.revoke(service.database, tokens.create(service.database, ["a/b"])[0]).revoked_at
