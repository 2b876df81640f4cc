"""The Redis keys that say that a fingerprint is being worked on, or fixed. Other tools may set them too.

Redis may lose them: what fixhunt itself knows is in each group's stage. A key names no repository, so
fixhunt heeds only those of others: its own work in one repository says nothing about another.
"""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from jobs.background import meanwhile
from jobs.service import Service

WIP = "autofix:wip:"
FIXED = "autofix:fixed:"

_OURS = "fixhunt"  # how the value of our own keys starts
_DELETE_IF_OURS = "if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end"


@contextmanager
def working_on(service: Service, fingerprint: str) -> Iterator[None]:
    """The key outlives a killed worker by one lease at most."""
    key, owner, seconds = WIP + fingerprint, f"{_OURS} {secrets.token_hex(8)}", service.settings.lease_seconds

    def renew() -> None:
        with suppress(RedisError):
            service.redis.set(key, owner, px=int(seconds * 1000))

    renew()
    try:
        with meanwhile(renew, every=seconds / 3):
            yield
    finally:
        with suppress(RedisError):
            service.redis.eval(_DELETE_IF_OURS, 1, key, owner)


def mark_fixed(service: Service, fingerprint: str) -> None:
    service.redis.set(FIXED + fingerprint, _OURS)


def clear_fixed(service: Service, fingerprint: str) -> None:
    service.redis.delete(FIXED + fingerprint)


def marked_by_others(service: Service, prefix: str, fingerprints: Collection[str]) -> set[str]:
    """Those whose key another program has set, whatever it holds."""
    with service.redis.pipeline(transaction=False) as pipeline:
        for fingerprint in fingerprints:
            pipeline.get(prefix + fingerprint)
        values = pipeline.execute(raise_on_error=False)  # a key that holds no string gives an error
    return {
        fingerprint
        for fingerprint, value in zip(fingerprints, values, strict=True)
        if value is not None and not (isinstance(value, bytes) and value.startswith(_OURS.encode()))
    }
