"""Error groups in every stage, with their counts by the hour."""

import random
from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import insert

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.domain.observation import Observation
from fixhunt.domain.repair import Rejection, RepairOutcome, RepairProof, RepairResult
from fixhunt.domain.result import Tool
from jobs.columns import now
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, Stage

# It sets `window.ran` wherever it is taken for markup, reorders what follows, and has nowhere to wrap.
HOSTILE = "\"'></pre><script>window.ran=1</script><img src=x onerror=window.ran=1>\u202e\x1b[31m" + "W" * 90

_FRAMES = (
    Frame("/srv/shop/billing/totals.py", 41, "average_price", True),
    Frame("/srv/shop/views/cart.py", 118, "summary", True),
    Frame("/usr/lib/python3.11/site-packages/flask/app.py", 917, "dispatch_request", False),
)
_PATCH = """\
diff --git a/billing/totals.py b/billing/totals.py
--- a/billing/totals.py
+++ b/billing/totals.py
@@ -40,2 +40,4 @@
 def average_price(items):
+    if not items:
+        return 0
     return sum(item.price for item in items) / len(items)
"""
_REPAIRED = RepairResult(
    RepairOutcome.FIXED,
    attempts=2,
    patch=_PATCH,
    test="tests/test_empty_cart.py",
    title="Give an empty cart an average price of 0",
    explanation="The average divides by the number of items, and a new cart has none.",
    proof=RepairProof(
        Observation(1, "F\nE   ZeroDivisionError: division by zero\n1 failed\n", ""),
        Observation(0, ".\n1 passed\n", ""),
        212,
        Tool("ruff", "0.17.8"),
    ),
    rejections=(Rejection("fix", "It swallows the exception.", _PATCH),),
    command="python -m pytest",
    runs=7,
    seconds=48,
)
_GAVE_UP = RepairResult(
    RepairOutcome.GAVE_UP,
    attempts=3,
    test=HOSTILE,
    test_patch=f"{_PATCH}+# {HOSTILE}\n",
    title=HOSTILE,
    explanation=HOSTILE,
    rejections=(Rejection("fix", HOSTILE, HOSTILE, HOSTILE),),
    notes=(HOSTILE,),
)


def seed_errors(engine, shop, vault):
    """The groups' ids, by their stage; the one in `vault` is "hostile"."""
    ids = {}

    def add(stage, exception, message, peak, repository=shop, **values):
        event = ErrorEvent(f"fp-{stage}", exception, message, _FRAMES, None, "python", "shop", "2.4.1")
        ids[stage.value] = add_group(engine, repository, event, _hours(stage, peak), stage=stage, **values)

    bug = "A bug in the project's own code, and not a fault of the network."
    offer = {"reason": bug, "issue_number": 131, "pull_number": 132, "repair": asdict(_REPAIRED)}
    add(Stage.OFFERED, "ZeroDivisionError", "division by zero", 40, **offer)
    add(Stage.FIXED, "KeyError", "'currency'", 9, reason=bug, issue_number=98, pull_number=99, returns=1)
    add(Stage.TRANSIENT, "ConnectionResetError", "reset by peer", 120, reason="The database restarted.")
    add(Stage.DUPLICATE, "ZeroDivisionError", "float division by zero", 4, same_as=ids["offered"])
    add(Stage.REPAIRING, "TypeError", "'NoneType' object is not iterable", 6, reason=bug, issue_number=135)
    add(Stage.BUFFERED, "ValueError", "invalid e-mail address <email>", 2)
    add(Stage.UNROUTED, "RuntimeError", "no worker", 3, repository="", remark="No repository is known.")
    frames = (Frame(HOSTILE, 1, HOSTILE),)
    event = ErrorEvent("fp-hostile", HOSTILE, HOSTILE, frames, frames[0], None, HOSTILE, HOSTILE, HOSTILE)
    told = {"reason": HOSTILE, "remark": HOSTILE, "issue_number": 7, "repair": asdict(_GAVE_UP)}
    return ids | {"hostile": add_group(engine, vault, event, {3: 5}, stage=Stage.ISSUE_ONLY, **told)}


def add_group(engine, repository, event, counts, **values):
    """`counts` is by how many hours ago."""
    moment = now()
    row = {
        "repository": repository,
        "fingerprint": event.fingerprint,
        "event": asdict(event),
        "count": sum(counts.values()),
        "first_seen": moment - timedelta(hours=max(counts)),
        "last_seen": moment - timedelta(hours=min(counts)),
        "pending": 0,
    }
    hour = moment.replace(minute=0, second=0, microsecond=0)
    with engine.begin() as connection:
        group = connection.scalar(insert(ErrorGroupRow).returning(ErrorGroupRow.id), row | values)
        hours = [{"hour": hour - timedelta(hours=ago), "count": count} for ago, count in counts.items()]
        connection.execute(insert(ErrorHourRow).values(group_id=group), hours)
    return group


def _hours(seed, peak):
    chance = random.Random(seed.value)
    last, first = chance.randrange(6), chance.randrange(30, 160)
    return {ago: chance.randint(1, peak) for ago in range(last, first) if chance.random() < 0.6}
