"""Which workers are alive. RQ's own registry keeps the killed, and misses all once Redis loses its data."""

from redis import Redis

from jobs.queue.spec import Lane

BEAT_SECONDS = 10
SILENT_SECONDS = 3 * BEAT_SECONDS


def announce(redis: Redis, lane: Lane, name: str) -> None:
    moment = redis.time()[0]  # one clock for all machines
    with redis.pipeline() as pipeline:
        pipeline.zadd(_key(lane), {name: moment})
        pipeline.zremrangebyscore(_key(lane), 0, moment - SILENT_SECONDS)
        pipeline.execute()


def withdraw(redis: Redis, lane: Lane, name: str) -> None:
    redis.zrem(_key(lane), name)


def count_workers(redis: Redis) -> dict[Lane, int]:
    since = redis.time()[0] - SILENT_SECONDS
    return {lane: redis.zcount(_key(lane), f"({since}", "+inf") for lane in Lane}


def _key(lane: Lane) -> str:
    return f"fixhunt:workers:{lane}"
