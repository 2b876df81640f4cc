"""Shares installations' rate limits through Redis, for the promise that all workers wait one out.

If Redis forgets a limit, GitHub names it again.
"""

from contextlib import suppress
from dataclasses import dataclass

from redis import Redis, RedisError

PREFIX = "fixhunt:limited:"


@dataclass(frozen=True, slots=True)
class RedisRateLimits:
    redis: Redis

    def seconds_left(self, installation_id: int) -> float:
        try:
            return max(self.redis.pttl(f"{PREFIX}{installation_id}"), 0) / 1000
        except RedisError:
            return 0

    def note(self, installation_id: int, seconds: float) -> None:
        if seconds > self.seconds_left(installation_id):
            with suppress(RedisError):
                self.redis.set(f"{PREFIX}{installation_id}", 1, px=max(round(seconds * 1000), 1))
