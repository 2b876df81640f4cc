"""Every kind of job, and all that jobs import only as they run. The web process never imports this."""

# ruff: noqa: F401
from contextlib import suppress

import httpcore

import fixhunt.github.push
import fixhunt.repair.pipeline
import fixhunt.sandbox.availability
import jobs.hunts.linted
import jobs.hunts.running
import jobs.kinds
import jobs.scans.fetch
import jobs.scans.running

with suppress(ImportError, RuntimeError):  # these need Linux and libseccomp, and a job says so
    import fixhunt.sandbox.bubblewrap
    import fixhunt.sandbox.landlock
