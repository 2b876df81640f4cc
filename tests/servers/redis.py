"""One real Redis for each of pytest's processes, since a start for each test would be slow."""

from contextlib import ExitStack

from redis import Redis, RedisError

from ghapp.processes.private_redis import private_redis


class SharedRedis(ExitStack):
    _url = None

    def emptied(self):
        """Its URL. If the last test shut it down, a new one is started."""
        if not (self._url and self._flush()):
            self.close()
            self._url, _ = self.enter_context(private_redis())
        return self._url

    def _flush(self):
        try:
            with Redis.from_url(self._url, retry=None) as redis:
                return redis.flushall()
        except RedisError:
            return False
