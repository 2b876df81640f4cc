"""The queue. The database holds every job; Redis and RQ only wake a worker for one."""
